apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: caches}
webhooks:
- name: caches.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {name: operator, namespace: default, path: /validate}}
  rules: [{apiGroups: ["*"], apiVersions: ["*"], resources: [caches], operations: [UPDATE]}]
