# missed-rollout: an edit never reached the pods; a fresh install has it
#
#   rollcheck run found/missed-rollout-81283545.yaml --flaw ignores-mounts
version: 1
steps:
- release: v3
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec: {roles: [{name: leader, template: {spec: {containers: [{name: app, image: 'example.com/app:1'}]}}}]}
- patch:
    object: GroupSet/demo
    json: [{op: add, path: /spec/roles/0/template/spec/containers/0/args, value: [--verbose]}]
