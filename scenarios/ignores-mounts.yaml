# A user adds a volume mount. The operator accepts the edit, and the pods run on without it.
#
#   https://github.com/ray-project/kuberay/issues/944
#
# The flaw reproduces the mechanism: drift is judged on container names, images and resources alone.
version: 1
steps:
- release: v3
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 2
      roles:
      - name: worker
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
- expect: {count: 2, ready: 2}

- patch:
    object: GroupSet/demo
    json:
    - {op: add, path: /spec/roles/0/template/spec/volumes, value: [{name: logs, emptyDir: {}}]}
    - {op: add, path: /spec/roles/0/template/spec/containers/0/volumeMounts, value: [{name: logs, mountPath: /logs}]}
# Each pod is replaced, once.
- expect: {disrupted: 2, ready: 2, fields: {".spec.containers[0].volumeMounts[0].mountPath": /logs}}
