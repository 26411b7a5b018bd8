# client-go waits longer after each watch that expires, before it lists again.
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- operator: resync
- operator: resync
- operator: resync
- patch: {object: Store/shop, merge: {spec: {image: "example.com/store:2"}}}
- expect: {disrupted: 4}
