# What the image that build-node-image.sh makes needs of any configuration.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
networking:
  disableDefaultCNI: true
kubeadmConfigPatches:
  - |
    kind: ClusterConfiguration
    imageRepository: localhost
    # kubeadm picks etcd's flags by this tag.
    etcd: {local: {imageTag: 3.4.0-debian}}
  - |
    kind: InitConfiguration
    # Replaces kind's list. Without "preflight" in it, kubeadm would pull images.
    skipPhases: [preflight, addon/coredns]
    patches: {directory: /kind/patches}
