# The validating webhook reads subGroupSize without looking whether it is set.
version: 1
steps:
- release: v0.10.0
- apply:
    apiVersion: leaderworkerset.x-k8s.io/v1
    kind: LeaderWorkerSet
    metadata: {name: demo}
    spec:
      leaderWorkerTemplate:
        subGroupPolicy: {}
        workerTemplate: {spec: {containers: [{name: worker, image: "example.com/server:1"}]}}
