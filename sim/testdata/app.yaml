# An App is installed and rolled, and survives a crash of its operator.
version: 1
steps:
- release: v1
- apply:
    apiVersion: example.com/v1
    kind: App
    metadata: {name: demo}
    spec: {replicas: 3, image: "app:1"}
- expect: {count: 3, ready: 3}
- patch: {object: App/demo, merge: {spec: {image: "app:2"}}}
- operator: crash
- expect: {ready: 3, disrupted: 3, fields: {".spec.containers[0].image": "app:2"}}
