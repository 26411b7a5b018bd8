# A restart of the operator must change nothing.
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- operator: restart
