# The operator creates a revision and reads it back through its cache, where it has not arrived. It
# acts on the absence, and replaces the pods it has just made.
#
#   https://github.com/ai-dynamo/grove/issues/710
#
# The flaw reproduces the mechanism: a running pod whose revision is not in the cache counts as
# outdated.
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

- hold: controllerrevisions
- patch: {object: GroupSet/demo, json: [{op: replace, path: /spec/roles/0/template/spec/containers/0/image, value: "app:2"}]}
  settle: false
- advance: 1m
  settle: false
- unhold: controllerrevisions
# One edit is one rollout.
- expect: {disrupted: 2, ready: 2, fields: {".spec.containers[0].image": "app:2"}}
- expect: {of: ControllerRevision, count: 2}
