# A plain rollout of the database.
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- patch: {object: Store/shop, merge: {spec: {image: "example.com/store:2"}}}
