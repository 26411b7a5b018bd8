# The operator restarts in the middle of a rollout, forgets how far it had come, and updates every
# remaining group at once.
#
#   https://github.com/kubernetes-sigs/lws/issues/225
#
# The flaw reproduces the mechanism: a rollout that began under an earlier process is not paced.
version: 1
steps:
- release: v3
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 4
      rollout: {maxUnavailable: 1}
      roles:
      - name: worker
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
- expect: {count: 4, ready: 4}

- patch: {object: GroupSet/demo, json: [{op: replace, path: /spec/roles/0/template/spec/containers/0/image, value: "app:2"}]}
  settle: false
- await: {disrupted: 1}
- operator: crash
- expect: {disrupted: 4, ready: 4, fields: {".spec.containers[0].image": "app:2"}}
