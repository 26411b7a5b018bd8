apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  says: >-
    a={{ .Values.say.a }} b={{ required "b is needed" .Values.say.b }} {{ .Capabilities.KubeVersion.Version }}
    widgets={{ and (.Capabilities.APIVersions.Has "example.com/v1/Widget") (.Capabilities.APIVersions.Has "policy/v1") }}
    old={{ .Capabilities.APIVersions.Has "policy/v1beta1" }} upgrade={{ .Release.IsUpgrade }}
---
{{- $earlier := lookup "v1" "Secret" .Release.Namespace .Release.Name }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  password: "{{ if $earlier }}{{ b64dec $earlier.data.password }}{{ else }}{{ randAlpha 20 }}{{ end }}"
