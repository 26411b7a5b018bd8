# As zones.yaml, at the newest version that rollcheck models.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
nodes:
- role: control-plane
  labels: {topology.kubernetes.io/zone: zone-a}
  kubeadmConfigPatches:
  - |
    kind: InitConfiguration
    nodeRegistration: {name: node-a, taints: []}
  image: &image kindest/node:v1.37.0@sha256:a1ed56cfb0e7b93589bdf97c8cd566405a265939e3620fc4f5de89adff580ae5
- role: worker
  labels: {topology.kubernetes.io/zone: zone-b}
  kubeadmConfigPatches:
  - |
    kind: JoinConfiguration
    nodeRegistration: {name: node-b}
  image: *image
- role: worker
  labels: {topology.kubernetes.io/zone: zone-c}
  kubeadmConfigPatches:
  - |
    kind: JoinConfiguration
    nodeRegistration: {name: node-c}
  image: *image
