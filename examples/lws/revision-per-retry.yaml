# The webhook accepts a claim template with no name, and the StatefulSet that the controller
# makes of it is refused. Each retry finds no StatefulSet, and so stores another revision.
version: 1
steps:
- release: v0.10.0
- apply:
    apiVersion: leaderworkerset.x-k8s.io/v1
    kind: LeaderWorkerSet
    metadata: {name: demo}
    spec:
      leaderWorkerTemplate:
        volumeClaimTemplates: [{spec: {}}]
        workerTemplate: {spec: {containers: [{name: worker, image: "example.com/server:1"}]}}
