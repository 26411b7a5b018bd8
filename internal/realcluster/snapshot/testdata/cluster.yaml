# A snapshot of the Database must have every object but those whose name starts with "other".
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: databases.example.com, uid: crd}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Database, listKind: DatabaseList, plural: databases, singular: database}
  versions:
  - {name: v1beta1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
  - {name: v1, served: true, storage: false, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop, uid: shop}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: vault, uid: vault}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: other, uid: other}}
---
apiVersion: example.com/v1beta1
kind: Database
metadata: {name: orders, namespace: shop, uid: orders}
spec: {settingsFrom: tuning, licence: {namespace: vault, name: licence}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {name: db, namespace: shop, uid: db, ownerReferences: [{apiVersion: example.com/v1, kind: Database, name: orders, uid: orders}]}
spec:
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}}
---
apiVersion: v1
kind: Pod
metadata:
  {name: db-0, namespace: shop, uid: db-0, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: db}]}
spec:
  containers: [{name: db, image: db, envFrom: [{secretRef: {name: login}}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-0}}]
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-db-0, namespace: shop, uid: claim}, spec: {volumeName: disk}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk, uid: disk}
spec: {csi: {driver: disks, volumeHandle: disk, nodeStageSecretRef: {namespace: vault, name: other-storage}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: tuning, namespace: shop, uid: tuning}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: shop, uid: login}}
---
{apiVersion: v1, kind: Secret, metadata: {name: licence, namespace: vault, uid: licence}}
---
{apiVersion: v1, kind: Secret, metadata: {name: orders-root, namespace: shop, uid: root}}
---
{apiVersion: v1, kind: Service, metadata: {name: front, namespace: shop, uid: front, labels: {instance: orders}}, spec: {clusterIP: None}}
---
{apiVersion: v1, kind: Secret, metadata: {name: other-storage, namespace: vault, uid: storage}}
---
{apiVersion: v1, kind: Secret, metadata: {name: other-release, namespace: shop, uid: helm, labels: {owner: helm, name: orders}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: other-login, namespace: shop, uid: other-login}}
---
apiVersion: v1
kind: Pod
metadata: {name: other-app, namespace: shop, uid: other-app}
spec: {containers: [{name: app, image: app, envFrom: [{secretRef: {name: other-login}}]}]}
