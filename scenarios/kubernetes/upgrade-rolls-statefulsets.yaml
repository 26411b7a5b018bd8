# Upgrading the control plane from 1.33 to 1.34.0 replaces the pods of every StatefulSet.
#
#   https://github.com/kubernetes/kubernetes/issues/134773
#
# The StatefulSet controller compares revisions byte by byte, and 1.34 no longer writes
# "creationTimestamp":null in them. From 1.34.2 it also compares them by meaning. The Deployment
# controller always has. The conformance suite makes each of these moves on real control planes.
version: 1
cluster: {version: 1.33.4}
steps:
- apply:
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db}
    spec:
      replicas: 3
      serviceName: db
      selector: {matchLabels: {app: db}}
      template:
        metadata: {labels: {app: db}}
        spec: {containers: [{name: db, image: "db:1"}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 3
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: web, image: "web:1"}]}
- expect: {count: 6, ready: 6}

# Straight to a fixed release and back, nothing is replaced.
- cluster: 1.34.3
- expect: {disrupted: 0}
- cluster: 1.33.4
- expect: {disrupted: 0}

- cluster: 1.34.0
- expect: {labels: app=db, disrupted: 3, ready: 3}
- expect: {labels: app=web, disrupted: 0}
- expect: {finding: spurious-rollout}

# Rolling the control plane back replaces them again.
- cluster: 1.33.4
- expect: {labels: app=db, disrupted: 3, ready: 3}
- expect: {labels: app=web, disrupted: 0}
- expect: {finding: spurious-rollout}
