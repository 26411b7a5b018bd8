namespace: keystore-system
namePrefix: keystore-
resources:
- ../crd
- ../rbac
- ../manager
- ../webhook
