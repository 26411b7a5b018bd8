# The primary is to restart after the replicas.
# https://github.com/cloudnative-pg/cloudnative-pg/issues/6956
version: 1
declare:
- {kind: Store, restartLast: db.example.com/role=primary}
steps:
- release: current
- apply: ../samples/shop.yaml
- patch: {object: Store/shop, merge: {spec: {image: "example.com/store:2"}}}
