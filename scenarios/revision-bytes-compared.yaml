# Newer Kubernetes libraries leave a null creationTimestamp out of a pod template. A revision stored
# before the upgrade means the same as one encoded after it, but their bytes differ.
#
#   https://github.com/kubernetes-sigs/lws/issues/797
#
# The flaw reproduces the mechanism: revisions are compared by their bytes, and only the releases
# before v3 write the null.
version: 1
steps:
- release: v2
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

- release: v3
- expect: {ready: 6, disrupted: 0}
- expect: {of: ControllerRevision, count: 1}
