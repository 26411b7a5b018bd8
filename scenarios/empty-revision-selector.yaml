# Pruning one object's history deletes another's. The selector that lists revisions came out empty,
# and an empty selector matches everything.
#
#   https://github.com/kubernetes-sigs/lws/issues/277
#
# The flaw reproduces the mechanism: revisions are listed with an empty selector, and those not in
# use are pruned.
version: 1
steps:
- release: v3
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: neighbour}
    spec:
      replicas: 1
      roles:
      - name: worker
        template: {spec: {containers: [{name: app, image: "other:1"}]}}
- patch: {object: GroupSet/neighbour, json: [{op: replace, path: /spec/roles/0/template/spec/containers/0/image, value: "other:2"}]}
- expect: {of: ControllerRevision, labels: reference.rollcheck.dev/set=neighbour, count: 2}

- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 1
      revisionHistoryLimit: 1
      roles:
      - name: worker
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
- patch: {object: GroupSet/demo, json: [{op: replace, path: /spec/roles/0/template/spec/containers/0/image, value: "app:2"}]}
- expect: {of: ControllerRevision, labels: reference.rollcheck.dev/set=demo, count: 1}
- expect: {of: ControllerRevision, labels: reference.rollcheck.dev/set=neighbour, count: 2}
- expect: {labels: reference.rollcheck.dev/set=neighbour, ready: 1, disrupted: 0}
