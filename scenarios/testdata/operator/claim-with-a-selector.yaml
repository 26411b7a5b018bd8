# No volume is provisioned for a claim with a selector, so the follower waits, as the user asked.
version: 1
steps:
- release: v2
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      roles:
      - {name: leader, template: {spec: {containers: [{name: app, image: 'example.com/app:1'}]}}}
      - name: follower
        claims: [{name: data, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, selector: {}}}]
        template: {spec: {containers: [{name: app, image: 'example.com/app:1'}]}}
- patch: {object: GroupSet/demo, json: [{op: remove, path: /spec/roles/1/claims/0/spec/selector}]}
- expect: {count: 2, ready: 1}
- patch: {object: GroupSet/demo, json: [{op: remove, path: /spec/roles/1/claims}]}
- expect: {count: 2, ready: 2}
