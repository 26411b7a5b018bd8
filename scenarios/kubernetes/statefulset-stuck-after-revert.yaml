# An OrderedReady StatefulSet gets a bad image, and the user takes it back. The controller does
# nothing while a pod is not ready, so it never replaces the broken one.
#
#   https://github.com/kubernetes/kubernetes/issues/67250
version: 1
steps:
- apply:
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db}
    spec:
      replicas: 3
      serviceName: db
      selector: {matchLabels: {app: db}}
      template:
        metadata: {labels: {app: db}}
        spec: {containers: [{name: db, image: "db:1"}]}
- patch: {object: StatefulSet/db, json: [{op: replace, path: /spec/template/spec/containers/0/image, value: "registry.invalid/db:2"}]}
- expect: {count: 3, ready: 2, disrupted: 1}

- patch: {object: StatefulSet/db, json: [{op: replace, path: /spec/template/spec/containers/0/image, value: "db:1"}]}
- expect: {count: 3, ready: 2, disrupted: 0}
- expect: {finding: unsettled}

# The way out is to delete the broken pod by hand.
- kill: db-2
- expect: {count: 3, ready: 3, fields: {".spec.containers[0].image": "db:1"}}
