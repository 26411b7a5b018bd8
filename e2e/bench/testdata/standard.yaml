# The standard scenario: three groups of three pods are installed, rolled,
# upgraded and rolled back.
version: 1
steps:
- release: v2
- apply:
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
- expect: {count: 9, ready: 9}
- patch:
    object: GroupSet/demo
    json: [{op: replace, path: /spec/roles/1/template/spec/containers/0/image, value: "example.com/app:2"}]
- expect: {ready: 9, disrupted: 9}
- release: v3
- release: v2
- expect: {ready: 9, disrupted: 0}
