# One edit of both the image and the settings needs one restart of each pod.
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- patch: {object: Store/shop, merge: {spec: {image: "example.com/store:2", config: {cache: large}}}}
