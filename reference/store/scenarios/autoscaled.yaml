# The gateway's count is its autoscaler's, and stays so when the operator restarts.
# https://github.com/jaegertracing/jaeger-operator/issues/963
version: 1
steps:
- release: current
- apply: ../samples/shop.yaml
- scale: {object: Deployment/shop-gateway, replicas: 4}
- operator: restart
