# A finalizer keeps a deleted pod's object, but not its containers. An operator that counts the
# object as a live worker goes below its minimum.
#
#   https://github.com/ray-project/kuberay/issues/2041
#
# The flaw reproduces the mechanism: a terminating pod with a finalizer counts as serving.
version: 1
steps:
- release: v3
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 3
      minAvailable: 2
      rollout: {maxUnavailable: 3}
      roles:
      - name: worker
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
- patch: {object: Pod/demo-0-worker-0, merge: {metadata: {finalizers: [example.com/keep]}}}
- kill: demo-0-worker-0
- expect: {count: 3, ready: 2}

# Two groups serve, and two must: the rollout waits.
- patch: {object: GroupSet/demo, json: [{op: replace, path: /spec/roles/0/template/spec/containers/0/image, value: "app:2"}]}
- expect: {ready: 2, disrupted: 0}

- patch: {object: Pod/demo-0-worker-0, merge: {metadata: {finalizers: null}}}
- expect: {count: 3, ready: 3, fields: {".spec.containers[0].image": "app:2"}}
