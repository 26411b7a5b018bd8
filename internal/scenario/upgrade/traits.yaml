# What a richer variant of a sample gains. Each struct that a pod spec leaves out
# is one whose new fields and defaults a hash cannot show.
#
# A trait goes wherever the CRD has a field of one of its names whose schema has
# the marker. Where there is no schema, it goes in pod specs or in containers.
- names: [volumes]
  marker: emptyDir
  in: pod
  value:
  - {name: rollcheck-scratch, emptyDir: {sizeLimit: 1Gi}}
  - {name: rollcheck-settings, configMap: {name: rollcheck-settings, optional: true}}
  - {name: rollcheck-keys, secret: {secretName: rollcheck-keys, optional: true}}
  - name: rollcheck-identity
    projected:
      sources:
      - downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}
      - serviceAccountToken: {path: token}
- names: [volumeMounts]
  marker: mountPath
  in: container
  value:
  - {name: rollcheck-scratch, mountPath: /rollcheck/scratch}
  - {name: rollcheck-settings, mountPath: /rollcheck/settings, readOnly: true}
- names: [securityContext, podSecurityContext]
  marker: fsGroup
  in: pod
  value: {fsGroup: 2000, seccompProfile: {type: RuntimeDefault}}
- names: [securityContext, containerSecurityContext]
  marker: capabilities
  in: container
  value: {runAsUser: 1000, capabilities: {drop: [NET_RAW]}}
- names: [tolerations]
  marker: effect
  in: pod
  value:
  - {key: rollcheck.dev/spare, operator: Exists, effect: NoSchedule}
- names: [affinity]
  marker: nodeAffinity
  in: pod
  value:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 1, preference: {matchExpressions: [{key: rollcheck.dev/spare, operator: DoesNotExist}]}}
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 1
        podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {rollcheck.dev/noisy: "yes"}}}
- names: [env]
  marker: valueFrom
  in: container
  value:
  - {name: ROLLCHECK_VARIANT, value: rich}
  - {name: ROLLCHECK_NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
  - {name: ROLLCHECK_MEMORY, valueFrom: {resourceFieldRef: {resource: limits.memory}}}
- names: [resources]
  marker: limits
  in: container
  value: {requests: {cpu: 500m, memory: 2Gi}, limits: {cpu: "1", memory: 2Gi}}
- names: [readinessProbe]
  marker: httpGet
  in: container
  value: {httpGet: {path: /ready, port: 8080}}
- names: [livenessProbe]
  marker: tcpSocket
  in: container
  value: {tcpSocket: {port: 8080}, periodSeconds: 30}
- names: [lifecycle]
  marker: preStop
  in: container
  value: {preStop: {exec: {command: ["true"]}}}
