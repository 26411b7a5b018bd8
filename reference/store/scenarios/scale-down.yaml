# The database shrinks beside a gateway whose pods have no stable names.
# https://github.com/rabbitmq/cluster-operator/issues/1612
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- patch: {object: Store/shop, merge: {spec: {replicas: 1}}}
