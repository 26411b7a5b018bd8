# One of two groups is down already when a rollout begins. The rollout allows itself one, and takes
# the other.
#
#   https://github.com/kubernetes-sigs/lws/issues/488
#
# The flaw reproduces the mechanism: an old group that is down does not count against the budget.
version: 1
steps:
- release: v3
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 2
      rollout: {maxUnavailable: 1}
      roles:
      - name: worker
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
- unready: demo-0-worker-0
- expect: {count: 2, ready: 1}

# Group 1 would go first, but it is the last one serving. It stays until group 0 is back.
- patch: {object: GroupSet/demo, json: [{op: replace, path: /spec/roles/0/template/spec/containers/0/image, value: "app:2"}]}
- expect: {disrupted: 2, ready: 2, fields: {".spec.containers[0].image": "app:2"}}
