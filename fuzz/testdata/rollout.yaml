# A plain rollout and an upgrade. Whatever goes wrong is the fuzzer's doing.
version: 1
steps:
- release: v2
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 3
      roles:
      - {name: worker, template: {spec: {containers: [{name: app, image: "app:1"}]}}}
- patch:
    object: GroupSet/demo
    json: [{op: replace, path: /spec/roles/0/template/spec/containers/0/image, value: "app:2"}]
- release: v3
- expect: {ready: 3, disrupted: 3}
