# A change of release, with no edit after it.
version: 1
steps:
- release: old
- apply: ../samples/shop.yaml
- release: new
