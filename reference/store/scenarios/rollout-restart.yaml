# kubectl rollout restart on a workload of the operator's must reach all its pods.
# https://github.com/VictoriaMetrics/operator/issues/1215
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- restart: {object: Deployment/shop-gateway}
