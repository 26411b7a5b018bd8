# The followers' claim is invalid, so no group can come up, and the edit rightly waits.
version: 1
steps:
- release: v3
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      minAvailable: 1
      roles:
      - {name: leader, template: {spec: {containers: [{name: app, image: 'example.com/app:1'}]}}}
      - name: follower
        claims: [{name: alpha, spec: {}}]
        template: {spec: {containers: [{name: app, image: 'example.com/app:1'}]}}
- patch:
    object: GroupSet/demo
    json: [{op: add, path: /spec/roles/0/template/spec/containers/0/image, value: 'example.com/app:2'}]
- patch: {object: GroupSet/demo, json: [{op: remove, path: /spec/roles/1/claims}]}
- expect: {count: 2, ready: 2}
