apiVersion: leaderworkerset.x-k8s.io/v1
kind: LeaderWorkerSet
metadata:
  name: demo
spec:
  replicas: 2
  leaderWorkerTemplate:
    size: 3
    leaderTemplate:
      spec:
        containers:
        - {name: leader, image: "example.com/server:1"}
    workerTemplate:
      spec:
        containers:
        - {name: worker, image: "example.com/server:1"}
