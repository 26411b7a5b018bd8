# A set that is deleted without its pods, and created again, adopts them.
version: 1
steps:
- release: v3
- apply: ../set.yaml
- delete: {object: GroupSet/demo, propagation: Orphan}
- apply: ../set.yaml
- expect: {ready: 6, disrupted: 0, fields: {".metadata.ownerReferences[0].kind": GroupSet}}
- delete: GroupSet/demo
- expect: {count: 0}
- expect: {of: PersistentVolumeClaim, count: 3}
