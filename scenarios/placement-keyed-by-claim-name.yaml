# A placement is cached under the claim's name. The claim is deleted and made again in another zone,
# and its pod is still sent to the old one. The report is of the scheduler; here the operator makes
# the same mistake when it pins a pod to its volume's zone.
#
#   https://github.com/kubernetes/kubernetes/issues/56577
#
# The flaw reproduces the mechanism: the zone is cached by the claim's name, not its UID, and
# nothing invalidates it.
version: 1
steps:
- release: v3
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
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 1
      roles:
      - name: worker
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
        claims:
        - name: data
          spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
- expect: {ready: 1, fields: {.spec.nodeName: node-a}}

# The data moves to zone-b.
- scale: {object: GroupSet/demo, replicas: 0}
- delete: PersistentVolumeClaim/demo-0-worker-0-data
- apply:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: demo-0-worker-0-data}
    spec: {storageClassName: zone-b, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
- scale: {object: GroupSet/demo, replicas: 1}
- expect: {ready: 1, fields: {.spec.nodeName: node-b}}
