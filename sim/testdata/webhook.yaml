apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: apps}
webhooks:
- name: apps.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {name: operator, namespace: default, path: /validate}}
  rules: [{apiGroups: ["*"], apiVersions: ["*"], resources: [apps], operations: [CREATE, UPDATE]}]
