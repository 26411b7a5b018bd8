# Every fault that a step can cause, over more than an hour. The test that runs
# it turns the random ones on too.
version: 1
steps:
- release: v1
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 2
      roles:
      - {name: worker, template: {spec: {containers: [{name: app, image: "app:1"}]}}}
- delay: {watch: pods, by: 1s}
  settle: false
- fail: {verb: create, resource: pods, as: lost-reply}
  settle: false
- fail: {verb: delete, resource: pods, as: crash}
  settle: false
- fail: {resource: groupsets/status}
  settle: false
- patch:
    object: GroupSet/demo
    json: [{op: replace, path: /spec/roles/0/template/spec/containers/0/image, value: "app:2"}]
  settle: false
- await: {disrupted: 1}
- release: {name: v3, overlap: 5s}
- hold: pods
  settle: false
- kill: demo-0-worker-0
- expire: "*"
  settle: false
- unhold: pods
- operator: resync
  settle: false
- lose: node-a
  settle: false
- advance: 1h
  settle: false
- restore: node-a
- expect: {ready: 2, fields: {".spec.containers[0].image": "app:2"}}
