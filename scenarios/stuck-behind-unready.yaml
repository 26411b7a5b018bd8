# A rollout stops at a bad image, as it should. The user corrects the image, and the rollout still
# waits for the broken pod to become ready.
#
#   https://github.com/kubernetes-sigs/lws/issues/567
#
# The flaw reproduces the mechanism: nothing is replaced while an outdated group is down.
version: 1
steps:
- release: v3
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 3
      roles:
      - name: worker
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
- patch: {object: GroupSet/demo, json: [{op: replace, path: /spec/roles/0/template/spec/containers/0/image, value: "registry.invalid/app:2"}]}
- expect: {count: 3, ready: 2, disrupted: 1}

- patch: {object: GroupSet/demo, json: [{op: replace, path: /spec/roles/0/template/spec/containers/0/image, value: "app:2"}]}
- expect: {disrupted: 3, ready: 3, fields: {".spec.containers[0].image": "app:2"}}
