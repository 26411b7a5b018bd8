# The cluster adds a container to every pod as it is created. The operator finds one container too
# many and replaces the pod, and its replacement too.
#
#   https://github.com/ray-project/kuberay/issues/1317
#
# The flaw reproduces the mechanism: a running pod must have as many containers as its template.
version: 1
steps:
- release: v3
- inject: {sidecar: {name: proxy, image: "proxy:1"}}
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 1
      roles:
      - name: worker
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
# The first pod stays.
- expect: {ready: 1, disrupted: 0, fields: {".spec.containers[1].name": proxy}}
