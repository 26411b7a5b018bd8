# The new release takes care to understand what the old one made. Nobody tried the other way, and a
# rollback restarts whatever the new release made.
#
#   https://github.com/ai-dynamo/grove/issues/710
#
# The flaw reproduces the mechanism: v2 labels pods by a new scheme. It accepts v1's labels, but v1
# cannot read v2's.
version: 1
steps:
- release: v1
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: older}
    spec:
      replicas: 2
      roles:
      - name: worker
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
- release: v2
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: newer}
    spec:
      replicas: 2
      roles:
      - name: worker
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
- expect: {count: 4, ready: 4, disrupted: 0}

# Whichever release made an object, the rollback restarts nothing.
- release: v1
- expect: {ready: 4, disrupted: 0}
