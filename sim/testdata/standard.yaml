# The standard scenario: three groups of three pods are installed, rolled,
# upgraded and rolled back.
version: 1
steps:
- release: v2
- apply: ../../reference/samples/groupset.yaml
- expect: {count: 9, ready: 9}
- patch:
    object: GroupSet/demo
    json: [{op: replace, path: /spec/roles/1/template/spec/containers/0/image, value: "example.com/app:2"}]
- expect: {ready: 9, disrupted: 9}
- release: v3
- release: v2
- expect: {ready: 9, disrupted: 0}
