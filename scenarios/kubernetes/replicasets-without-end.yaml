# Admission alters the template of each new ReplicaSet. The Deployment controller then finds none
# with the Deployment's template, takes its own ReplicaSet for a hash collision, and makes another.
#
#   https://github.com/kubernetes/kubernetes/issues/58032
version: 1
waive:
- check: spurious-rollout
  reason: Under some schedules a ReplicaSet makes a pod before the next one takes its place.
steps:
- apply:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: web, image: "web:1"}]}

# What exists already is left alone.
- inject:
    kinds: [ReplicaSet]
    resources: {requests: {cpu: 100m}}
- expect: {of: ReplicaSet, count: 1}

- patch: {object: Deployment/web, json: [{op: replace, path: /spec/template/spec/containers/0/image, value: "web:2"}]}
- expect: {finding: unsettled}
