# The obvious cure for a missed edit is to compare the whole pod with its template. But the API
# server gives every pod defaults and a token mount, so no pod ever matches.
#
#   https://github.com/ray-project/kuberay/issues/945
#
# The flaw reproduces the mechanism: a running pod is compared exactly with its template.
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
        template: {spec: {containers: [{name: app, image: "app:1"}]}}
# The pods differ from their template, and nobody has asked for anything.
- expect: {ready: 2, disrupted: 0, fields: {".spec.containers[0].imagePullPolicy": IfNotPresent}}
