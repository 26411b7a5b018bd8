# Who the operator runs as, and where its webhooks are reached. Its Deployment
# is in ../../deploy.
apiVersion: v1
kind: Namespace
metadata:
  name: groupset-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: groupset-operator
  namespace: groupset-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: groupset-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: groupset-operator
subjects:
  - kind: ServiceAccount
    name: groupset-operator
    namespace: groupset-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: leader-election
  namespace: groupset-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: leader-election
  namespace: groupset-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: leader-election
subjects:
  - kind: ServiceAccount
    name: groupset-operator
    namespace: groupset-system
---
apiVersion: v1
kind: Service
metadata:
  name: groupset-operator
  namespace: groupset-system
spec:
  selector:
    app.kubernetes.io/name: groupset-operator
  ports:
    - port: 443
      targetPort: 9443
