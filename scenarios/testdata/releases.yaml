# The suite runs this for every sequence of three releases.
version: 1
steps:
- release: FIRST
- apply: set.yaml
- release: SECOND
- patch: {object: GroupSet/demo, merge: {metadata: {labels: {touched: once}}}}
- expect: {ready: 6, disrupted: 0}

# The third takes over mid-rollout, while the second still runs.
- patch: {object: GroupSet/demo, json: [{op: replace, path: /spec/roles/1/template/spec/containers/0/image, value: "app:2"}]}
  settle: false
- await: {disrupted: 1}
- release: {name: THIRD, overlap: 30s}
- expect: {ready: 6, disrupted: 6}
- expect: {labels: reference.rollcheck.dev/role=worker, fields: {".spec.containers[0].image": "app:2"}}
