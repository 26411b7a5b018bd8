# The next cure is DeepDerivative, which skips what the template leaves unset. That hides the
# server's additions, and also whatever the user takes away.
#
#   https://github.com/ray-project/kuberay/issues/945
#
# The flaw reproduces the mechanism: a pod stays if it has everything that its template has.
version: 1
steps:
- release: v3
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec:
      replicas: 2
      roles:
      - name: worker
        template:
          spec:
            containers:
            - name: app
              image: "app:1"
              resources: {limits: {memory: 1Gi}}
              volumeMounts: [{name: logs, mountPath: /logs}]
            volumes: [{name: logs, emptyDir: {}}]
- expect: {count: 2, ready: 2}

# The last mount goes.
- patch: {object: GroupSet/demo, json: [{op: remove, path: /spec/roles/0/template/spec/containers/0/volumeMounts}]}
- expect: {disrupted: 2, ready: 2}

# So does the limit.
- patch: {object: GroupSet/demo, json: [{op: remove, path: /spec/roles/0/template/spec/containers/0/resources/limits}]}
- expect: {disrupted: 2, ready: 2, fields: {".spec.containers[0].resources.limits": null}}
