# An operator begins to keep ControllerRevisions. The pods that are already running belong to none,
# so it takes them for outdated.
#
#   https://github.com/kubernetes-sigs/lws/issues/277
#
# The flaw reproduces the mechanism: a pod is up to date only if it has a label that v1 never wrote.
version: 1
steps:
- release: v1
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 2
      roles:
      - name: leader
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
      - name: worker
        size: 2
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
- expect: {count: 6, ready: 6}
- expect: {of: ControllerRevision, count: 0}

# They are adopted as they are.
- release: v2
- expect: {ready: 6, disrupted: 0}
- expect: {of: ControllerRevision, count: 1}

# And the next edit still reaches them.
- patch:
    object: GroupSet/demo
    json:
    - {op: replace, path: /spec/roles/0/template/spec/containers/0/image, value: "app:2"}
    - {op: replace, path: /spec/roles/1/template/spec/containers/0/image, value: "app:2"}
- expect: {disrupted: 6, ready: 6, fields: {".spec.containers[0].image": "app:2"}}
