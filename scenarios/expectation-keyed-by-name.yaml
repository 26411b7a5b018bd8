# An object is deleted while its pods are starting, and created again. The operator still waits, in
# memory, for the pods of the first, and makes none for the second.
#
#   https://github.com/ai-dynamo/grove/issues/782
#
# The flaw reproduces the mechanism: an expectation is kept under the set's name, and outlives the
# set.
version: 1
steps:
- release: v3
- apply: &demo
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 2
      roles:
      - name: worker
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
  settle: false
- await: {count: 2}
- delete: GroupSet/demo
- expect: {count: 0}

- apply: *demo
- expect: {count: 2, ready: 2}
