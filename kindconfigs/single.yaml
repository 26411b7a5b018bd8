# One node, which is the quickest to make. It has kind's default image.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
nodes:
- role: control-plane
  labels: {topology.kubernetes.io/zone: zone-a}
  kubeadmConfigPatches:
  - |
    kind: InitConfiguration
    nodeRegistration: {name: node-a}
