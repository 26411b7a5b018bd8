# A label that is taken out of the spec must leave the pods.
# https://github.com/zilliztech/milvus-operator/issues/232
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- patch: {object: Store/shop, merge: {spec: {gateway: {podLabels: {team: null}}}}}
