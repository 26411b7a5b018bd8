# Edits that leave the pods as they are restart none.
version: 1
steps:
- release: v3
- apply: ../set.yaml
- patch:
    object: GroupSet/demo
    json:
    - {op: add, path: /spec/roles/0/template/spec/dnsPolicy, value: ClusterFirst}
    - {op: add, path: /spec/roles/0/template/spec/containers/0/imagePullPolicy, value: IfNotPresent}
    - {op: add, path: /spec/roles/0/template/spec/containers/0/resources/requests, value: {memory: 1024Mi}}
    - {op: replace, path: /spec/roles/0/claims/0/spec/resources/requests/storage, value: 2Gi}
    - {op: replace, path: /spec/roles/1/start, value: Immediately}
- patch: {object: GroupSet/demo, merge: {spec: {minAvailable: 2, rollout: {maxSurge: 1, partition: 1}}}}
- scale: {object: GroupSet/demo, replicas: 4}
- expect: {ready: 8, disrupted: 0}
- scale: {object: GroupSet/demo, replicas: 2}
- expect: {count: 4, ready: 4, disrupted: 4}
- expect: {labels: "reference.rollcheck.dev/group in (0, 1)", disrupted: 0}
- expect: {of: ControllerRevision, count: 1}
