# A new release must be able to write what the old one made, and to remove what that one wrote.
# https://github.com/openshift/cluster-network-operator/pull/2094
# https://github.com/ogx-ai/ogx-k8s-operator/pull/131
version: 1
steps:
- release: old
- apply: ../samples/shop.yaml
- release: new
- patch: {object: Store/shop, merge: {spec: {gateway: {env: {TRACE: null}}}}}
