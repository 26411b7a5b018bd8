# The user moves one of a pod's two claims to another zone. No operator could place that pod.
version: 1
steps:
- release: v2
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      roles:
      - name: leader
        claims:
        - {name: beta, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
        - {name: gamma, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
        template: {spec: {containers: [{name: app, image: 'example.com/app:1'}]}}
- delete: GroupSet/demo
- delete: PersistentVolumeClaim/demo-0-leader-0-beta
- apply:
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: {name: zone-c}
    allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [zone-c]}]}]
    provisioner: example.com/disk
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: demo-0-leader-0-beta}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: zone-c}
  - apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      roles:
      - name: leader
        claims:
        - {name: beta, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
        - {name: gamma, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
        template: {spec: {containers: [{name: app, image: 'example.com/app:1'}]}}
