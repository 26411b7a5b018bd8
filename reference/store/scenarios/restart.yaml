# A restart of the operator must change nothing.
# https://github.com/bitnami/charts/issues/2411
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- operator: restart
