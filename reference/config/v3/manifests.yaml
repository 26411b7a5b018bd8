---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: groupset-operator
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: groupset-operator
      namespace: groupset-system
      path: /mutate-reference-rollcheck-dev-v1alpha1-groupset
  failurePolicy: Fail
  name: default.reference.rollcheck.dev
  rules:
  - apiGroups:
    - reference.rollcheck.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - groupsets
  sideEffects: None
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: groupset-operator
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: groupset-operator
      namespace: groupset-system
      path: /validate-reference-rollcheck-dev-v1alpha1-groupset
  failurePolicy: Fail
  name: validate.reference.rollcheck.dev
  rules:
  - apiGroups:
    - reference.rollcheck.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - groupsets
  sideEffects: None
