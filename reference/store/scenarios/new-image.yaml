# A plain rollout of the database.
# https://github.com/emqx/emqx-operator/issues/1151
# https://github.com/dragonflydb/dragonfly-operator/issues/504
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- patch: {object: Store/shop, merge: {spec: {image: "example.com/store:2"}}}
