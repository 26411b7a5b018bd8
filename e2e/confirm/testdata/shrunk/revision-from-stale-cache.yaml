# spurious-rollout: pods were restarted though nothing asked for it; they came back the same
#
#   rollcheck run shrunk-revision-from-stale-cache/spurious-rollout-519911bf.yaml --check spurious-rollout --flaw revision-from-stale-cache
version: 1
steps:
- release: v2
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec: {roles: [{name: leader, template: {spec: {containers: [{name: app, image: 'example.com/app:1'}]}}}]}
- delay: {watch: controllerrevisions, by: 10s}
- patch:
    object: GroupSet/demo
    json: [{op: add, path: /spec/roles/0/template/spec/containers/0/image, value: 'example.com/app:2'}]
