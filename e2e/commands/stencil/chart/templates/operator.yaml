apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-operator
spec:
  selector:
    matchLabels: {app: stencil}
  template:
    metadata:
      labels: {app: stencil}
    spec:
      initContainers:
      - name: banner
        image: {{ .Values.image }}
        args: [copy, banner, /var/run/shared/banner]
        volumeMounts: [{name: shared, mountPath: /var/run/shared}]
      containers:
      - name: operator
        image: {{ .Values.image }}
        {{- if .Values.sidecar }}
        env:
        - name: SIDECAR
          value: {{ .Values.image }}
        {{- end }}
        volumeMounts: [{name: shared, mountPath: /shared}]
      volumes: [{name: shared, emptyDir: {}}]
