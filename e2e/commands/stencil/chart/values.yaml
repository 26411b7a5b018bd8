image: registry.invalid/stencil:latest
# A hook installs the CRD, from this file of the image.
crd: crd.yaml
# Whether pods are told the operator's image.
sidecar: false
