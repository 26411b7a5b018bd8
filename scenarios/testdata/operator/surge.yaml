# With no group to spare, an extra one runs for as long as the rollout does.
version: 1
steps:
- release: v3
- apply: ../set.yaml
- patch: {object: GroupSet/demo, merge: {spec: {rollout: {maxUnavailable: 0, maxSurge: 1}}}}
- restart: {object: GroupSet/demo, template: ".spec.roles[1].template"}
- expect: {count: 6, ready: 6, disrupted: 8}
