# Roles start in the order in which they are written. On their way into a revision they pass through
# a map, so what is stored never equals the spec.
#
#   https://github.com/ai-dynamo/grove/issues/710
#
# The flaw reproduces the mechanism: a revision holds the roles by name, and the operator compares
# it with the spec in order.
version: 1
steps:
- release: v3
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 1
      roles:
      - name: store
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
      - name: api
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
      - name: proxy
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
- expect: {count: 3, ready: 3, disrupted: 0}
- expect:
    order:
    - reference.rollcheck.dev/role=store
    - reference.rollcheck.dev/role=api
    - reference.rollcheck.dev/role=proxy
