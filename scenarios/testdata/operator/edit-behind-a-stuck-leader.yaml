# The leader lacks its Secret, so no twin has a follower to show the edit. It changes the group all the same.
version: 1
steps:
- release: v1
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      roles:
      - name: leader
        template: {spec: {containers: [{name: app, image: 'example.com/app:1'}], volumes: [{name: key, secret: {secretName: key}}]}}
      - name: follower
        template: {spec: {containers: [{name: app, image: 'example.com/app:1'}]}}
- patch:
    object: GroupSet/demo
    json: [{op: add, path: /spec/roles/1/template/spec/containers/0/image, value: 'example.com/app:2'}]
- apply: {apiVersion: v1, kind: Secret, metadata: {name: key}}
- expect: {ready: 2}
