# A backup tool annotates Secrets, which is no reason to restart their pods.
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- patch: {object: Secret/shop-password, merge: {metadata: {annotations: {backup.example.com/seen: "true"}}}}
