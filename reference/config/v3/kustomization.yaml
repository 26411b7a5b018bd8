# Release v3. controller-gen writes every file here but this one and operator.yaml.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - operator.yaml
  - reference.rollcheck.dev_groupsets.yaml
  - role.yaml
  - manifests.yaml
