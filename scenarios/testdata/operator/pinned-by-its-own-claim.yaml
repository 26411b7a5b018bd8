# A fresh install pins the follower only if the leader has a claim. A follower that is rebuilt is
# pinned by its own. That it stays pinned when the leader's claim goes is no missed edit.
version: 1
steps:
- release: v3
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      roles:
      - name: leader
        template: &template {spec: {containers: [{name: app, image: "app:1"}]}}
        claims: &claims [{name: data, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
      - {name: follower, template: *template, claims: *claims}
- patch: {object: GroupSet/demo, json: [{op: remove, path: /spec/roles/0/claims}]}
- expect: {ready: 2, disrupted: 2}
