# The variables of a map must come out in one order, whichever process lists them.
# https://github.com/keycloak/keycloak/issues/19725
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- patch: {object: Store/shop, merge: {spec: {gateway: {env: {A: a, B: b, C: c, D: d, E: e, F: f, G: g, H: h}}}}}
- operator: restart
