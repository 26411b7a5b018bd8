# An upgrade goes quietly. Days later someone adds a label, the new webhook fills in its new field
# on that write, and every pod restarts.
#
#   https://github.com/kubernetes-sigs/lws/issues/240
#
# The flaw reproduces the mechanism: the hash counts a role's start policy, which came with v3 and
# does not reach pods.
version: 1
steps:
- release: v2
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 2
      roles:
      - name: leader
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
      - name: worker
        size: 2
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
- release: v3
- expect: {ready: 6, disrupted: 0}
- expect: {of: GroupSet/demo, fields: {".spec.roles[0].start": null}}

- patch: {object: GroupSet/demo, merge: {metadata: {labels: {team: search}}}}
- expect: {of: GroupSet/demo, fields: {".spec.roles[0].start": InOrder}}
- expect: {ready: 6, disrupted: 0}
