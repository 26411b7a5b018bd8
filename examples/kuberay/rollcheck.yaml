# `rollcheck upgrade` in this folder builds both releases, and checks the way
# there and back. Each release brings its own config/default.
version: 1
releases:
- github.com/ray-project/kuberay/ray-operator@v1.4.0
- github.com/ray-project/kuberay/ray-operator@v1.5.1
samples: [sample.yaml]
