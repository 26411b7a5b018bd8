# crash: operator v3 panicked: runtime error: invalid memory address or nil pointer dereference
#
#   rollcheck run crash/crash-dcd2cb05.yaml --flaw nil-controller-flag
version: 1
steps:
- release: v3
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec: {roles: [{name: leader, template: {spec: {containers: [{name: app, image: 'example.com/app:1'}]}}}]}
- patch:
    object: Pod/#0
    json:
    - op: add
      path: /metadata/ownerReferences/-
      value: {apiVersion: v1, kind: ConfigMap, name: backup-plan, uid: 00000000-0000-4000-8000-000000000004}
