# An owner reference need not say whether it is the controller. Code that has only met references
# made by controllers dereferences the flag, and panics at the first one written by anything else.
# The report is of the scheduler; here it is the operator.
#
#   https://github.com/kubernetes/kubernetes/issues/56577
#
# The flaw reproduces the mechanism: the controller flag of every owner reference is dereferenced.
version: 1
steps:
- release: v3
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 2
      roles:
      - name: worker
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
- expect: {count: 2, ready: 2}

# Some other tool marks a pod as its own too.
- patch:
    object: Pod/demo-0-worker-0
    json:
    - op: add
      path: /metadata/ownerReferences/-
      value: {apiVersion: v1, kind: ConfigMap, name: backup-plan, uid: 5d0c7a52-0000-4000-8000-000000000000}
- expect: {ready: 2, disrupted: 0}
