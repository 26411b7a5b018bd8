# Release v2: as v3, but its CRD has no spec.roles[].start.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../v3
patches:
  - target:
      kind: CustomResourceDefinition
    patch: |
      - op: remove
        path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/roles/items/properties/start
