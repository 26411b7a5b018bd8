# A revert replaces only the group that the rollout had reached.
version: 1
steps:
- release: v3
- apply: ../set.yaml
- patch: {object: GroupSet/demo, json: [{op: replace, path: /spec/roles/1/template/spec/containers/0/image, value: "registry.invalid/app:2"}]}
- expect: {count: 6, ready: 5, disrupted: 2}
- patch: {object: GroupSet/demo, json: [{op: replace, path: /spec/roles/1/template/spec/containers/0/image, value: "app:1"}]}
- expect: {ready: 6, disrupted: 2}
- expect: {labels: reference.rollcheck.dev/role=worker, fields: {".spec.containers[0].image": "app:1"}}
