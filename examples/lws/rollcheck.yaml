# `rollcheck upgrade` in this folder builds both releases, and checks the way
# there and back. Each release brings its own config/default.
version: 1
releases:
- sigs.k8s.io/lws/cmd@v0.7.0
- sigs.k8s.io/lws/cmd@v0.10.0
samples: [sample.yaml]
declare:
- kind: LeaderWorkerSet
  groupLabel: leaderworkerset.sigs.k8s.io/group-index
  atomic: true
  replicas: .spec.replicas
  maxUnavailable: .spec.rolloutStrategy.rollingUpdateConfiguration.maxUnavailable
  hold: .spec.rolloutStrategy.rollingUpdateConfiguration.partition
waive:
- check: unavailable
  to: v0.7.0
  reason: >-
    v0.7.0 moves on once a group's workers exist, ready or not, so a rollout under it
    sometimes has two groups down. v0.10.0 waits for them.
