# Every edit leaves a ControllerRevision, and none is ever deleted.
#
#   https://github.com/ai-dynamo/grove/issues/710
#
# The flaw reproduces the mechanism: old revisions stay.
version: 1
steps:
- release: v3
# The partition keeps group 0 at the first revision throughout.
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 2
      revisionHistoryLimit: 2
      rollout: {partition: 1}
      roles:
      - name: worker
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
- patch: {object: GroupSet/demo, json: [{op: replace, path: /spec/roles/0/template/spec/containers/0/image, value: "app:2"}]}
- patch: {object: GroupSet/demo, json: [{op: replace, path: /spec/roles/0/template/spec/containers/0/image, value: "app:3"}]}
- patch: {object: GroupSet/demo, json: [{op: replace, path: /spec/roles/0/template/spec/containers/0/image, value: "app:4"}]}
- patch: {object: GroupSet/demo, json: [{op: replace, path: /spec/roles/0/template/spec/containers/0/image, value: "app:5"}]}
- patch: {object: GroupSet/demo, json: [{op: replace, path: /spec/roles/0/template/spec/containers/0/image, value: "app:6"}]}
- expect: {of: ControllerRevision, count: 2}

# The oldest revision is in use, so it is one of those kept.
- kill: demo-0-worker-0
- expect: {labels: reference.rollcheck.dev/group=0, ready: 1, fields: {".spec.containers[0].image": "app:1"}}
- expect: {labels: reference.rollcheck.dev/group=1, ready: 1, fields: {".spec.containers[0].image": "app:6"}}
