# To keep a minimum of workers, put a finalizer on each and release it only above the minimum. The
# pod stops regardless, and now it can never be replaced. What holds off an eviction is a disruption
# budget.
#
#   https://github.com/ray-project/kuberay/issues/2041
#
# The flaw reproduces the mechanism: every pod has a finalizer, which stays while too few groups
# serve.
version: 1
steps:
- release: v3
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 2
      minAvailable: 2
      roles:
      - name: worker
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
- expect: {of: PodDisruptionBudget/demo, fields: {.spec.minAvailable: 2}}

# The budget refuses this.
- evict: demo-0-worker-0
- expect: {ready: 2, disrupted: 0}

# Nothing can refuse this, so the pod must be replaced.
- kill: demo-0-worker-0
- expect: {count: 2, ready: 2, disrupted: 1}
