# A worker dies just as a rollout begins. LWS restarts its group, while the StatefulSet
# controller replaces the other. That is one failure and one disruption, which the budget allows.
version: 1
steps:
- release: v0.10.0
- apply:
    apiVersion: leaderworkerset.x-k8s.io/v1
    kind: LeaderWorkerSet
    metadata: {name: demo}
    spec:
      leaderWorkerTemplate: {size: 2, workerTemplate: {spec: {containers: [{name: worker, image: 'example.com/server:1'}]}}}
      replicas: 2
- patch:
    object: LeaderWorkerSet/demo
    json:
    - op: add
      path: /spec/leaderWorkerTemplate/workerTemplate/spec/containers/0/image
      value: example.com/server:2
  settle: false
- kill: '#1'
- expect: {ready: 4}
