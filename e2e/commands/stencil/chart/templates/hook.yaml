{{- if .Values.crd }}
apiVersion: batch/v1
kind: Job
metadata:
  generateName: define-
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: define
        image: {{ .Values.image }}
        command: [stencil, define, {{ .Values.crd }}]
{{- end }}
