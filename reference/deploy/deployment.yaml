# Runs the operator in a cluster that has one of ../config. It needs the image of the Dockerfile
# here, and the Secret groupset-webhook: a certificate for groupset-operator.groupset-system.svc,
# whose authority goes in the webhook configurations' caBundle.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: groupset-operator
  namespace: groupset-system
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: groupset-operator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: groupset-operator}
    spec:
      serviceAccountName: groupset-operator
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: localhost/groupset-operator:dev
          args:
            - --release=v3
            - --leader-elect
            - --health-probe-bind-address=:8081
            - --webhook-host=
            - --webhook-cert-dir=/certs
          readinessProbe:
            httpGet: {path: /readyz, port: 8081}
            periodSeconds: 2
          # Serves webhooks until every node has taken the pod out of the Service.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: certs, mountPath: /certs, readOnly: true}
      volumes:
        - name: certs
          secret: {secretName: groupset-webhook}
