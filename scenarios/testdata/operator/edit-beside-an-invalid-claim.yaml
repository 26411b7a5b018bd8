# A fresh install would stop at the follower's claim, but here the claim is there already. The new group is of one revision.
version: 1
steps:
- release: v3
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      roles:
      - {name: leader, template: {spec: {containers: [{name: app, image: 'example.com/app:1'}]}}}
      - name: follower
        claims: [{name: gamma, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}]
        template: {spec: {containers: [{name: app, image: 'example.com/app:1'}]}}
- patch:
    object: GroupSet/demo
    json: [{op: add, path: /spec/roles/1/claims/0/spec/accessModes, value: [delta]}]
- patch:
    object: GroupSet/demo
    json: [{op: add, path: /spec/roles/0/template/spec/containers/0/image, value: 'example.com/app:4'}]
- expect: {ready: 2, disrupted: 2}
