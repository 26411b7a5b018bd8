version: 1
steps:
- release: current
- apply: ../../config/samples/data_v1_keystore.yaml
# The image is the webhook's default.
- expect: {ready: 3, fields: {".spec.containers[0].image": "example.com/keystore:1.0"}}

# Neither a restart of the operator nor another replica restarts a server.
- operator: restart
- patch: {object: KeyStore/sample, merge: {spec: {replicas: 4}}}
- expect: {ready: 4, disrupted: 0}

# A new setting restarts each once, even if the operator dies between its two writes.
- fail: {verb: patch, resource: configmaps, as: crash}
- patch: {object: KeyStore/sample, merge: {spec: {settings: {MAX_MEMORY: 128mb}}}}
- expect: {ready: 4, disrupted: 4}
- expect: {of: KeyStore/sample, fields: {.status.readyReplicas: 4}}
