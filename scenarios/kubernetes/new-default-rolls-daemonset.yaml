# A new API server defaults procMount in every container that has a securityContext. The stored
# template now reads differently from the revision made of it, and the DaemonSet rolls.
#
#   https://github.com/kubernetes/kubernetes/issues/78633
#
# The report is from 1.14. The versions modelled here also spare a pod whose pod-template-generation
# label is current, so it takes a DaemonSet that has once been rolled back: the pods that the bad
# image never reached keep their older label. The conformance suite shows the same on real control
# planes, where a change of encoding stands in for the new default.
version: 1
steps:
- apply:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: device-plugin}
    spec:
      selector: {matchLabels: {app: device-plugin}}
      template:
        metadata: {labels: {app: device-plugin}}
        spec:
          containers:
          - name: plugin
            image: "plugin:1"
            securityContext: {allowPrivilegeEscalation: false}
- patch: {object: DaemonSet/device-plugin, json: [{op: replace, path: /spec/template/spec/containers/0/image, value: "registry.invalid/plugin:2"}]}
- patch: {object: DaemonSet/device-plugin, json: [{op: replace, path: /spec/template/spec/containers/0/image, value: "plugin:1"}]}
- expect: {count: 3, ready: 3, disrupted: 2}

- inject:
    default:
      within: .securityContext
      container: {securityContext: {procMount: Default}}
- expect: {count: 3, ready: 3, disrupted: 2}
- expect: {finding: spurious-rollout}
