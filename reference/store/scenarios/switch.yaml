# A change of release, with no edit after it.
# https://github.com/prometheus-operator/prometheus-operator/issues/4408
version: 1
steps:
- release: old
- apply: ../samples/shop.yaml
- release: new
