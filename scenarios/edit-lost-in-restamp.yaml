# A release hashes differently, and avoids a restart by stamping the new hash on what is running. An
# edit that the old release had not yet acted on is stamped as done. The report accepts this risk by
# design.
#
#   https://github.com/kubernetes-sigs/karpenter/issues/957
#
# The flaw reproduces the mechanism: v2 gives every pod with a hash of v1's the hash of the spec.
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
      - name: worker
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
- expect: {count: 2, ready: 2}

# v1 never hears of this edit.
- hold: "*"
- patch: {object: GroupSet/demo, json: [{op: replace, path: /spec/roles/0/template/spec/containers/0/image, value: "app:2"}]}
- release: v2
  settle: false
- unhold: "*"
- expect: {disrupted: 2, ready: 2, fields: {".spec.containers[0].image": "app:2"}}
