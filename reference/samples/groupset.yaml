apiVersion: reference.rollcheck.dev/v1alpha1
kind: GroupSet
metadata:
  name: demo
spec:
  replicas: 3
  rollout:
    maxUnavailable: 1
  roles:
    - name: leader
      template:
        spec:
          containers:
            - name: app
              image: example.com/app:1
              resources:
                limits: {memory: 1Gi}
    - name: follower
      size: 2
      template:
        spec:
          containers:
            - name: app
              image: example.com/app:1
              volumeMounts:
                - {name: scratch, mountPath: /scratch}
          volumes:
            - {name: scratch, emptyDir: {}}
