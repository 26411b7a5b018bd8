apiVersion: v1
kind: List
items:
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db}
  spec:
    replicas: 1
    serviceName: db
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}}
      spec:
        terminationGracePeriodSeconds: 1
        containers: [{name: main, image: "db:1", volumeMounts: [{name: data, mountPath: /data}]}]
    volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: agent}
  spec:
    selector: {matchLabels: {app: agent}}
    updateStrategy: {rollingUpdate: {maxUnavailable: 100%}}
    template:
      metadata: {labels: {app: agent}}
      spec:
        terminationGracePeriodSeconds: 1
        containers: [{name: main, image: "agent:1"}]
- apiVersion: batch/v1
  kind: Job
  metadata: {name: once}
  spec:
    template:
      spec:
        restartPolicy: Never
        containers: [{name: main, image: "once:1"}]
- {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {level: low}}
- {apiVersion: v1, kind: Secret, metadata: {name: settings}, stringData: {word: open}}
