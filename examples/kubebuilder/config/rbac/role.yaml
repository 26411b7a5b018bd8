---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: manager-role
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - create
  - get
  - list
  - patch
  - watch
- apiGroups:
  - apps
  resources:
  - statefulsets
  verbs:
  - create
  - get
  - list
  - patch
  - watch
- apiGroups:
  - data.example.com
  resources:
  - keystores
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - data.example.com
  resources:
  - keystores/status
  verbs:
  - update
