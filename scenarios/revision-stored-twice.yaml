# A large object is valid, and the API server accepts it. Its revision holds the templates twice and
# is over the size limit, so the object never rolls out.
#
#   https://github.com/ai-dynamo/grove/issues/710
#
# The flaw reproduces the mechanism: a revision holds the roles in order, and again by name.
version: 1
steps:
- release: v3
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 1
      roles:
      - name: worker
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
- expect: {count: 1, ready: 1}

# YAML anchors make this about 0.9 MB: 2 kB, 41 times, in each of 10 containers. The limit is 1.5 MB.
- patch:
    object: GroupSet/demo
    json:
    - op: add
      path: /spec/roles/0/template/spec/containers/0/args
      value: &args
      - &a >-
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
        ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast ballast
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
      - *a
    - op: add
      path: /spec/roles/0/template/spec/initContainers
      value:
      - {name: step1, image: "app:1", args: *args}
      - {name: step2, image: "app:1", args: *args}
      - {name: step3, image: "app:1", args: *args}
      - {name: step4, image: "app:1", args: *args}
      - {name: step5, image: "app:1", args: *args}
      - {name: step6, image: "app:1", args: *args}
      - {name: step7, image: "app:1", args: *args}
      - {name: step8, image: "app:1", args: *args}
      - {name: step9, image: "app:1", args: *args}
- expect: {disrupted: 1, ready: 1, fields: {".spec.initContainers[8].name": step9}}
- expect: {of: ControllerRevision, count: 2}
