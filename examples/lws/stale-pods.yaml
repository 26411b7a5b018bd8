# A rollout stalls if the pod cache falls behind the StatefulSet cache. The
# controller reads a leader's readiness from the first, and is woken only by the
# second; so when the news of the pod arrives, nothing looks at it.
version: 1
steps:
- release: v0.10.0
- apply: sample.yaml
- patch:
    object: LeaderWorkerSet/demo
    json: [{op: replace, path: /spec/leaderWorkerTemplate/workerTemplate/spec/containers/0/image, value: "example.com/server:2"}]
  settle: false
# The last group has new workers, and its leader is not ready yet.
- await: {of: Pod/demo-1-1, fields: {".spec.containers[0].image": "example.com/server:2"}}
- hold: pods
- unhold: pods
- expect: {finding: missed-rollout}
