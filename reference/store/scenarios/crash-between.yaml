# The operator dies once it has stored new settings, and before it restarts the pods for them.
# https://github.com/konpyutaika/nifikop/issues/49
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- fail: {verb: update, resource: configmaps, as: crash}
- patch: {object: Store/shop, merge: {spec: {config: {cache: large}}}}
