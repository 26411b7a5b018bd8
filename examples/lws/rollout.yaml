version: 1
declare:
- kind: LeaderWorkerSet
  groupLabel: leaderworkerset.sigs.k8s.io/group-index
  atomic: true
  replicas: .spec.replicas
  maxUnavailable: .spec.rolloutStrategy.rollingUpdateConfiguration.maxUnavailable
  hold: .spec.rolloutStrategy.rollingUpdateConfiguration.partition
steps:
- release: v0.10.0
- apply: sample.yaml
- expect: {ready: 6}

# Neither a restart of the operator nor another group restarts a pod.
- operator: restart
- scale: {object: LeaderWorkerSet/demo, replicas: 3}
- expect: {ready: 9, disrupted: 0}

# A new worker image rolls every group, though the operator dies on the way.
- patch:
    object: LeaderWorkerSet/demo
    json: [{op: replace, path: /spec/leaderWorkerTemplate/workerTemplate/spec/containers/0/image, value: "example.com/server:2"}]
  settle: false
- await: {disrupted: 1}
- operator: crash
- expect: {ready: 9}
