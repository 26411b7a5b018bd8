# Pods with one owner look alike, so a placement worked out for one is reused for the rest. But each
# has its own claim, and the claims are in different zones. The reports are of the scheduler; here
# the operator makes the same mistake when it pins a pod to its volume's zone.
#
#   https://github.com/kubernetes/kubernetes/issues/56265
#   https://github.com/kubernetes/kubernetes/issues/56577
#
# The flaw reproduces the mechanism: the zone is cached per GroupSet.
version: 1
steps:
- release: v3
# Each group's data is already there, in a zone of its own.
- apply:
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: {name: zone-a}
    provisioner: example.com/disk
    volumeBindingMode: Immediate
    allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [zone-a]}]}]
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: {name: zone-b}
    provisioner: example.com/disk
    volumeBindingMode: Immediate
    allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [zone-b]}]}]
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: demo-0-worker-0-data}
    spec: {storageClassName: zone-a, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: demo-1-worker-0-data}
    spec: {storageClassName: zone-b, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 2
      roles:
      - name: worker
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
        claims:
        - name: data
          spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
- expect: {of: Pod/demo-0-worker-0, ready: 1, fields: {.spec.nodeName: node-a}}
- expect: {of: Pod/demo-1-worker-0, ready: 1, fields: {.spec.nodeName: node-b}}
