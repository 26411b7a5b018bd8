# A release changes nothing but its Kubernetes libraries, and restarts every pod. The libraries have
# a new field that nobody sets, and the hash is of a dump that prints unset fields.
#
#   https://github.com/kubernetes-sigs/lws/issues/281
#   https://github.com/ai-dynamo/grove/issues/709
#
# The flaw reproduces the mechanism: the struct that is hashed gains a nil field with each release.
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

- release: v2
- expect: {ready: 6, disrupted: 0}
- release: v3
- expect: {ready: 6, disrupted: 0}
