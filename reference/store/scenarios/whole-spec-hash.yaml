# An edit of the gateway is no reason to restart the database.
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- patch: {object: Store/shop, merge: {spec: {gateway: {env: {POOL: "20"}}}}}
