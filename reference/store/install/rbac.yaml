apiVersion: v1
kind: ServiceAccount
metadata: {name: store, namespace: store-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: store}
rules:
- {apiGroups: [db.example.com], resources: [stores], verbs: [get, list, watch]}
- {apiGroups: [""], resources: [configmaps, secrets, services], verbs: [get, list, watch, create, update, delete]}
- {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [list, watch, update, delete]}
- {apiGroups: [""], resources: [pods], verbs: [list, watch, patch, delete]}
- {apiGroups: [""], resources: [pods/exec], verbs: [create]}
- {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [get, list, watch, create, update, patch, delete]}
- {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [get, create, update, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: store}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: store}
subjects: [{kind: ServiceAccount, name: store, namespace: store-system}]
