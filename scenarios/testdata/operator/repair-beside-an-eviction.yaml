# Group 1 never came up, so replacing it costs nothing, even once its leader is all that is left of it.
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
      - {name: leader, template: {spec: {containers: [{name: app, image: 'example.com/app:1'}]}}}
      - {name: follower, template: {spec: {containers: [{name: app, image: 'example.com/app:1'}]}}}
- patch:
    object: GroupSet/demo
    json:
    - op: add
      path: /spec/roles/1/template/spec/containers/0/image
      value: registry.invalid/example.com/app:2
- patch:
    object: GroupSet/demo
    json: [{op: add, path: /spec/roles/0/template/spec/containers/0/image, value: 'example.com/app:3'}]
- evict: demo-0-follower-0
  settle: false
- patch:
    object: GroupSet/demo
    json: [{op: add, path: /spec/roles/0/template/spec/containers/0/image, value: 'example.com/app:4'}]
- expect: {ready: 3}
