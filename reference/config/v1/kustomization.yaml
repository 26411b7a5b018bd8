# Release v1: as v2, but its CRD has no spec.revisionHistoryLimit.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../v2
patches:
  - target:
      kind: CustomResourceDefinition
    patch: |
      - op: remove
        path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/revisionHistoryLimit
