---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: mutating-webhook-configuration
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /mutate-data-example-com-v1-keystore
  failurePolicy: Fail
  name: mkeystore-v1.kb.io
  rules:
  - apiGroups:
    - data.example.com
    apiVersions:
    - v1
    operations:
    - CREATE
    - UPDATE
    resources:
    - keystores
  sideEffects: None
