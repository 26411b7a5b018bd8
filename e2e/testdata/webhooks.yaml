# A kind whose two versions a webhook converts between, and admission webhooks
# for objects labelled hook=NAME. The spec fills in $URL and $CA.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Gadget, plural: gadgets}
  conversion:
    strategy: Webhook
    webhook: {conversionReviewVersions: [v1], clientConfig: {url: $URL/convert, caBundle: $CA}}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {size: {type: integer}, old: {type: string, default: one}}}
  - name: v2
    served: true
    storage: false
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {count: {type: integer}, new: {type: string, default: two}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: hooks}
webhooks:
- &hook
  name: stamp.example.com
  clientConfig: {url: $URL/stamp, caBundle: $CA}
  objectSelector: {matchLabels: {hook: stamp}}
  sideEffects: None
  admissionReviewVersions: [v1]
  rules:
  - {apiGroups: ["", apps], apiVersions: [v1], resources: ["*/*"], operations: [CREATE, UPDATE]}
  - {apiGroups: [example.com], apiVersions: [v1], resources: ["*/*"], operations: [CREATE, UPDATE]}
- {<<: *hook, name: before.example.com, clientConfig: {url: $URL/stamp, caBundle: $CA}, objectSelector: {matchLabels: {hook: sidecar}}, reinvocationPolicy: IfNeeded}
- {<<: *hook, name: sidecar.example.com, clientConfig: {url: $URL/sidecar, caBundle: $CA}, objectSelector: {matchLabels: {hook: sidecar}}}
- {<<: *hook, name: bad-patch.example.com, clientConfig: {url: $URL/bad-patch, caBundle: $CA}, objectSelector: {matchLabels: {hook: bad-patch}}, failurePolicy: Ignore}
- {<<: *hook, name: broken.example.com, clientConfig: {url: $URL/broken, caBundle: $CA}, objectSelector: {matchLabels: {hook: broken}}}
- {<<: *hook, name: ignored.example.com, clientConfig: {url: $URL/broken, caBundle: $CA}, objectSelector: {matchLabels: {hook: ignored}}, failurePolicy: Ignore}
- {<<: *hook, name: exact.example.com, objectSelector: {matchLabels: {hook: exact}}, matchPolicy: Exact}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: hooks}
webhooks:
- &hook
  name: deny.example.com
  clientConfig: {url: $URL/deny, caBundle: $CA}
  objectSelector: {matchLabels: {hook: deny}}
  sideEffects: None
  admissionReviewVersions: [v1]
  rules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*/*"], operations: ["*"]}]
- <<: *hook
  name: keep.example.com
  objectSelector: {matchLabels: {hook: keep}}
  rules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [DELETE]}]
- <<: *hook
  name: conditional.example.com
  objectSelector: {matchLabels: {hook: conditional}}
  matchConditions: [{name: level, expression: "object.data.level == 'high' && request.operation == 'CREATE'"}]
- <<: *hook
  name: subresources.example.com
  objectSelector: {}
  matchConditions: [{name: guarded, expression: "has(request.name) && request.name == 'guarded'"}]
  rules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*/scale", pods/binding, pods/eviction], operations: ["*"]}]
