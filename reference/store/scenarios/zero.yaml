# A zero that the API server does not store is no reason to roll for ever.
# https://github.com/strimzi/strimzi-kafka-operator/pull/4047
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- patch: {object: Store/shop, merge: {spec: {probe: {initialDelaySeconds: 0}}}}
