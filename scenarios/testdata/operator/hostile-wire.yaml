# One edit is one rollout, whichever write is lost and however late the watches are.
version: 1
steps:
- release: v3
- apply: ../set.yaml
- delay: {watch: pods, by: 40s}
- fail: {verb: create, resource: controllerrevisions, as: crash}
- fail: {verb: update, resource: groupsets/status, as: lost-reply}
- fail: {verb: delete, resource: pods, as: crash}
- fail: {verb: create, resource: pods, as: lost-reply, times: 2}
- patch: {object: GroupSet/demo, json: [{op: replace, path: /spec/roles/1/template/spec/containers/0/image, value: "app:2"}]}
- expect: {ready: 6, disrupted: 6}
- expect: {labels: reference.rollcheck.dev/role=worker, fields: {".spec.containers[0].image": "app:2"}}
