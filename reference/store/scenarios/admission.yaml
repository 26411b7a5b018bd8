# A managed cluster fills in resources, which the operator must leave there.
# https://github.com/open-telemetry/opentelemetry-operator/issues/655
version: 1
steps:
- inject: {resources: {requests: {cpu: 250m}}, kinds: [Deployment, Pod]}
- release: current
- apply: ../samples/shop.yaml
- operator: restart
