# A pod comes back after the operator has stored new settings, and before it has written the
# template that goes with them. It has the settings, and must restart all the same.
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- patch: {object: Store/shop, merge: {spec: {image: "example.com/store:2"}}}
  settle: false
- advance: 100ms
  settle: false
- fail: {verb: update, resource: statefulsets, times: 9}
  settle: false
- patch: {object: Store/shop, merge: {spec: {config: {cache: large}}}}
