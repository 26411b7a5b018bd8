# As zones.yaml, at the oldest version that rollcheck models.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
nodes:
- role: control-plane
  labels: {topology.kubernetes.io/zone: zone-a}
  kubeadmConfigPatches:
  - |
    kind: InitConfiguration
    nodeRegistration: {name: node-a, taints: []}
  image: &image kindest/node:v1.29.14@sha256:8703bd94ee24e51b778d5556ae310c6c0fa67d761fae6379c8e0bb480e6fea29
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
