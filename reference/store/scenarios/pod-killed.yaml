# A claim is no orphan while its pod is being replaced.
# https://github.com/druid-io/druid-operator/issues/305
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- kill: shop-b-1
