# Halfway through a rollout, a group that has not had its turn restarts. Its leader comes back at
# the old version and its workers at the new one, and the two cannot work together.
#
#   https://github.com/kubernetes-sigs/lws/issues/238
#   https://github.com/kubernetes-sigs/lws/issues/239
#   https://github.com/kubernetes-sigs/lws/issues/277
#
# The flaw reproduces the mechanism: the first role is built from the group's revision, and the
# others from the newest spec.
version: 1
steps:
- release: v3
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 2
      rollout: {partition: 1}
      roles:
      - name: leader
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
      - name: worker
        size: 2
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
- expect: {count: 6, ready: 6}

# The partition stops the rollout after group 1.
- patch:
    object: GroupSet/demo
    json:
    - {op: replace, path: /spec/roles/0/template/spec/containers/0/image, value: "app:2"}
    - {op: replace, path: /spec/roles/1/template/spec/containers/0/image, value: "app:2"}
- expect: {disrupted: 3, ready: 6}

# Group 0 loses all its pods.
- kill: demo-0-leader-0
  settle: false
- kill: demo-0-worker-0
  settle: false
- kill: demo-0-worker-1
# It returns whole, at its own revision.
- expect: {labels: reference.rollcheck.dev/group=0, ready: 3, fields: {".spec.containers[0].image": "app:1"}}
- expect: {labels: reference.rollcheck.dev/group=1, ready: 3, disrupted: 0, fields: {".spec.containers[0].image": "app:2"}}

- patch: {object: GroupSet/demo, merge: {spec: {rollout: {partition: 0}}}}
- expect: {disrupted: 3, ready: 6, fields: {".spec.containers[0].image": "app:2"}}
