# `rollcheck fuzz --config fuzz.yaml --duration 10m --workers 3` in this folder.
# Since no edit replaces a pod, a search without findings ends inconclusive.
version: 1
releases:
- github.com/ray-project/kuberay/ray-operator@v1.5.1
samples: [sample.yaml]
declare:
- {kind: RayCluster, suspended: .spec.suspend}
waive:
- check: missed-rollout
  reason: In this release, an edit of a RayCluster's templates reaches only new pods, by design.
