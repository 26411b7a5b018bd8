# spurious-rollout: pods were restarted though nothing asked for it; only a hash changed
#
#   rollcheck run shrunk-no-downgrade/spurious-rollout-d179ec19.yaml --check spurious-rollout --flaw no-downgrade
version: 1
steps:
- release: v3
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec: {roles: [{name: leader, template: {spec: {containers: [{name: app, image: 'example.com/app:1'}]}}}]}
- release: v1
