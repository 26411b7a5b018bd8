# Larger claims need a new StatefulSet, which must adopt the running pods.
# https://github.com/prometheus-operator/prometheus-operator/issues/3875
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- patch: {object: Store/shop, merge: {spec: {storage: {sizeGi: 2}}}}
