# The simulator's nodes: node-a to node-c, in zone-a to zone-c. All three take pods. rollcheck
# gives them the simulator's default version.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
nodes:
- role: control-plane
  labels: {topology.kubernetes.io/zone: zone-a}
  kubeadmConfigPatches:
  - |
    kind: InitConfiguration
    nodeRegistration: {name: node-a, taints: []}
- role: worker
  labels: {topology.kubernetes.io/zone: zone-b}
  kubeadmConfigPatches:
  - |
    kind: JoinConfiguration
    nodeRegistration: {name: node-b}
- role: worker
  labels: {topology.kubernetes.io/zone: zone-c}
  kubeadmConfigPatches:
  - |
    kind: JoinConfiguration
    nodeRegistration: {name: node-c}
