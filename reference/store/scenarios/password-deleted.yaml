# A generated Secret that is made anew must reach the pods that read the old one.
# https://github.com/cryostatio/cryostat-operator/issues/1463
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- delete: Secret/shop-password
