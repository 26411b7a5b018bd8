# The correction of a bad image must reach the pod that is stuck on it.
# https://github.com/druid-io/druid-operator/issues/79
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- patch: {object: Store/shop, merge: {spec: {image: "example.invalid/store:2"}}}
- patch: {object: Store/shop, merge: {spec: {image: "example.com/store:2"}}}
