# Nothing here reads Endpoints but the expect steps, and they must find them.
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- expect: {of: Endpoints/shop-gateway, count: 1}
- settle: true
- expect: {of: Endpoints/shop-gateway, fields: {".subsets[0].ports[0].port": 7001}}
