apiVersion: reference.rollcheck.dev/v1alpha1
kind: GroupSet
metadata: {name: demo}
spec:
  replicas: 3
  roles:
  - name: leader
    template: {spec: {containers: [{name: app, image: "app:1", resources: {limits: {memory: 1Gi}}}]}}
    claims:
    - name: data
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - name: worker
    template: {spec: {containers: [{name: app, image: "app:1"}]}}
