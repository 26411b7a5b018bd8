# rollcheck state, version 1, Kubernetes 1.34.3
apiVersion: v1
items:
- apiVersion: leaderworkerset.x-k8s.io/v1
  kind: LeaderWorkerSet
  metadata:
    creationTimestamp: "2026-12-25T10:40:06Z"
    generation: 1
    managedFields:
    - apiVersion: leaderworkerset.x-k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:leaderWorkerTemplate:
            f:leaderTemplate:
              f:spec:
                f:containers:
                  k:{"name":"leader"}:
                    .: {}
                    f:image: {}
                    f:name: {}
            f:size: {}
            f:workerTemplate:
              f:spec:
                f:containers:
                  k:{"name":"worker"}:
                    .: {}
                    f:image: {}
                    f:name: {}
          f:replicas: {}
      manager: rollcheck
      operation: Apply
      time: "2026-12-25T10:40:06Z"
    - apiVersion: leaderworkerset.x-k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions: {}
          f:hpaPodSelector: {}
          f:readyReplicas: {}
          f:replicas: {}
          f:updatedReplicas: {}
      manager: lws
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    name: demo
    namespace: default
    resourceVersion: "106"
    uid: f7f4a00a-2188-4519-94e8-61f888381ada
  spec:
    leaderWorkerTemplate:
      leaderTemplate:
        metadata: {}
        spec:
          containers:
          - image: example.com/server:1
            name: leader
            resources: {}
      restartPolicy: RecreateGroupOnPodRestart
      size: 3
      workerTemplate:
        metadata: {}
        spec:
          containers:
          - image: example.com/server:1
            name: worker
            resources: {}
    networkConfig:
      subdomainPolicy: Shared
    replicas: 2
    rolloutStrategy:
      rollingUpdateConfiguration:
        maxSurge: 0
        maxUnavailable: 1
        partition: 0
      type: RollingUpdate
    startupPolicy: LeaderCreated
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T10:40:07Z"
      message: Replicas are progressing
      reason: GroupsProgressing
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-25T10:40:07Z"
      message: All replicas are ready
      reason: AllGroupsReady
      status: "True"
      type: Available
    hpaPodSelector: leaderworkerset.sigs.k8s.io/name=demo,leaderworkerset.sigs.k8s.io/worker-index=0
    readyReplicas: 2
    replicas: 2
    updatedReplicas: 2
- apiVersion: leaderworkerset.x-k8s.io/v1
  kind: LeaderWorkerSet
  metadata:
    creationTimestamp: "2026-12-25T10:40:06Z"
    generation: 1
    managedFields:
    - apiVersion: leaderworkerset.x-k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:leaderWorkerTemplate:
            .: {}
            f:leaderTemplate:
              .: {}
              f:spec:
                .: {}
                f:affinity:
                  .: {}
                  f:nodeAffinity:
                    .: {}
                    f:preferredDuringSchedulingIgnoredDuringExecution: {}
                  f:podAntiAffinity:
                    .: {}
                    f:preferredDuringSchedulingIgnoredDuringExecution: {}
                f:containers:
                  .: {}
                  k:{"name":"leader"}:
                    .: {}
                    f:env:
                      .: {}
                      k:{"name":"ROLLCHECK_MEMORY"}:
                        .: {}
                        f:name: {}
                        f:valueFrom:
                          .: {}
                          f:resourceFieldRef: {}
                      k:{"name":"ROLLCHECK_NODE"}:
                        .: {}
                        f:name: {}
                        f:valueFrom:
                          .: {}
                          f:fieldRef: {}
                      k:{"name":"ROLLCHECK_VARIANT"}:
                        .: {}
                        f:name: {}
                        f:value: {}
                    f:image: {}
                    f:lifecycle:
                      .: {}
                      f:preStop:
                        .: {}
                        f:exec:
                          .: {}
                          f:command: {}
                    f:livenessProbe:
                      .: {}
                      f:periodSeconds: {}
                      f:tcpSocket:
                        .: {}
                        f:port: {}
                    f:name: {}
                    f:readinessProbe:
                      .: {}
                      f:httpGet:
                        .: {}
                        f:path: {}
                        f:port: {}
                    f:resources:
                      .: {}
                      f:limits:
                        .: {}
                        f:cpu: {}
                        f:memory: {}
                      f:requests:
                        .: {}
                        f:cpu: {}
                        f:memory: {}
                    f:securityContext:
                      .: {}
                      f:capabilities:
                        .: {}
                        f:drop: {}
                      f:runAsUser: {}
                    f:volumeMounts:
                      .: {}
                      k:{"mountPath":"/rollcheck/scratch"}:
                        .: {}
                        f:mountPath: {}
                        f:name: {}
                      k:{"mountPath":"/rollcheck/settings"}:
                        .: {}
                        f:mountPath: {}
                        f:name: {}
                        f:readOnly: {}
                f:securityContext:
                  .: {}
                  f:fsGroup: {}
                  f:seccompProfile:
                    .: {}
                    f:type: {}
                f:tolerations: {}
                f:volumes:
                  .: {}
                  k:{"name":"rollcheck-identity"}:
                    .: {}
                    f:name: {}
                    f:projected:
                      .: {}
                      f:sources: {}
                  k:{"name":"rollcheck-keys"}:
                    .: {}
                    f:name: {}
                    f:secret:
                      .: {}
                      f:optional: {}
                      f:secretName: {}
                  k:{"name":"rollcheck-scratch"}:
                    .: {}
                    f:emptyDir:
                      .: {}
                      f:sizeLimit: {}
                    f:name: {}
                  k:{"name":"rollcheck-settings"}:
                    .: {}
                    f:configMap: {}
                    f:name: {}
            f:restartPolicy: {}
            f:size: {}
            f:workerTemplate:
              .: {}
              f:spec:
                .: {}
                f:affinity:
                  .: {}
                  f:nodeAffinity:
                    .: {}
                    f:preferredDuringSchedulingIgnoredDuringExecution: {}
                  f:podAntiAffinity:
                    .: {}
                    f:preferredDuringSchedulingIgnoredDuringExecution: {}
                f:containers:
                  .: {}
                  k:{"name":"worker"}:
                    .: {}
                    f:env:
                      .: {}
                      k:{"name":"ROLLCHECK_MEMORY"}:
                        .: {}
                        f:name: {}
                        f:valueFrom:
                          .: {}
                          f:resourceFieldRef: {}
                      k:{"name":"ROLLCHECK_NODE"}:
                        .: {}
                        f:name: {}
                        f:valueFrom:
                          .: {}
                          f:fieldRef: {}
                      k:{"name":"ROLLCHECK_VARIANT"}:
                        .: {}
                        f:name: {}
                        f:value: {}
                    f:image: {}
                    f:lifecycle:
                      .: {}
                      f:preStop:
                        .: {}
                        f:exec:
                          .: {}
                          f:command: {}
                    f:livenessProbe:
                      .: {}
                      f:periodSeconds: {}
                      f:tcpSocket:
                        .: {}
                        f:port: {}
                    f:name: {}
                    f:readinessProbe:
                      .: {}
                      f:httpGet:
                        .: {}
                        f:path: {}
                        f:port: {}
                    f:resources:
                      .: {}
                      f:limits:
                        .: {}
                        f:cpu: {}
                        f:memory: {}
                      f:requests:
                        .: {}
                        f:cpu: {}
                        f:memory: {}
                    f:securityContext:
                      .: {}
                      f:capabilities:
                        .: {}
                        f:drop: {}
                      f:runAsUser: {}
                    f:volumeMounts:
                      .: {}
                      k:{"mountPath":"/rollcheck/scratch"}:
                        .: {}
                        f:mountPath: {}
                        f:name: {}
                      k:{"mountPath":"/rollcheck/settings"}:
                        .: {}
                        f:mountPath: {}
                        f:name: {}
                        f:readOnly: {}
                f:securityContext:
                  .: {}
                  f:fsGroup: {}
                  f:seccompProfile:
                    .: {}
                    f:type: {}
                f:tolerations: {}
                f:volumes:
                  .: {}
                  k:{"name":"rollcheck-identity"}:
                    .: {}
                    f:name: {}
                    f:projected:
                      .: {}
                      f:sources: {}
                  k:{"name":"rollcheck-keys"}:
                    .: {}
                    f:name: {}
                    f:secret:
                      .: {}
                      f:optional: {}
                      f:secretName: {}
                  k:{"name":"rollcheck-scratch"}:
                    .: {}
                    f:emptyDir:
                      .: {}
                      f:sizeLimit: {}
                    f:name: {}
                  k:{"name":"rollcheck-settings"}:
                    .: {}
                    f:configMap: {}
                    f:name: {}
          f:replicas: {}
          f:startupPolicy: {}
      manager: rollcheck
      operation: Update
      time: "2026-12-25T10:40:06Z"
    - apiVersion: leaderworkerset.x-k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions: {}
          f:hpaPodSelector: {}
          f:readyReplicas: {}
          f:replicas: {}
          f:updatedReplicas: {}
      manager: lws
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    name: demo-rich
    namespace: default
    resourceVersion: "153"
    uid: cfa7c812-7bb6-418b-99a2-322c9048f559
  spec:
    leaderWorkerTemplate:
      leaderTemplate:
        metadata: {}
        spec:
          affinity:
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - preference:
                  matchExpressions:
                  - key: rollcheck.dev/spare
                    operator: DoesNotExist
                weight: 1
            podAntiAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - podAffinityTerm:
                  labelSelector:
                    matchLabels:
                      rollcheck.dev/noisy: "yes"
                  topologyKey: kubernetes.io/hostname
                weight: 1
          containers:
          - env:
            - name: ROLLCHECK_VARIANT
              value: rich
            - name: ROLLCHECK_NODE
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: ROLLCHECK_MEMORY
              valueFrom:
                resourceFieldRef:
                  divisor: "0"
                  resource: limits.memory
            image: example.com/server:1
            lifecycle:
              preStop:
                exec:
                  command:
                  - "true"
            livenessProbe:
              periodSeconds: 30
              tcpSocket:
                port: 8080
            name: leader
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
            resources:
              limits:
                cpu: "1"
                memory: 2Gi
              requests:
                cpu: 500m
                memory: 2Gi
            securityContext:
              capabilities:
                drop:
                - NET_RAW
              runAsUser: 1000
            volumeMounts:
            - mountPath: /rollcheck/scratch
              name: rollcheck-scratch
            - mountPath: /rollcheck/settings
              name: rollcheck-settings
              readOnly: true
          securityContext:
            fsGroup: 2000
            seccompProfile:
              type: RuntimeDefault
          tolerations:
          - effect: NoSchedule
            key: rollcheck.dev/spare
            operator: Exists
          volumes:
          - emptyDir:
              sizeLimit: 1Gi
            name: rollcheck-scratch
          - configMap:
              name: rollcheck-settings
              optional: true
            name: rollcheck-settings
          - name: rollcheck-keys
            secret:
              optional: true
              secretName: rollcheck-keys
          - name: rollcheck-identity
            projected:
              sources:
              - downwardAPI:
                  items:
                  - fieldRef:
                      fieldPath: metadata.name
                    path: name
              - serviceAccountToken:
                  path: token
      restartPolicy: RecreateGroupOnPodRestart
      size: 3
      workerTemplate:
        metadata: {}
        spec:
          affinity:
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - preference:
                  matchExpressions:
                  - key: rollcheck.dev/spare
                    operator: DoesNotExist
                weight: 1
            podAntiAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - podAffinityTerm:
                  labelSelector:
                    matchLabels:
                      rollcheck.dev/noisy: "yes"
                  topologyKey: kubernetes.io/hostname
                weight: 1
          containers:
          - env:
            - name: ROLLCHECK_VARIANT
              value: rich
            - name: ROLLCHECK_NODE
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: ROLLCHECK_MEMORY
              valueFrom:
                resourceFieldRef:
                  divisor: "0"
                  resource: limits.memory
            image: example.com/server:1
            lifecycle:
              preStop:
                exec:
                  command:
                  - "true"
            livenessProbe:
              periodSeconds: 30
              tcpSocket:
                port: 8080
            name: worker
            readinessProbe:
              httpGet:
                path: /ready
                port: 8080
            resources:
              limits:
                cpu: "1"
                memory: 2Gi
              requests:
                cpu: 500m
                memory: 2Gi
            securityContext:
              capabilities:
                drop:
                - NET_RAW
              runAsUser: 1000
            volumeMounts:
            - mountPath: /rollcheck/scratch
              name: rollcheck-scratch
            - mountPath: /rollcheck/settings
              name: rollcheck-settings
              readOnly: true
          securityContext:
            fsGroup: 2000
            seccompProfile:
              type: RuntimeDefault
          tolerations:
          - effect: NoSchedule
            key: rollcheck.dev/spare
            operator: Exists
          volumes:
          - emptyDir:
              sizeLimit: 1Gi
            name: rollcheck-scratch
          - configMap:
              name: rollcheck-settings
              optional: true
            name: rollcheck-settings
          - name: rollcheck-keys
            secret:
              optional: true
              secretName: rollcheck-keys
          - name: rollcheck-identity
            projected:
              sources:
              - downwardAPI:
                  items:
                  - fieldRef:
                      fieldPath: metadata.name
                    path: name
              - serviceAccountToken:
                  path: token
    networkConfig:
      subdomainPolicy: Shared
    replicas: 2
    rolloutStrategy:
      rollingUpdateConfiguration:
        maxSurge: 0
        maxUnavailable: 1
        partition: 0
      type: RollingUpdate
    startupPolicy: LeaderCreated
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T10:40:07Z"
      message: Replicas are progressing
      reason: GroupsProgressing
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-25T10:40:07Z"
      message: All replicas are ready
      reason: AllGroupsReady
      status: "True"
      type: Available
    hpaPodSelector: leaderworkerset.sigs.k8s.io/name=demo-rich,leaderworkerset.sigs.k8s.io/worker-index=0
    readyReplicas: 2
    replicas: 2
    updatedReplicas: 2
- apiVersion: apps/v1
  data:
    spec:
      leaderWorkerTemplate:
        $patch: replace
        leaderTemplate:
          metadata:
            creationTimestamp: null
          spec:
            containers:
            - image: example.com/server:1
              name: leader
              resources: {}
        restartPolicy: RecreateGroupOnPodRestart
        size: 3
        workerTemplate:
          metadata:
            creationTimestamp: null
          spec:
            containers:
            - image: example.com/server:1
              name: worker
              resources: {}
      networkConfig:
        $patch: replace
        subdomainPolicy: Shared
  kind: ControllerRevision
  metadata:
    creationTimestamp: "2026-12-25T10:40:06Z"
    labels:
      leaderworkerset.sigs.k8s.io/name: demo
      leaderworkerset.sigs.k8s.io/template-revision-hash: 8446687c4b
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data: {}
        f:metadata:
          f:labels:
            .: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"f7f4a00a-2188-4519-94e8-61f888381ada"}: {}
        f:revision: {}
      manager: lws
      operation: Update
      time: "2026-12-25T10:40:06Z"
    name: demo-8446687c4b-1
    namespace: default
    ownerReferences:
    - apiVersion: leaderworkerset.x-k8s.io/v1
      blockOwnerDeletion: true
      controller: true
      kind: LeaderWorkerSet
      name: demo
      uid: f7f4a00a-2188-4519-94e8-61f888381ada
    resourceVersion: "44"
    uid: 2f7dac3e-890b-4bf5-b129-e42930e45cbe
  revision: 1
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    annotations:
      leaderworkerset.sigs.k8s.io/replicas: "2"
    creationTimestamp: "2026-12-25T10:40:06Z"
    generation: 1
    labels:
      leaderworkerset.sigs.k8s.io/name: demo
      leaderworkerset.sigs.k8s.io/template-revision-hash: 8446687c4b
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:leaderworkerset.sigs.k8s.io/replicas: {}
          f:labels:
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
          f:ownerReferences:
            k:{"uid":"f7f4a00a-2188-4519-94e8-61f888381ada"}: {}
        f:spec:
          f:podManagementPolicy: {}
          f:replicas: {}
          f:selector: {}
          f:serviceName: {}
          f:template:
            f:metadata:
              f:annotations:
                f:leaderworkerset.sigs.k8s.io/size: {}
              f:labels:
                f:leaderworkerset.sigs.k8s.io/name: {}
                f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
                f:leaderworkerset.sigs.k8s.io/worker-index: {}
            f:spec:
              f:containers:
                k:{"name":"leader"}:
                  .: {}
                  f:image: {}
                  f:name: {}
                  f:resources: {}
          f:updateStrategy:
            f:rollingUpdate:
              f:maxUnavailable: {}
              f:partition: {}
            f:type: {}
      manager: lws
      operation: Apply
      time: "2026-12-25T10:40:06Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:availableReplicas: {}
          f:collisionCount: {}
          f:currentReplicas: {}
          f:currentRevision: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
          f:updateRevision: {}
          f:updatedReplicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    name: demo
    namespace: default
    ownerReferences:
    - apiVersion: leaderworkerset.x-k8s.io/v1
      blockOwnerDeletion: true
      controller: true
      kind: LeaderWorkerSet
      name: demo
      uid: f7f4a00a-2188-4519-94e8-61f888381ada
    resourceVersion: "74"
    uid: f017d63f-9883-4fec-8ad0-343a96aadf94
  spec:
    persistentVolumeClaimRetentionPolicy:
      whenDeleted: Retain
      whenScaled: Retain
    podManagementPolicy: Parallel
    replicas: 2
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        leaderworkerset.sigs.k8s.io/name: demo
        leaderworkerset.sigs.k8s.io/worker-index: "0"
    serviceName: demo
    template:
      metadata:
        annotations:
          leaderworkerset.sigs.k8s.io/size: "3"
        labels:
          leaderworkerset.sigs.k8s.io/name: demo
          leaderworkerset.sigs.k8s.io/template-revision-hash: 8446687c4b
          leaderworkerset.sigs.k8s.io/worker-index: "0"
      spec:
        containers:
        - image: example.com/server:1
          imagePullPolicy: IfNotPresent
          name: leader
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
    updateStrategy:
      rollingUpdate:
        partition: 0
      type: RollingUpdate
  status:
    availableReplicas: 2
    collisionCount: 0
    currentReplicas: 2
    currentRevision: demo-6456db45f7
    observedGeneration: 1
    readyReplicas: 2
    replicas: 2
    updateRevision: demo-6456db45f7
    updatedReplicas: 2
- apiVersion: apps/v1
  data:
    spec:
      template:
        $patch: replace
        metadata:
          annotations:
            leaderworkerset.sigs.k8s.io/size: "3"
          labels:
            leaderworkerset.sigs.k8s.io/name: demo
            leaderworkerset.sigs.k8s.io/template-revision-hash: 8446687c4b
            leaderworkerset.sigs.k8s.io/worker-index: "0"
        spec:
          containers:
          - image: example.com/server:1
            imagePullPolicy: IfNotPresent
            name: leader
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
  kind: ControllerRevision
  metadata:
    annotations:
      leaderworkerset.sigs.k8s.io/replicas: "2"
    creationTimestamp: "2026-12-25T10:40:06Z"
    labels:
      controller.kubernetes.io/hash: 6456db45f7
      leaderworkerset.sigs.k8s.io/name: demo
      leaderworkerset.sigs.k8s.io/template-revision-hash: 8446687c4b
      leaderworkerset.sigs.k8s.io/worker-index: "0"
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data: {}
        f:metadata:
          f:annotations:
            .: {}
            f:leaderworkerset.sigs.k8s.io/replicas: {}
          f:labels:
            .: {}
            f:controller.kubernetes.io/hash: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
            f:leaderworkerset.sigs.k8s.io/worker-index: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"f017d63f-9883-4fec-8ad0-343a96aadf94"}: {}
        f:revision: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:40:06Z"
    name: demo-6456db45f7
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: demo
      uid: f017d63f-9883-4fec-8ad0-343a96aadf94
    resourceVersion: "47"
    uid: e8133511-0383-4f30-91d5-65376b08a1da
  revision: 1
- apiVersion: v1
  kind: Service
  metadata:
    creationTimestamp: "2026-12-25T10:40:06Z"
    labels:
      leaderworkerset.sigs.k8s.io/name: demo
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"f7f4a00a-2188-4519-94e8-61f888381ada"}: {}
        f:spec:
          f:clusterIP: {}
          f:internalTrafficPolicy: {}
          f:publishNotReadyAddresses: {}
          f:selector: {}
          f:sessionAffinity: {}
          f:type: {}
      manager: lws
      operation: Update
      time: "2026-12-25T10:40:06Z"
    name: demo
    namespace: default
    ownerReferences:
    - apiVersion: leaderworkerset.x-k8s.io/v1
      blockOwnerDeletion: true
      controller: true
      kind: LeaderWorkerSet
      name: demo
      uid: f7f4a00a-2188-4519-94e8-61f888381ada
    resourceVersion: "48"
    uid: 0cb67424-2e89-432b-9794-8f32b363beb2
  spec:
    clusterIP: None
    clusterIPs:
    - None
    internalTrafficPolicy: Cluster
    ipFamilies:
    - IPv4
    ipFamilyPolicy: SingleStack
    publishNotReadyAddresses: true
    selector:
      leaderworkerset.sigs.k8s.io/name: demo
    sessionAffinity: None
    type: ClusterIP
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      leaderworkerset.sigs.k8s.io/size: "3"
    creationTimestamp: "2026-12-25T10:40:07Z"
    generateName: demo-
    generation: 1
    labels:
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: demo-6456db45f7
      leaderworkerset.sigs.k8s.io/group-index: "0"
      leaderworkerset.sigs.k8s.io/group-key: b9a8a5b224a2524489ebaec06e03819894eb9e92
      leaderworkerset.sigs.k8s.io/name: demo
      leaderworkerset.sigs.k8s.io/template-revision-hash: 8446687c4b
      leaderworkerset.sigs.k8s.io/worker-index: "0"
      statefulset.kubernetes.io/pod-name: demo-0
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:leaderworkerset.sigs.k8s.io/size: {}
          f:generateName: {}
          f:labels:
            .: {}
            f:apps.kubernetes.io/pod-index: {}
            f:controller-revision-hash: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
            f:leaderworkerset.sigs.k8s.io/worker-index: {}
            f:statefulset.kubernetes.io/pod-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"f017d63f-9883-4fec-8ad0-343a96aadf94"}: {}
        f:spec:
          f:containers:
            k:{"name":"leader"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:hostname: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:subdomain: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:40:06Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"Initialized"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodReadyToStartContainers"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodScheduled"}:
              f:observedGeneration: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:hostIP: {}
          f:hostIPs: {}
          f:observedGeneration: {}
          f:phase: {}
          f:podIP: {}
          f:podIPs:
            .: {}
            k:{"ip":"198.18.0.1"}:
              .: {}
              f:ip: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    name: demo-0
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: demo
      uid: f017d63f-9883-4fec-8ad0-343a96aadf94
    resourceVersion: "62"
    uid: 8fc3bdad-9447-47dd-8e5e-479bda4edab7
  spec:
    containers:
    - env:
      - name: LWS_LEADER_ADDRESS
        value: demo-0.demo.default
      - name: LWS_GROUP_SIZE
        value: "3"
      - name: LWS_WORKER_INDEX
        value: "0"
      image: example.com/server:1
      imagePullPolicy: IfNotPresent
      name: leader
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-c25qh
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: demo-0
    nodeName: node-a
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    subdomain: demo
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-c25qh
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    containerStatuses:
    - containerID: containerd://90edef6b0008d717f909c40bf870d378ebd4e776f6670acff75376e5d5366c83
      image: example.com/server:1
      imageID: sha256:0eef68a0b9e16023b514b3eafc94017d9958e711e06d429cb92c151c2fcbb746
      lastState: {}
      name: leader
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T10:40:07Z"
    hostIP: 192.0.2.1
    hostIPs:
    - ip: 192.0.2.1
    observedGeneration: 1
    phase: Running
    podIP: 198.18.0.1
    podIPs:
    - ip: 198.18.0.1
    qosClass: BestEffort
    startTime: "2026-12-25T10:40:07Z"
- apiVersion: apps/v1
  data:
    spec:
      leaderWorkerTemplate:
        $patch: replace
        leaderTemplate:
          metadata:
            creationTimestamp: null
          spec:
            affinity:
              nodeAffinity:
                preferredDuringSchedulingIgnoredDuringExecution:
                - preference:
                    matchExpressions:
                    - key: rollcheck.dev/spare
                      operator: DoesNotExist
                  weight: 1
              podAntiAffinity:
                preferredDuringSchedulingIgnoredDuringExecution:
                - podAffinityTerm:
                    labelSelector:
                      matchLabels:
                        rollcheck.dev/noisy: "yes"
                    topologyKey: kubernetes.io/hostname
                  weight: 1
            containers:
            - env:
              - name: ROLLCHECK_VARIANT
                value: rich
              - name: ROLLCHECK_NODE
                valueFrom:
                  fieldRef:
                    fieldPath: spec.nodeName
              - name: ROLLCHECK_MEMORY
                valueFrom:
                  resourceFieldRef:
                    divisor: "0"
                    resource: limits.memory
              image: example.com/server:1
              lifecycle:
                preStop:
                  exec:
                    command:
                    - "true"
              livenessProbe:
                periodSeconds: 30
                tcpSocket:
                  port: 8080
              name: leader
              readinessProbe:
                httpGet:
                  path: /ready
                  port: 8080
              resources:
                limits:
                  cpu: "1"
                  memory: 2Gi
                requests:
                  cpu: 500m
                  memory: 2Gi
              securityContext:
                capabilities:
                  drop:
                  - NET_RAW
                runAsUser: 1000
              volumeMounts:
              - mountPath: /rollcheck/scratch
                name: rollcheck-scratch
              - mountPath: /rollcheck/settings
                name: rollcheck-settings
                readOnly: true
            securityContext:
              fsGroup: 2000
              seccompProfile:
                type: RuntimeDefault
            tolerations:
            - effect: NoSchedule
              key: rollcheck.dev/spare
              operator: Exists
            volumes:
            - emptyDir:
                sizeLimit: 1Gi
              name: rollcheck-scratch
            - configMap:
                name: rollcheck-settings
                optional: true
              name: rollcheck-settings
            - name: rollcheck-keys
              secret:
                optional: true
                secretName: rollcheck-keys
            - name: rollcheck-identity
              projected:
                sources:
                - downwardAPI:
                    items:
                    - fieldRef:
                        fieldPath: metadata.name
                      path: name
                - serviceAccountToken:
                    path: token
        restartPolicy: RecreateGroupOnPodRestart
        size: 3
        workerTemplate:
          metadata:
            creationTimestamp: null
          spec:
            affinity:
              nodeAffinity:
                preferredDuringSchedulingIgnoredDuringExecution:
                - preference:
                    matchExpressions:
                    - key: rollcheck.dev/spare
                      operator: DoesNotExist
                  weight: 1
              podAntiAffinity:
                preferredDuringSchedulingIgnoredDuringExecution:
                - podAffinityTerm:
                    labelSelector:
                      matchLabels:
                        rollcheck.dev/noisy: "yes"
                    topologyKey: kubernetes.io/hostname
                  weight: 1
            containers:
            - env:
              - name: ROLLCHECK_VARIANT
                value: rich
              - name: ROLLCHECK_NODE
                valueFrom:
                  fieldRef:
                    fieldPath: spec.nodeName
              - name: ROLLCHECK_MEMORY
                valueFrom:
                  resourceFieldRef:
                    divisor: "0"
                    resource: limits.memory
              image: example.com/server:1
              lifecycle:
                preStop:
                  exec:
                    command:
                    - "true"
              livenessProbe:
                periodSeconds: 30
                tcpSocket:
                  port: 8080
              name: worker
              readinessProbe:
                httpGet:
                  path: /ready
                  port: 8080
              resources:
                limits:
                  cpu: "1"
                  memory: 2Gi
                requests:
                  cpu: 500m
                  memory: 2Gi
              securityContext:
                capabilities:
                  drop:
                  - NET_RAW
                runAsUser: 1000
              volumeMounts:
              - mountPath: /rollcheck/scratch
                name: rollcheck-scratch
              - mountPath: /rollcheck/settings
                name: rollcheck-settings
                readOnly: true
            securityContext:
              fsGroup: 2000
              seccompProfile:
                type: RuntimeDefault
            tolerations:
            - effect: NoSchedule
              key: rollcheck.dev/spare
              operator: Exists
            volumes:
            - emptyDir:
                sizeLimit: 1Gi
              name: rollcheck-scratch
            - configMap:
                name: rollcheck-settings
                optional: true
              name: rollcheck-settings
            - name: rollcheck-keys
              secret:
                optional: true
                secretName: rollcheck-keys
            - name: rollcheck-identity
              projected:
                sources:
                - downwardAPI:
                    items:
                    - fieldRef:
                        fieldPath: metadata.name
                      path: name
                - serviceAccountToken:
                    path: token
      networkConfig:
        $patch: replace
        subdomainPolicy: Shared
  kind: ControllerRevision
  metadata:
    creationTimestamp: "2026-12-25T10:40:07Z"
    labels:
      leaderworkerset.sigs.k8s.io/name: demo-rich
      leaderworkerset.sigs.k8s.io/template-revision-hash: 65d89df7fb
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data: {}
        f:metadata:
          f:labels:
            .: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"cfa7c812-7bb6-418b-99a2-322c9048f559"}: {}
        f:revision: {}
      manager: lws
      operation: Update
      time: "2026-12-25T10:40:07Z"
    name: demo-rich-65d89df7fb-1
    namespace: default
    ownerReferences:
    - apiVersion: leaderworkerset.x-k8s.io/v1
      blockOwnerDeletion: true
      controller: true
      kind: LeaderWorkerSet
      name: demo-rich
      uid: cfa7c812-7bb6-418b-99a2-322c9048f559
    resourceVersion: "55"
    uid: f8acc7d7-1d9d-40bd-8d10-5db2ef47b644
  revision: 1
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      leaderworkerset.sigs.k8s.io/size: "3"
    creationTimestamp: "2026-12-25T10:40:07Z"
    generateName: demo-
    generation: 1
    labels:
      apps.kubernetes.io/pod-index: "1"
      controller-revision-hash: demo-6456db45f7
      leaderworkerset.sigs.k8s.io/group-index: "1"
      leaderworkerset.sigs.k8s.io/group-key: 128800f3563b24f851e3c91331f823fce80f544a
      leaderworkerset.sigs.k8s.io/name: demo
      leaderworkerset.sigs.k8s.io/template-revision-hash: 8446687c4b
      leaderworkerset.sigs.k8s.io/worker-index: "0"
      statefulset.kubernetes.io/pod-name: demo-1
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:leaderworkerset.sigs.k8s.io/size: {}
          f:generateName: {}
          f:labels:
            .: {}
            f:apps.kubernetes.io/pod-index: {}
            f:controller-revision-hash: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
            f:leaderworkerset.sigs.k8s.io/worker-index: {}
            f:statefulset.kubernetes.io/pod-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"f017d63f-9883-4fec-8ad0-343a96aadf94"}: {}
        f:spec:
          f:containers:
            k:{"name":"leader"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:hostname: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:subdomain: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:40:07Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"Initialized"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodReadyToStartContainers"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodScheduled"}:
              f:observedGeneration: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:hostIP: {}
          f:hostIPs: {}
          f:observedGeneration: {}
          f:phase: {}
          f:podIP: {}
          f:podIPs:
            .: {}
            k:{"ip":"198.18.0.2"}:
              .: {}
              f:ip: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    name: demo-1
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: demo
      uid: f017d63f-9883-4fec-8ad0-343a96aadf94
    resourceVersion: "65"
    uid: e4ad6130-82c2-42ad-9871-5023c64fefb9
  spec:
    containers:
    - env:
      - name: LWS_LEADER_ADDRESS
        value: demo-1.demo.default
      - name: LWS_GROUP_SIZE
        value: "3"
      - name: LWS_WORKER_INDEX
        value: "0"
      image: example.com/server:1
      imagePullPolicy: IfNotPresent
      name: leader
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-85js2
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: demo-1
    nodeName: node-b
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    subdomain: demo
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-85js2
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    containerStatuses:
    - containerID: containerd://048143db649330ac4bc752e0ede5d02ee941c4435c0e5af9605d9b0f443eb704
      image: example.com/server:1
      imageID: sha256:0eef68a0b9e16023b514b3eafc94017d9958e711e06d429cb92c151c2fcbb746
      lastState: {}
      name: leader
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T10:40:07Z"
    hostIP: 192.0.2.2
    hostIPs:
    - ip: 192.0.2.2
    observedGeneration: 1
    phase: Running
    podIP: 198.18.0.2
    podIPs:
    - ip: 198.18.0.2
    qosClass: BestEffort
    startTime: "2026-12-25T10:40:07Z"
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-25T10:40:07Z"
    generation: 1
    labels:
      leaderworkerset.sigs.k8s.io/group-index: "0"
      leaderworkerset.sigs.k8s.io/group-key: b9a8a5b224a2524489ebaec06e03819894eb9e92
      leaderworkerset.sigs.k8s.io/name: demo
      leaderworkerset.sigs.k8s.io/template-revision-hash: 8446687c4b
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:availableReplicas: {}
          f:collisionCount: {}
          f:currentReplicas: {}
          f:currentRevision: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
          f:updateRevision: {}
          f:updatedReplicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:leaderworkerset.sigs.k8s.io/group-index: {}
            f:leaderworkerset.sigs.k8s.io/group-key: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"8fc3bdad-9447-47dd-8e5e-479bda4edab7"}: {}
        f:spec:
          f:ordinals:
            .: {}
            f:start: {}
          f:persistentVolumeClaimRetentionPolicy:
            .: {}
            f:whenDeleted: {}
            f:whenScaled: {}
          f:podManagementPolicy: {}
          f:replicas: {}
          f:revisionHistoryLimit: {}
          f:selector: {}
          f:serviceName: {}
          f:template:
            f:metadata:
              f:annotations:
                .: {}
                f:leaderworkerset.sigs.k8s.io/leader-name: {}
                f:leaderworkerset.sigs.k8s.io/size: {}
              f:labels:
                .: {}
                f:leaderworkerset.sigs.k8s.io/group-index: {}
                f:leaderworkerset.sigs.k8s.io/group-key: {}
                f:leaderworkerset.sigs.k8s.io/name: {}
                f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
            f:spec:
              f:containers:
                k:{"name":"worker"}:
                  .: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
          f:updateStrategy:
            f:rollingUpdate:
              .: {}
              f:partition: {}
            f:type: {}
      manager: lws
      operation: Update
      time: "2026-12-25T10:40:07Z"
    name: demo-0
    namespace: default
    ownerReferences:
    - apiVersion: v1
      blockOwnerDeletion: true
      controller: true
      kind: Pod
      name: demo-0
      uid: 8fc3bdad-9447-47dd-8e5e-479bda4edab7
    resourceVersion: "88"
    uid: d3122c6b-f155-4133-8f63-fa7bb816e6b4
  spec:
    ordinals:
      start: 1
    persistentVolumeClaimRetentionPolicy:
      whenDeleted: Retain
      whenScaled: Retain
    podManagementPolicy: Parallel
    replicas: 2
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        leaderworkerset.sigs.k8s.io/group-index: "0"
        leaderworkerset.sigs.k8s.io/group-key: b9a8a5b224a2524489ebaec06e03819894eb9e92
        leaderworkerset.sigs.k8s.io/name: demo
    serviceName: demo
    template:
      metadata:
        annotations:
          leaderworkerset.sigs.k8s.io/leader-name: demo-0
          leaderworkerset.sigs.k8s.io/size: "3"
        labels:
          leaderworkerset.sigs.k8s.io/group-index: "0"
          leaderworkerset.sigs.k8s.io/group-key: b9a8a5b224a2524489ebaec06e03819894eb9e92
          leaderworkerset.sigs.k8s.io/name: demo
          leaderworkerset.sigs.k8s.io/template-revision-hash: 8446687c4b
      spec:
        containers:
        - image: example.com/server:1
          imagePullPolicy: IfNotPresent
          name: worker
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
    updateStrategy:
      rollingUpdate:
        partition: 0
      type: RollingUpdate
  status:
    availableReplicas: 2
    collisionCount: 0
    currentReplicas: 2
    currentRevision: demo-0-5c5c468ff7
    observedGeneration: 1
    readyReplicas: 2
    replicas: 2
    updateRevision: demo-0-5c5c468ff7
    updatedReplicas: 2
- apiVersion: apps/v1
  data:
    spec:
      template:
        $patch: replace
        metadata:
          annotations:
            leaderworkerset.sigs.k8s.io/leader-name: demo-0
            leaderworkerset.sigs.k8s.io/size: "3"
          labels:
            leaderworkerset.sigs.k8s.io/group-index: "0"
            leaderworkerset.sigs.k8s.io/group-key: b9a8a5b224a2524489ebaec06e03819894eb9e92
            leaderworkerset.sigs.k8s.io/name: demo
            leaderworkerset.sigs.k8s.io/template-revision-hash: 8446687c4b
        spec:
          containers:
          - image: example.com/server:1
            imagePullPolicy: IfNotPresent
            name: worker
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
  kind: ControllerRevision
  metadata:
    creationTimestamp: "2026-12-25T10:40:07Z"
    labels:
      controller.kubernetes.io/hash: 5c5c468ff7
      leaderworkerset.sigs.k8s.io/group-index: "0"
      leaderworkerset.sigs.k8s.io/group-key: b9a8a5b224a2524489ebaec06e03819894eb9e92
      leaderworkerset.sigs.k8s.io/name: demo
      leaderworkerset.sigs.k8s.io/template-revision-hash: 8446687c4b
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data: {}
        f:metadata:
          f:labels:
            .: {}
            f:controller.kubernetes.io/hash: {}
            f:leaderworkerset.sigs.k8s.io/group-index: {}
            f:leaderworkerset.sigs.k8s.io/group-key: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"d3122c6b-f155-4133-8f63-fa7bb816e6b4"}: {}
        f:revision: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:40:07Z"
    name: demo-0-5c5c468ff7
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: demo-0
      uid: d3122c6b-f155-4133-8f63-fa7bb816e6b4
    resourceVersion: "64"
    uid: 7eae60e0-0233-4490-a607-eafd5ef766c8
  revision: 1
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      leaderworkerset.sigs.k8s.io/leader-name: demo-0
      leaderworkerset.sigs.k8s.io/size: "3"
    creationTimestamp: "2026-12-25T10:40:07Z"
    generateName: demo-0-
    generation: 1
    labels:
      apps.kubernetes.io/pod-index: "1"
      controller-revision-hash: demo-0-5c5c468ff7
      leaderworkerset.sigs.k8s.io/group-index: "0"
      leaderworkerset.sigs.k8s.io/group-key: b9a8a5b224a2524489ebaec06e03819894eb9e92
      leaderworkerset.sigs.k8s.io/name: demo
      leaderworkerset.sigs.k8s.io/template-revision-hash: 8446687c4b
      leaderworkerset.sigs.k8s.io/worker-index: "1"
      statefulset.kubernetes.io/pod-name: demo-0-1
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:leaderworkerset.sigs.k8s.io/leader-name: {}
            f:leaderworkerset.sigs.k8s.io/size: {}
          f:generateName: {}
          f:labels:
            .: {}
            f:apps.kubernetes.io/pod-index: {}
            f:controller-revision-hash: {}
            f:leaderworkerset.sigs.k8s.io/group-index: {}
            f:leaderworkerset.sigs.k8s.io/group-key: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
            f:statefulset.kubernetes.io/pod-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"d3122c6b-f155-4133-8f63-fa7bb816e6b4"}: {}
        f:spec:
          f:containers:
            k:{"name":"worker"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:hostname: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:subdomain: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:40:07Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"Initialized"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodReadyToStartContainers"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodScheduled"}:
              f:observedGeneration: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:hostIP: {}
          f:hostIPs: {}
          f:observedGeneration: {}
          f:phase: {}
          f:podIP: {}
          f:podIPs:
            .: {}
            k:{"ip":"198.18.0.3"}:
              .: {}
              f:ip: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    name: demo-0-1
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: demo-0
      uid: d3122c6b-f155-4133-8f63-fa7bb816e6b4
    resourceVersion: "77"
    uid: 3007f61f-af20-4934-b9db-f2feb2fc0cb9
  spec:
    containers:
    - env:
      - name: LWS_LEADER_ADDRESS
        value: demo-0.demo.default
      - name: LWS_GROUP_SIZE
        value: "3"
      - name: LWS_WORKER_INDEX
        value: "1"
      image: example.com/server:1
      imagePullPolicy: IfNotPresent
      name: worker
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-2sqvl
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: demo-0-1
    nodeName: node-c
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    subdomain: demo
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-2sqvl
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    containerStatuses:
    - containerID: containerd://c38ac3a14b8817b9d3047d5dcb6b359f04b5f976be50edd723595d6d01b4f15e
      image: example.com/server:1
      imageID: sha256:0eef68a0b9e16023b514b3eafc94017d9958e711e06d429cb92c151c2fcbb746
      lastState: {}
      name: worker
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T10:40:07Z"
    hostIP: 192.0.2.3
    hostIPs:
    - ip: 192.0.2.3
    observedGeneration: 1
    phase: Running
    podIP: 198.18.0.3
    podIPs:
    - ip: 198.18.0.3
    qosClass: BestEffort
    startTime: "2026-12-25T10:40:07Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      leaderworkerset.sigs.k8s.io/leader-name: demo-0
      leaderworkerset.sigs.k8s.io/size: "3"
    creationTimestamp: "2026-12-25T10:40:07Z"
    generateName: demo-0-
    generation: 1
    labels:
      apps.kubernetes.io/pod-index: "2"
      controller-revision-hash: demo-0-5c5c468ff7
      leaderworkerset.sigs.k8s.io/group-index: "0"
      leaderworkerset.sigs.k8s.io/group-key: b9a8a5b224a2524489ebaec06e03819894eb9e92
      leaderworkerset.sigs.k8s.io/name: demo
      leaderworkerset.sigs.k8s.io/template-revision-hash: 8446687c4b
      leaderworkerset.sigs.k8s.io/worker-index: "2"
      statefulset.kubernetes.io/pod-name: demo-0-2
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:leaderworkerset.sigs.k8s.io/leader-name: {}
            f:leaderworkerset.sigs.k8s.io/size: {}
          f:generateName: {}
          f:labels:
            .: {}
            f:apps.kubernetes.io/pod-index: {}
            f:controller-revision-hash: {}
            f:leaderworkerset.sigs.k8s.io/group-index: {}
            f:leaderworkerset.sigs.k8s.io/group-key: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
            f:statefulset.kubernetes.io/pod-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"d3122c6b-f155-4133-8f63-fa7bb816e6b4"}: {}
        f:spec:
          f:containers:
            k:{"name":"worker"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:hostname: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:subdomain: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:40:07Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"Initialized"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodReadyToStartContainers"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodScheduled"}:
              f:observedGeneration: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:hostIP: {}
          f:hostIPs: {}
          f:observedGeneration: {}
          f:phase: {}
          f:podIP: {}
          f:podIPs:
            .: {}
            k:{"ip":"198.18.0.4"}:
              .: {}
              f:ip: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    name: demo-0-2
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: demo-0
      uid: d3122c6b-f155-4133-8f63-fa7bb816e6b4
    resourceVersion: "80"
    uid: 1e120018-f0f4-42d3-ad23-ef11614ba1ee
  spec:
    containers:
    - env:
      - name: LWS_LEADER_ADDRESS
        value: demo-0.demo.default
      - name: LWS_GROUP_SIZE
        value: "3"
      - name: LWS_WORKER_INDEX
        value: "2"
      image: example.com/server:1
      imagePullPolicy: IfNotPresent
      name: worker
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-5xctb
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: demo-0-2
    nodeName: node-a
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    subdomain: demo
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-5xctb
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    containerStatuses:
    - containerID: containerd://32492a380a2c6fa90c83b7071c560f577ddb1766594d629b1eace9a75be96ef9
      image: example.com/server:1
      imageID: sha256:0eef68a0b9e16023b514b3eafc94017d9958e711e06d429cb92c151c2fcbb746
      lastState: {}
      name: worker
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T10:40:07Z"
    hostIP: 192.0.2.1
    hostIPs:
    - ip: 192.0.2.1
    observedGeneration: 1
    phase: Running
    podIP: 198.18.0.4
    podIPs:
    - ip: 198.18.0.4
    qosClass: BestEffort
    startTime: "2026-12-25T10:40:07Z"
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-25T10:40:07Z"
    generation: 1
    labels:
      leaderworkerset.sigs.k8s.io/group-index: "1"
      leaderworkerset.sigs.k8s.io/group-key: 128800f3563b24f851e3c91331f823fce80f544a
      leaderworkerset.sigs.k8s.io/name: demo
      leaderworkerset.sigs.k8s.io/template-revision-hash: 8446687c4b
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:availableReplicas: {}
          f:collisionCount: {}
          f:currentReplicas: {}
          f:currentRevision: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
          f:updateRevision: {}
          f:updatedReplicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:leaderworkerset.sigs.k8s.io/group-index: {}
            f:leaderworkerset.sigs.k8s.io/group-key: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"e4ad6130-82c2-42ad-9871-5023c64fefb9"}: {}
        f:spec:
          f:ordinals:
            .: {}
            f:start: {}
          f:persistentVolumeClaimRetentionPolicy:
            .: {}
            f:whenDeleted: {}
            f:whenScaled: {}
          f:podManagementPolicy: {}
          f:replicas: {}
          f:revisionHistoryLimit: {}
          f:selector: {}
          f:serviceName: {}
          f:template:
            f:metadata:
              f:annotations:
                .: {}
                f:leaderworkerset.sigs.k8s.io/leader-name: {}
                f:leaderworkerset.sigs.k8s.io/size: {}
              f:labels:
                .: {}
                f:leaderworkerset.sigs.k8s.io/group-index: {}
                f:leaderworkerset.sigs.k8s.io/group-key: {}
                f:leaderworkerset.sigs.k8s.io/name: {}
                f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
            f:spec:
              f:containers:
                k:{"name":"worker"}:
                  .: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
          f:updateStrategy:
            f:rollingUpdate:
              .: {}
              f:partition: {}
            f:type: {}
      manager: lws
      operation: Update
      time: "2026-12-25T10:40:07Z"
    name: demo-1
    namespace: default
    ownerReferences:
    - apiVersion: v1
      blockOwnerDeletion: true
      controller: true
      kind: Pod
      name: demo-1
      uid: e4ad6130-82c2-42ad-9871-5023c64fefb9
    resourceVersion: "94"
    uid: 16a2113f-7547-4458-8989-8eafcfedaa26
  spec:
    ordinals:
      start: 1
    persistentVolumeClaimRetentionPolicy:
      whenDeleted: Retain
      whenScaled: Retain
    podManagementPolicy: Parallel
    replicas: 2
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        leaderworkerset.sigs.k8s.io/group-index: "1"
        leaderworkerset.sigs.k8s.io/group-key: 128800f3563b24f851e3c91331f823fce80f544a
        leaderworkerset.sigs.k8s.io/name: demo
    serviceName: demo
    template:
      metadata:
        annotations:
          leaderworkerset.sigs.k8s.io/leader-name: demo-1
          leaderworkerset.sigs.k8s.io/size: "3"
        labels:
          leaderworkerset.sigs.k8s.io/group-index: "1"
          leaderworkerset.sigs.k8s.io/group-key: 128800f3563b24f851e3c91331f823fce80f544a
          leaderworkerset.sigs.k8s.io/name: demo
          leaderworkerset.sigs.k8s.io/template-revision-hash: 8446687c4b
      spec:
        containers:
        - image: example.com/server:1
          imagePullPolicy: IfNotPresent
          name: worker
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
    updateStrategy:
      rollingUpdate:
        partition: 0
      type: RollingUpdate
  status:
    availableReplicas: 2
    collisionCount: 0
    currentReplicas: 2
    currentRevision: demo-1-5d48cf684d
    observedGeneration: 1
    readyReplicas: 2
    replicas: 2
    updateRevision: demo-1-5d48cf684d
    updatedReplicas: 2
- apiVersion: apps/v1
  data:
    spec:
      template:
        $patch: replace
        metadata:
          annotations:
            leaderworkerset.sigs.k8s.io/leader-name: demo-1
            leaderworkerset.sigs.k8s.io/size: "3"
          labels:
            leaderworkerset.sigs.k8s.io/group-index: "1"
            leaderworkerset.sigs.k8s.io/group-key: 128800f3563b24f851e3c91331f823fce80f544a
            leaderworkerset.sigs.k8s.io/name: demo
            leaderworkerset.sigs.k8s.io/template-revision-hash: 8446687c4b
        spec:
          containers:
          - image: example.com/server:1
            imagePullPolicy: IfNotPresent
            name: worker
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
  kind: ControllerRevision
  metadata:
    creationTimestamp: "2026-12-25T10:40:07Z"
    labels:
      controller.kubernetes.io/hash: 5d48cf684d
      leaderworkerset.sigs.k8s.io/group-index: "1"
      leaderworkerset.sigs.k8s.io/group-key: 128800f3563b24f851e3c91331f823fce80f544a
      leaderworkerset.sigs.k8s.io/name: demo
      leaderworkerset.sigs.k8s.io/template-revision-hash: 8446687c4b
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data: {}
        f:metadata:
          f:labels:
            .: {}
            f:controller.kubernetes.io/hash: {}
            f:leaderworkerset.sigs.k8s.io/group-index: {}
            f:leaderworkerset.sigs.k8s.io/group-key: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"16a2113f-7547-4458-8989-8eafcfedaa26"}: {}
        f:revision: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:40:07Z"
    name: demo-1-5d48cf684d
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: demo-1
      uid: 16a2113f-7547-4458-8989-8eafcfedaa26
    resourceVersion: "78"
    uid: a29070d5-8a8d-438d-8f35-144eff15a57d
  revision: 1
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      leaderworkerset.sigs.k8s.io/leader-name: demo-1
      leaderworkerset.sigs.k8s.io/size: "3"
    creationTimestamp: "2026-12-25T10:40:07Z"
    generateName: demo-1-
    generation: 1
    labels:
      apps.kubernetes.io/pod-index: "1"
      controller-revision-hash: demo-1-5d48cf684d
      leaderworkerset.sigs.k8s.io/group-index: "1"
      leaderworkerset.sigs.k8s.io/group-key: 128800f3563b24f851e3c91331f823fce80f544a
      leaderworkerset.sigs.k8s.io/name: demo
      leaderworkerset.sigs.k8s.io/template-revision-hash: 8446687c4b
      leaderworkerset.sigs.k8s.io/worker-index: "1"
      statefulset.kubernetes.io/pod-name: demo-1-1
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:leaderworkerset.sigs.k8s.io/leader-name: {}
            f:leaderworkerset.sigs.k8s.io/size: {}
          f:generateName: {}
          f:labels:
            .: {}
            f:apps.kubernetes.io/pod-index: {}
            f:controller-revision-hash: {}
            f:leaderworkerset.sigs.k8s.io/group-index: {}
            f:leaderworkerset.sigs.k8s.io/group-key: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
            f:statefulset.kubernetes.io/pod-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"16a2113f-7547-4458-8989-8eafcfedaa26"}: {}
        f:spec:
          f:containers:
            k:{"name":"worker"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:hostname: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:subdomain: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:40:07Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"Initialized"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodReadyToStartContainers"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodScheduled"}:
              f:observedGeneration: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:hostIP: {}
          f:hostIPs: {}
          f:observedGeneration: {}
          f:phase: {}
          f:podIP: {}
          f:podIPs:
            .: {}
            k:{"ip":"198.18.0.5"}:
              .: {}
              f:ip: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    name: demo-1-1
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: demo-1
      uid: 16a2113f-7547-4458-8989-8eafcfedaa26
    resourceVersion: "91"
    uid: 3930ed38-9587-4ea4-b93b-716f0fb526b0
  spec:
    containers:
    - env:
      - name: LWS_LEADER_ADDRESS
        value: demo-1.demo.default
      - name: LWS_GROUP_SIZE
        value: "3"
      - name: LWS_WORKER_INDEX
        value: "1"
      image: example.com/server:1
      imagePullPolicy: IfNotPresent
      name: worker
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-5kdmr
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: demo-1-1
    nodeName: node-b
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    subdomain: demo
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-5kdmr
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    containerStatuses:
    - containerID: containerd://2f171ab0ec3d511916b2d2d761b85a3fb8577bd89bbc737c13a3c5ec9bd43e5e
      image: example.com/server:1
      imageID: sha256:0eef68a0b9e16023b514b3eafc94017d9958e711e06d429cb92c151c2fcbb746
      lastState: {}
      name: worker
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T10:40:07Z"
    hostIP: 192.0.2.2
    hostIPs:
    - ip: 192.0.2.2
    observedGeneration: 1
    phase: Running
    podIP: 198.18.0.5
    podIPs:
    - ip: 198.18.0.5
    qosClass: BestEffort
    startTime: "2026-12-25T10:40:07Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      leaderworkerset.sigs.k8s.io/leader-name: demo-1
      leaderworkerset.sigs.k8s.io/size: "3"
    creationTimestamp: "2026-12-25T10:40:07Z"
    generateName: demo-1-
    generation: 1
    labels:
      apps.kubernetes.io/pod-index: "2"
      controller-revision-hash: demo-1-5d48cf684d
      leaderworkerset.sigs.k8s.io/group-index: "1"
      leaderworkerset.sigs.k8s.io/group-key: 128800f3563b24f851e3c91331f823fce80f544a
      leaderworkerset.sigs.k8s.io/name: demo
      leaderworkerset.sigs.k8s.io/template-revision-hash: 8446687c4b
      leaderworkerset.sigs.k8s.io/worker-index: "2"
      statefulset.kubernetes.io/pod-name: demo-1-2
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:leaderworkerset.sigs.k8s.io/leader-name: {}
            f:leaderworkerset.sigs.k8s.io/size: {}
          f:generateName: {}
          f:labels:
            .: {}
            f:apps.kubernetes.io/pod-index: {}
            f:controller-revision-hash: {}
            f:leaderworkerset.sigs.k8s.io/group-index: {}
            f:leaderworkerset.sigs.k8s.io/group-key: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
            f:statefulset.kubernetes.io/pod-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"16a2113f-7547-4458-8989-8eafcfedaa26"}: {}
        f:spec:
          f:containers:
            k:{"name":"worker"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:hostname: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:subdomain: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:40:07Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"Initialized"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodReadyToStartContainers"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodScheduled"}:
              f:observedGeneration: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:hostIP: {}
          f:hostIPs: {}
          f:observedGeneration: {}
          f:phase: {}
          f:podIP: {}
          f:podIPs:
            .: {}
            k:{"ip":"198.18.0.6"}:
              .: {}
              f:ip: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    name: demo-1-2
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: demo-1
      uid: 16a2113f-7547-4458-8989-8eafcfedaa26
    resourceVersion: "93"
    uid: d31f30a7-d125-484b-bbbe-a0afb562c189
  spec:
    containers:
    - env:
      - name: LWS_LEADER_ADDRESS
        value: demo-1.demo.default
      - name: LWS_GROUP_SIZE
        value: "3"
      - name: LWS_WORKER_INDEX
        value: "2"
      image: example.com/server:1
      imagePullPolicy: IfNotPresent
      name: worker
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-nb6g6
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: demo-1-2
    nodeName: node-c
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    subdomain: demo
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-nb6g6
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    containerStatuses:
    - containerID: containerd://bc26b15a13d404e2994d1733160e8c64192c56b3da1db03989163c05236f75b6
      image: example.com/server:1
      imageID: sha256:0eef68a0b9e16023b514b3eafc94017d9958e711e06d429cb92c151c2fcbb746
      lastState: {}
      name: worker
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T10:40:07Z"
    hostIP: 192.0.2.3
    hostIPs:
    - ip: 192.0.2.3
    observedGeneration: 1
    phase: Running
    podIP: 198.18.0.6
    podIPs:
    - ip: 198.18.0.6
    qosClass: BestEffort
    startTime: "2026-12-25T10:40:07Z"
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    annotations:
      leaderworkerset.sigs.k8s.io/replicas: "2"
    creationTimestamp: "2026-12-25T10:40:07Z"
    generation: 1
    labels:
      leaderworkerset.sigs.k8s.io/name: demo-rich
      leaderworkerset.sigs.k8s.io/template-revision-hash: 65d89df7fb
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:leaderworkerset.sigs.k8s.io/replicas: {}
          f:labels:
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
          f:ownerReferences:
            k:{"uid":"cfa7c812-7bb6-418b-99a2-322c9048f559"}: {}
        f:spec:
          f:podManagementPolicy: {}
          f:replicas: {}
          f:selector: {}
          f:serviceName: {}
          f:template:
            f:metadata:
              f:annotations:
                f:leaderworkerset.sigs.k8s.io/size: {}
              f:labels:
                f:leaderworkerset.sigs.k8s.io/name: {}
                f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
                f:leaderworkerset.sigs.k8s.io/worker-index: {}
            f:spec:
              f:affinity:
                f:nodeAffinity:
                  f:preferredDuringSchedulingIgnoredDuringExecution: {}
                f:podAntiAffinity:
                  f:preferredDuringSchedulingIgnoredDuringExecution: {}
              f:containers:
                k:{"name":"leader"}:
                  .: {}
                  f:env:
                    k:{"name":"ROLLCHECK_MEMORY"}:
                      .: {}
                      f:name: {}
                      f:valueFrom:
                        f:resourceFieldRef: {}
                    k:{"name":"ROLLCHECK_NODE"}:
                      .: {}
                      f:name: {}
                      f:valueFrom:
                        f:fieldRef: {}
                    k:{"name":"ROLLCHECK_VARIANT"}:
                      .: {}
                      f:name: {}
                      f:value: {}
                  f:image: {}
                  f:lifecycle:
                    f:preStop:
                      f:exec:
                        f:command: {}
                  f:livenessProbe:
                    f:periodSeconds: {}
                    f:tcpSocket:
                      f:port: {}
                  f:name: {}
                  f:readinessProbe:
                    f:httpGet:
                      f:path: {}
                      f:port: {}
                  f:resources:
                    f:limits:
                      f:cpu: {}
                      f:memory: {}
                    f:requests:
                      f:cpu: {}
                      f:memory: {}
                  f:securityContext:
                    f:capabilities:
                      f:drop: {}
                    f:runAsUser: {}
                  f:volumeMounts:
                    k:{"mountPath":"/rollcheck/scratch"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
                    k:{"mountPath":"/rollcheck/settings"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
                      f:readOnly: {}
              f:securityContext:
                f:fsGroup: {}
                f:seccompProfile:
                  f:type: {}
              f:tolerations: {}
              f:volumes:
                k:{"name":"rollcheck-identity"}:
                  .: {}
                  f:name: {}
                  f:projected:
                    f:sources: {}
                k:{"name":"rollcheck-keys"}:
                  .: {}
                  f:name: {}
                  f:secret:
                    f:optional: {}
                    f:secretName: {}
                k:{"name":"rollcheck-scratch"}:
                  .: {}
                  f:emptyDir:
                    f:sizeLimit: {}
                  f:name: {}
                k:{"name":"rollcheck-settings"}:
                  .: {}
                  f:configMap:
                    f:name: {}
                    f:optional: {}
                  f:name: {}
          f:updateStrategy:
            f:rollingUpdate:
              f:maxUnavailable: {}
              f:partition: {}
            f:type: {}
      manager: lws
      operation: Apply
      time: "2026-12-25T10:40:07Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:availableReplicas: {}
          f:collisionCount: {}
          f:currentReplicas: {}
          f:currentRevision: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
          f:updateRevision: {}
          f:updatedReplicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    name: demo-rich
    namespace: default
    ownerReferences:
    - apiVersion: leaderworkerset.x-k8s.io/v1
      blockOwnerDeletion: true
      controller: true
      kind: LeaderWorkerSet
      name: demo-rich
      uid: cfa7c812-7bb6-418b-99a2-322c9048f559
    resourceVersion: "130"
    uid: 4da531f4-1af0-43b1-9813-bcfe846d7d6e
  spec:
    persistentVolumeClaimRetentionPolicy:
      whenDeleted: Retain
      whenScaled: Retain
    podManagementPolicy: Parallel
    replicas: 2
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        leaderworkerset.sigs.k8s.io/name: demo-rich
        leaderworkerset.sigs.k8s.io/worker-index: "0"
    serviceName: demo-rich
    template:
      metadata:
        annotations:
          leaderworkerset.sigs.k8s.io/size: "3"
        labels:
          leaderworkerset.sigs.k8s.io/name: demo-rich
          leaderworkerset.sigs.k8s.io/template-revision-hash: 65d89df7fb
          leaderworkerset.sigs.k8s.io/worker-index: "0"
      spec:
        affinity:
          nodeAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - preference:
                matchExpressions:
                - key: rollcheck.dev/spare
                  operator: DoesNotExist
              weight: 1
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    rollcheck.dev/noisy: "yes"
                topologyKey: kubernetes.io/hostname
              weight: 1
        containers:
        - env:
          - name: ROLLCHECK_VARIANT
            value: rich
          - name: ROLLCHECK_NODE
            valueFrom:
              fieldRef:
                apiVersion: v1
                fieldPath: spec.nodeName
          - name: ROLLCHECK_MEMORY
            valueFrom:
              resourceFieldRef:
                divisor: "0"
                resource: limits.memory
          image: example.com/server:1
          imagePullPolicy: IfNotPresent
          lifecycle:
            preStop:
              exec:
                command:
                - "true"
          livenessProbe:
            failureThreshold: 3
            periodSeconds: 30
            successThreshold: 1
            tcpSocket:
              port: 8080
            timeoutSeconds: 1
          name: leader
          readinessProbe:
            failureThreshold: 3
            httpGet:
              path: /ready
              port: 8080
              scheme: HTTP
            periodSeconds: 10
            successThreshold: 1
            timeoutSeconds: 1
          resources:
            limits:
              cpu: "1"
              memory: 2Gi
            requests:
              cpu: 500m
              memory: 2Gi
          securityContext:
            capabilities:
              drop:
              - NET_RAW
            runAsUser: 1000
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /rollcheck/scratch
            name: rollcheck-scratch
          - mountPath: /rollcheck/settings
            name: rollcheck-settings
            readOnly: true
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext:
          fsGroup: 2000
          seccompProfile:
            type: RuntimeDefault
        terminationGracePeriodSeconds: 30
        tolerations:
        - effect: NoSchedule
          key: rollcheck.dev/spare
          operator: Exists
        volumes:
        - emptyDir:
            sizeLimit: 1Gi
          name: rollcheck-scratch
        - configMap:
            defaultMode: 420
            name: rollcheck-settings
            optional: true
          name: rollcheck-settings
        - name: rollcheck-keys
          secret:
            defaultMode: 420
            optional: true
            secretName: rollcheck-keys
        - name: rollcheck-identity
          projected:
            defaultMode: 420
            sources:
            - downwardAPI:
                items:
                - fieldRef:
                    apiVersion: v1
                    fieldPath: metadata.name
                  path: name
            - serviceAccountToken:
                expirationSeconds: 3600
                path: token
    updateStrategy:
      rollingUpdate:
        partition: 0
      type: RollingUpdate
  status:
    availableReplicas: 2
    collisionCount: 0
    currentReplicas: 2
    currentRevision: demo-rich-79c4c784dd
    observedGeneration: 1
    readyReplicas: 2
    replicas: 2
    updateRevision: demo-rich-79c4c784dd
    updatedReplicas: 2
- apiVersion: apps/v1
  data:
    spec:
      template:
        $patch: replace
        metadata:
          annotations:
            leaderworkerset.sigs.k8s.io/size: "3"
          labels:
            leaderworkerset.sigs.k8s.io/name: demo-rich
            leaderworkerset.sigs.k8s.io/template-revision-hash: 65d89df7fb
            leaderworkerset.sigs.k8s.io/worker-index: "0"
        spec:
          affinity:
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - preference:
                  matchExpressions:
                  - key: rollcheck.dev/spare
                    operator: DoesNotExist
                weight: 1
            podAntiAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - podAffinityTerm:
                  labelSelector:
                    matchLabels:
                      rollcheck.dev/noisy: "yes"
                  topologyKey: kubernetes.io/hostname
                weight: 1
          containers:
          - env:
            - name: ROLLCHECK_VARIANT
              value: rich
            - name: ROLLCHECK_NODE
              valueFrom:
                fieldRef:
                  apiVersion: v1
                  fieldPath: spec.nodeName
            - name: ROLLCHECK_MEMORY
              valueFrom:
                resourceFieldRef:
                  divisor: "0"
                  resource: limits.memory
            image: example.com/server:1
            imagePullPolicy: IfNotPresent
            lifecycle:
              preStop:
                exec:
                  command:
                  - "true"
            livenessProbe:
              failureThreshold: 3
              periodSeconds: 30
              successThreshold: 1
              tcpSocket:
                port: 8080
              timeoutSeconds: 1
            name: leader
            readinessProbe:
              failureThreshold: 3
              httpGet:
                path: /ready
                port: 8080
                scheme: HTTP
              periodSeconds: 10
              successThreshold: 1
              timeoutSeconds: 1
            resources:
              limits:
                cpu: "1"
                memory: 2Gi
              requests:
                cpu: 500m
                memory: 2Gi
            securityContext:
              capabilities:
                drop:
                - NET_RAW
              runAsUser: 1000
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
            volumeMounts:
            - mountPath: /rollcheck/scratch
              name: rollcheck-scratch
            - mountPath: /rollcheck/settings
              name: rollcheck-settings
              readOnly: true
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext:
            fsGroup: 2000
            seccompProfile:
              type: RuntimeDefault
          terminationGracePeriodSeconds: 30
          tolerations:
          - effect: NoSchedule
            key: rollcheck.dev/spare
            operator: Exists
          volumes:
          - emptyDir:
              sizeLimit: 1Gi
            name: rollcheck-scratch
          - configMap:
              defaultMode: 420
              name: rollcheck-settings
              optional: true
            name: rollcheck-settings
          - name: rollcheck-keys
            secret:
              defaultMode: 420
              optional: true
              secretName: rollcheck-keys
          - name: rollcheck-identity
            projected:
              defaultMode: 420
              sources:
              - downwardAPI:
                  items:
                  - fieldRef:
                      apiVersion: v1
                      fieldPath: metadata.name
                    path: name
              - serviceAccountToken:
                  expirationSeconds: 3600
                  path: token
  kind: ControllerRevision
  metadata:
    annotations:
      leaderworkerset.sigs.k8s.io/replicas: "2"
    creationTimestamp: "2026-12-25T10:40:07Z"
    labels:
      controller.kubernetes.io/hash: 79c4c784dd
      leaderworkerset.sigs.k8s.io/name: demo-rich
      leaderworkerset.sigs.k8s.io/template-revision-hash: 65d89df7fb
      leaderworkerset.sigs.k8s.io/worker-index: "0"
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data: {}
        f:metadata:
          f:annotations:
            .: {}
            f:leaderworkerset.sigs.k8s.io/replicas: {}
          f:labels:
            .: {}
            f:controller.kubernetes.io/hash: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
            f:leaderworkerset.sigs.k8s.io/worker-index: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"4da531f4-1af0-43b1-9813-bcfe846d7d6e"}: {}
        f:revision: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:40:07Z"
    name: demo-rich-79c4c784dd
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: demo-rich
      uid: 4da531f4-1af0-43b1-9813-bcfe846d7d6e
    resourceVersion: "96"
    uid: 5bccccbe-4d0f-4b08-b1da-8dbae62dea1c
  revision: 1
- apiVersion: v1
  kind: Service
  metadata:
    creationTimestamp: "2026-12-25T10:40:07Z"
    labels:
      leaderworkerset.sigs.k8s.io/name: demo-rich
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"cfa7c812-7bb6-418b-99a2-322c9048f559"}: {}
        f:spec:
          f:clusterIP: {}
          f:internalTrafficPolicy: {}
          f:publishNotReadyAddresses: {}
          f:selector: {}
          f:sessionAffinity: {}
          f:type: {}
      manager: lws
      operation: Update
      time: "2026-12-25T10:40:07Z"
    name: demo-rich
    namespace: default
    ownerReferences:
    - apiVersion: leaderworkerset.x-k8s.io/v1
      blockOwnerDeletion: true
      controller: true
      kind: LeaderWorkerSet
      name: demo-rich
      uid: cfa7c812-7bb6-418b-99a2-322c9048f559
    resourceVersion: "97"
    uid: 480a38d2-1b3a-4950-a26d-fc528460fdfa
  spec:
    clusterIP: None
    clusterIPs:
    - None
    internalTrafficPolicy: Cluster
    ipFamilies:
    - IPv4
    ipFamilyPolicy: SingleStack
    publishNotReadyAddresses: true
    selector:
      leaderworkerset.sigs.k8s.io/name: demo-rich
    sessionAffinity: None
    type: ClusterIP
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      leaderworkerset.sigs.k8s.io/size: "3"
    creationTimestamp: "2026-12-25T10:40:07Z"
    generateName: demo-rich-
    generation: 1
    labels:
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: demo-rich-79c4c784dd
      leaderworkerset.sigs.k8s.io/group-index: "0"
      leaderworkerset.sigs.k8s.io/group-key: 533287b90fc508317566974de30b6cb57b0007df
      leaderworkerset.sigs.k8s.io/name: demo-rich
      leaderworkerset.sigs.k8s.io/template-revision-hash: 65d89df7fb
      leaderworkerset.sigs.k8s.io/worker-index: "0"
      statefulset.kubernetes.io/pod-name: demo-rich-0
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:leaderworkerset.sigs.k8s.io/size: {}
          f:generateName: {}
          f:labels:
            .: {}
            f:apps.kubernetes.io/pod-index: {}
            f:controller-revision-hash: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
            f:leaderworkerset.sigs.k8s.io/worker-index: {}
            f:statefulset.kubernetes.io/pod-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"4da531f4-1af0-43b1-9813-bcfe846d7d6e"}: {}
        f:spec:
          f:affinity:
            .: {}
            f:nodeAffinity:
              .: {}
              f:preferredDuringSchedulingIgnoredDuringExecution: {}
            f:podAntiAffinity:
              .: {}
              f:preferredDuringSchedulingIgnoredDuringExecution: {}
          f:containers:
            k:{"name":"leader"}:
              .: {}
              f:env:
                .: {}
                k:{"name":"ROLLCHECK_MEMORY"}:
                  .: {}
                  f:name: {}
                  f:valueFrom:
                    .: {}
                    f:resourceFieldRef: {}
                k:{"name":"ROLLCHECK_NODE"}:
                  .: {}
                  f:name: {}
                  f:valueFrom:
                    .: {}
                    f:fieldRef: {}
                k:{"name":"ROLLCHECK_VARIANT"}:
                  .: {}
                  f:name: {}
                  f:value: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:lifecycle:
                .: {}
                f:preStop:
                  .: {}
                  f:exec:
                    .: {}
                    f:command: {}
              f:livenessProbe:
                .: {}
                f:failureThreshold: {}
                f:periodSeconds: {}
                f:successThreshold: {}
                f:tcpSocket:
                  .: {}
                  f:port: {}
                f:timeoutSeconds: {}
              f:name: {}
              f:readinessProbe:
                .: {}
                f:failureThreshold: {}
                f:httpGet:
                  .: {}
                  f:path: {}
                  f:port: {}
                  f:scheme: {}
                f:periodSeconds: {}
                f:successThreshold: {}
                f:timeoutSeconds: {}
              f:resources:
                .: {}
                f:limits:
                  .: {}
                  f:cpu: {}
                  f:memory: {}
                f:requests:
                  .: {}
                  f:cpu: {}
                  f:memory: {}
              f:securityContext:
                .: {}
                f:capabilities:
                  .: {}
                  f:drop: {}
                f:runAsUser: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
              f:volumeMounts:
                .: {}
                k:{"mountPath":"/rollcheck/scratch"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
                k:{"mountPath":"/rollcheck/settings"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
                  f:readOnly: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:hostname: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext:
            .: {}
            f:fsGroup: {}
            f:seccompProfile:
              .: {}
              f:type: {}
          f:subdomain: {}
          f:terminationGracePeriodSeconds: {}
          f:tolerations: {}
          f:volumes:
            .: {}
            k:{"name":"rollcheck-identity"}:
              .: {}
              f:name: {}
              f:projected:
                .: {}
                f:defaultMode: {}
                f:sources: {}
            k:{"name":"rollcheck-keys"}:
              .: {}
              f:name: {}
              f:secret:
                .: {}
                f:defaultMode: {}
                f:optional: {}
                f:secretName: {}
            k:{"name":"rollcheck-scratch"}:
              .: {}
              f:emptyDir:
                .: {}
                f:sizeLimit: {}
              f:name: {}
            k:{"name":"rollcheck-settings"}:
              .: {}
              f:configMap:
                .: {}
                f:defaultMode: {}
                f:name: {}
                f:optional: {}
              f:name: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:40:07Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"Initialized"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodReadyToStartContainers"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodScheduled"}:
              f:observedGeneration: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:hostIP: {}
          f:hostIPs: {}
          f:observedGeneration: {}
          f:phase: {}
          f:podIP: {}
          f:podIPs:
            .: {}
            k:{"ip":"198.18.0.7"}:
              .: {}
              f:ip: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    name: demo-rich-0
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: demo-rich
      uid: 4da531f4-1af0-43b1-9813-bcfe846d7d6e
    resourceVersion: "115"
    uid: b7b38a34-8ccb-483f-bada-85aa098f0c6a
  spec:
    affinity:
      nodeAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - preference:
            matchExpressions:
            - key: rollcheck.dev/spare
              operator: DoesNotExist
          weight: 1
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                rollcheck.dev/noisy: "yes"
            topologyKey: kubernetes.io/hostname
          weight: 1
    containers:
    - env:
      - name: LWS_LEADER_ADDRESS
        value: demo-rich-0.demo-rich.default
      - name: LWS_GROUP_SIZE
        value: "3"
      - name: LWS_WORKER_INDEX
        value: "0"
      - name: ROLLCHECK_VARIANT
        value: rich
      - name: ROLLCHECK_NODE
        valueFrom:
          fieldRef:
            apiVersion: v1
            fieldPath: spec.nodeName
      - name: ROLLCHECK_MEMORY
        valueFrom:
          resourceFieldRef:
            divisor: "0"
            resource: limits.memory
      image: example.com/server:1
      imagePullPolicy: IfNotPresent
      lifecycle:
        preStop:
          exec:
            command:
            - "true"
      livenessProbe:
        failureThreshold: 3
        periodSeconds: 30
        successThreshold: 1
        tcpSocket:
          port: 8080
        timeoutSeconds: 1
      name: leader
      readinessProbe:
        failureThreshold: 3
        httpGet:
          path: /ready
          port: 8080
          scheme: HTTP
        periodSeconds: 10
        successThreshold: 1
        timeoutSeconds: 1
      resources:
        limits:
          cpu: "1"
          memory: 2Gi
        requests:
          cpu: 500m
          memory: 2Gi
      securityContext:
        capabilities:
          drop:
          - NET_RAW
        runAsUser: 1000
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /rollcheck/scratch
        name: rollcheck-scratch
      - mountPath: /rollcheck/settings
        name: rollcheck-settings
        readOnly: true
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-c8bk7
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: demo-rich-0
    nodeName: node-a
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext:
      fsGroup: 2000
      seccompProfile:
        type: RuntimeDefault
    serviceAccount: default
    serviceAccountName: default
    subdomain: demo-rich
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoSchedule
      key: rollcheck.dev/spare
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - emptyDir:
        sizeLimit: 1Gi
      name: rollcheck-scratch
    - configMap:
        defaultMode: 420
        name: rollcheck-settings
        optional: true
      name: rollcheck-settings
    - name: rollcheck-keys
      secret:
        defaultMode: 420
        optional: true
        secretName: rollcheck-keys
    - name: rollcheck-identity
      projected:
        defaultMode: 420
        sources:
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.name
              path: name
        - serviceAccountToken:
            expirationSeconds: 3600
            path: token
    - name: kube-api-access-c8bk7
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    containerStatuses:
    - containerID: containerd://6fd46ddc15e132338137dabcc47cb79672a0c307b6c53360eb4f1749e4d029f8
      image: example.com/server:1
      imageID: sha256:0eef68a0b9e16023b514b3eafc94017d9958e711e06d429cb92c151c2fcbb746
      lastState: {}
      name: leader
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T10:40:07Z"
    hostIP: 192.0.2.1
    hostIPs:
    - ip: 192.0.2.1
    observedGeneration: 1
    phase: Running
    podIP: 198.18.0.7
    podIPs:
    - ip: 198.18.0.7
    qosClass: Burstable
    startTime: "2026-12-25T10:40:07Z"
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-25T10:40:07Z"
    generation: 1
    labels:
      leaderworkerset.sigs.k8s.io/group-index: "0"
      leaderworkerset.sigs.k8s.io/group-key: 533287b90fc508317566974de30b6cb57b0007df
      leaderworkerset.sigs.k8s.io/name: demo-rich
      leaderworkerset.sigs.k8s.io/template-revision-hash: 65d89df7fb
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:availableReplicas: {}
          f:collisionCount: {}
          f:currentReplicas: {}
          f:currentRevision: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
          f:updateRevision: {}
          f:updatedReplicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:leaderworkerset.sigs.k8s.io/group-index: {}
            f:leaderworkerset.sigs.k8s.io/group-key: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"b7b38a34-8ccb-483f-bada-85aa098f0c6a"}: {}
        f:spec:
          f:ordinals:
            .: {}
            f:start: {}
          f:persistentVolumeClaimRetentionPolicy:
            .: {}
            f:whenDeleted: {}
            f:whenScaled: {}
          f:podManagementPolicy: {}
          f:replicas: {}
          f:revisionHistoryLimit: {}
          f:selector: {}
          f:serviceName: {}
          f:template:
            f:metadata:
              f:annotations:
                .: {}
                f:leaderworkerset.sigs.k8s.io/leader-name: {}
                f:leaderworkerset.sigs.k8s.io/size: {}
              f:labels:
                .: {}
                f:leaderworkerset.sigs.k8s.io/group-index: {}
                f:leaderworkerset.sigs.k8s.io/group-key: {}
                f:leaderworkerset.sigs.k8s.io/name: {}
                f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
            f:spec:
              f:affinity:
                .: {}
                f:nodeAffinity:
                  .: {}
                  f:preferredDuringSchedulingIgnoredDuringExecution: {}
                f:podAntiAffinity:
                  .: {}
                  f:preferredDuringSchedulingIgnoredDuringExecution: {}
              f:containers:
                k:{"name":"worker"}:
                  .: {}
                  f:env:
                    .: {}
                    k:{"name":"ROLLCHECK_MEMORY"}:
                      .: {}
                      f:name: {}
                      f:valueFrom:
                        .: {}
                        f:resourceFieldRef: {}
                    k:{"name":"ROLLCHECK_NODE"}:
                      .: {}
                      f:name: {}
                      f:valueFrom:
                        .: {}
                        f:fieldRef: {}
                    k:{"name":"ROLLCHECK_VARIANT"}:
                      .: {}
                      f:name: {}
                      f:value: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:lifecycle:
                    .: {}
                    f:preStop:
                      .: {}
                      f:exec:
                        .: {}
                        f:command: {}
                  f:livenessProbe:
                    .: {}
                    f:failureThreshold: {}
                    f:periodSeconds: {}
                    f:successThreshold: {}
                    f:tcpSocket:
                      .: {}
                      f:port: {}
                    f:timeoutSeconds: {}
                  f:name: {}
                  f:readinessProbe:
                    .: {}
                    f:failureThreshold: {}
                    f:httpGet:
                      .: {}
                      f:path: {}
                      f:port: {}
                      f:scheme: {}
                    f:periodSeconds: {}
                    f:successThreshold: {}
                    f:timeoutSeconds: {}
                  f:resources:
                    .: {}
                    f:limits:
                      .: {}
                      f:cpu: {}
                      f:memory: {}
                    f:requests:
                      .: {}
                      f:cpu: {}
                      f:memory: {}
                  f:securityContext:
                    .: {}
                    f:capabilities:
                      .: {}
                      f:drop: {}
                    f:runAsUser: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
                  f:volumeMounts:
                    .: {}
                    k:{"mountPath":"/rollcheck/scratch"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
                    k:{"mountPath":"/rollcheck/settings"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
                      f:readOnly: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext:
                .: {}
                f:fsGroup: {}
                f:seccompProfile:
                  .: {}
                  f:type: {}
              f:terminationGracePeriodSeconds: {}
              f:tolerations: {}
              f:volumes:
                .: {}
                k:{"name":"rollcheck-identity"}:
                  .: {}
                  f:name: {}
                  f:projected:
                    .: {}
                    f:defaultMode: {}
                    f:sources: {}
                k:{"name":"rollcheck-keys"}:
                  .: {}
                  f:name: {}
                  f:secret:
                    .: {}
                    f:defaultMode: {}
                    f:optional: {}
                    f:secretName: {}
                k:{"name":"rollcheck-scratch"}:
                  .: {}
                  f:emptyDir:
                    .: {}
                    f:sizeLimit: {}
                  f:name: {}
                k:{"name":"rollcheck-settings"}:
                  .: {}
                  f:configMap:
                    .: {}
                    f:defaultMode: {}
                    f:name: {}
                    f:optional: {}
                  f:name: {}
          f:updateStrategy:
            f:rollingUpdate:
              .: {}
              f:partition: {}
            f:type: {}
      manager: lws
      operation: Update
      time: "2026-12-25T10:40:07Z"
    name: demo-rich-0
    namespace: default
    ownerReferences:
    - apiVersion: v1
      blockOwnerDeletion: true
      controller: true
      kind: Pod
      name: demo-rich-0
      uid: b7b38a34-8ccb-483f-bada-85aa098f0c6a
    resourceVersion: "144"
    uid: ac054e8f-fe81-4653-83f2-7211fe82926a
  spec:
    ordinals:
      start: 1
    persistentVolumeClaimRetentionPolicy:
      whenDeleted: Retain
      whenScaled: Retain
    podManagementPolicy: Parallel
    replicas: 2
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        leaderworkerset.sigs.k8s.io/group-index: "0"
        leaderworkerset.sigs.k8s.io/group-key: 533287b90fc508317566974de30b6cb57b0007df
        leaderworkerset.sigs.k8s.io/name: demo-rich
    serviceName: demo-rich
    template:
      metadata:
        annotations:
          leaderworkerset.sigs.k8s.io/leader-name: demo-rich-0
          leaderworkerset.sigs.k8s.io/size: "3"
        labels:
          leaderworkerset.sigs.k8s.io/group-index: "0"
          leaderworkerset.sigs.k8s.io/group-key: 533287b90fc508317566974de30b6cb57b0007df
          leaderworkerset.sigs.k8s.io/name: demo-rich
          leaderworkerset.sigs.k8s.io/template-revision-hash: 65d89df7fb
      spec:
        affinity:
          nodeAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - preference:
                matchExpressions:
                - key: rollcheck.dev/spare
                  operator: DoesNotExist
              weight: 1
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    rollcheck.dev/noisy: "yes"
                topologyKey: kubernetes.io/hostname
              weight: 1
        containers:
        - env:
          - name: ROLLCHECK_VARIANT
            value: rich
          - name: ROLLCHECK_NODE
            valueFrom:
              fieldRef:
                apiVersion: v1
                fieldPath: spec.nodeName
          - name: ROLLCHECK_MEMORY
            valueFrom:
              resourceFieldRef:
                divisor: "0"
                resource: limits.memory
          image: example.com/server:1
          imagePullPolicy: IfNotPresent
          lifecycle:
            preStop:
              exec:
                command:
                - "true"
          livenessProbe:
            failureThreshold: 3
            periodSeconds: 30
            successThreshold: 1
            tcpSocket:
              port: 8080
            timeoutSeconds: 1
          name: worker
          readinessProbe:
            failureThreshold: 3
            httpGet:
              path: /ready
              port: 8080
              scheme: HTTP
            periodSeconds: 10
            successThreshold: 1
            timeoutSeconds: 1
          resources:
            limits:
              cpu: "1"
              memory: 2Gi
            requests:
              cpu: 500m
              memory: 2Gi
          securityContext:
            capabilities:
              drop:
              - NET_RAW
            runAsUser: 1000
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /rollcheck/scratch
            name: rollcheck-scratch
          - mountPath: /rollcheck/settings
            name: rollcheck-settings
            readOnly: true
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext:
          fsGroup: 2000
          seccompProfile:
            type: RuntimeDefault
        terminationGracePeriodSeconds: 30
        tolerations:
        - effect: NoSchedule
          key: rollcheck.dev/spare
          operator: Exists
        volumes:
        - emptyDir:
            sizeLimit: 1Gi
          name: rollcheck-scratch
        - configMap:
            defaultMode: 420
            name: rollcheck-settings
            optional: true
          name: rollcheck-settings
        - name: rollcheck-keys
          secret:
            defaultMode: 420
            optional: true
            secretName: rollcheck-keys
        - name: rollcheck-identity
          projected:
            defaultMode: 420
            sources:
            - downwardAPI:
                items:
                - fieldRef:
                    apiVersion: v1
                    fieldPath: metadata.name
                  path: name
            - serviceAccountToken:
                expirationSeconds: 3600
                path: token
    updateStrategy:
      rollingUpdate:
        partition: 0
      type: RollingUpdate
  status:
    availableReplicas: 2
    collisionCount: 0
    currentReplicas: 2
    currentRevision: demo-rich-0-c7d647cc4
    observedGeneration: 1
    readyReplicas: 2
    replicas: 2
    updateRevision: demo-rich-0-c7d647cc4
    updatedReplicas: 2
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      leaderworkerset.sigs.k8s.io/size: "3"
    creationTimestamp: "2026-12-25T10:40:07Z"
    generateName: demo-rich-
    generation: 1
    labels:
      apps.kubernetes.io/pod-index: "1"
      controller-revision-hash: demo-rich-79c4c784dd
      leaderworkerset.sigs.k8s.io/group-index: "1"
      leaderworkerset.sigs.k8s.io/group-key: 10cee6e89a27156b6551a5b836435721524691c8
      leaderworkerset.sigs.k8s.io/name: demo-rich
      leaderworkerset.sigs.k8s.io/template-revision-hash: 65d89df7fb
      leaderworkerset.sigs.k8s.io/worker-index: "0"
      statefulset.kubernetes.io/pod-name: demo-rich-1
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:leaderworkerset.sigs.k8s.io/size: {}
          f:generateName: {}
          f:labels:
            .: {}
            f:apps.kubernetes.io/pod-index: {}
            f:controller-revision-hash: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
            f:leaderworkerset.sigs.k8s.io/worker-index: {}
            f:statefulset.kubernetes.io/pod-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"4da531f4-1af0-43b1-9813-bcfe846d7d6e"}: {}
        f:spec:
          f:affinity:
            .: {}
            f:nodeAffinity:
              .: {}
              f:preferredDuringSchedulingIgnoredDuringExecution: {}
            f:podAntiAffinity:
              .: {}
              f:preferredDuringSchedulingIgnoredDuringExecution: {}
          f:containers:
            k:{"name":"leader"}:
              .: {}
              f:env:
                .: {}
                k:{"name":"ROLLCHECK_MEMORY"}:
                  .: {}
                  f:name: {}
                  f:valueFrom:
                    .: {}
                    f:resourceFieldRef: {}
                k:{"name":"ROLLCHECK_NODE"}:
                  .: {}
                  f:name: {}
                  f:valueFrom:
                    .: {}
                    f:fieldRef: {}
                k:{"name":"ROLLCHECK_VARIANT"}:
                  .: {}
                  f:name: {}
                  f:value: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:lifecycle:
                .: {}
                f:preStop:
                  .: {}
                  f:exec:
                    .: {}
                    f:command: {}
              f:livenessProbe:
                .: {}
                f:failureThreshold: {}
                f:periodSeconds: {}
                f:successThreshold: {}
                f:tcpSocket:
                  .: {}
                  f:port: {}
                f:timeoutSeconds: {}
              f:name: {}
              f:readinessProbe:
                .: {}
                f:failureThreshold: {}
                f:httpGet:
                  .: {}
                  f:path: {}
                  f:port: {}
                  f:scheme: {}
                f:periodSeconds: {}
                f:successThreshold: {}
                f:timeoutSeconds: {}
              f:resources:
                .: {}
                f:limits:
                  .: {}
                  f:cpu: {}
                  f:memory: {}
                f:requests:
                  .: {}
                  f:cpu: {}
                  f:memory: {}
              f:securityContext:
                .: {}
                f:capabilities:
                  .: {}
                  f:drop: {}
                f:runAsUser: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
              f:volumeMounts:
                .: {}
                k:{"mountPath":"/rollcheck/scratch"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
                k:{"mountPath":"/rollcheck/settings"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
                  f:readOnly: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:hostname: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext:
            .: {}
            f:fsGroup: {}
            f:seccompProfile:
              .: {}
              f:type: {}
          f:subdomain: {}
          f:terminationGracePeriodSeconds: {}
          f:tolerations: {}
          f:volumes:
            .: {}
            k:{"name":"rollcheck-identity"}:
              .: {}
              f:name: {}
              f:projected:
                .: {}
                f:defaultMode: {}
                f:sources: {}
            k:{"name":"rollcheck-keys"}:
              .: {}
              f:name: {}
              f:secret:
                .: {}
                f:defaultMode: {}
                f:optional: {}
                f:secretName: {}
            k:{"name":"rollcheck-scratch"}:
              .: {}
              f:emptyDir:
                .: {}
                f:sizeLimit: {}
              f:name: {}
            k:{"name":"rollcheck-settings"}:
              .: {}
              f:configMap:
                .: {}
                f:defaultMode: {}
                f:name: {}
                f:optional: {}
              f:name: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:40:07Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"Initialized"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodReadyToStartContainers"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodScheduled"}:
              f:observedGeneration: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:hostIP: {}
          f:hostIPs: {}
          f:observedGeneration: {}
          f:phase: {}
          f:podIP: {}
          f:podIPs:
            .: {}
            k:{"ip":"198.18.0.8"}:
              .: {}
              f:ip: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    name: demo-rich-1
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: demo-rich
      uid: 4da531f4-1af0-43b1-9813-bcfe846d7d6e
    resourceVersion: "118"
    uid: ea23441e-450f-402b-ab56-23a73f7ccef8
  spec:
    affinity:
      nodeAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - preference:
            matchExpressions:
            - key: rollcheck.dev/spare
              operator: DoesNotExist
          weight: 1
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                rollcheck.dev/noisy: "yes"
            topologyKey: kubernetes.io/hostname
          weight: 1
    containers:
    - env:
      - name: LWS_LEADER_ADDRESS
        value: demo-rich-1.demo-rich.default
      - name: LWS_GROUP_SIZE
        value: "3"
      - name: LWS_WORKER_INDEX
        value: "0"
      - name: ROLLCHECK_VARIANT
        value: rich
      - name: ROLLCHECK_NODE
        valueFrom:
          fieldRef:
            apiVersion: v1
            fieldPath: spec.nodeName
      - name: ROLLCHECK_MEMORY
        valueFrom:
          resourceFieldRef:
            divisor: "0"
            resource: limits.memory
      image: example.com/server:1
      imagePullPolicy: IfNotPresent
      lifecycle:
        preStop:
          exec:
            command:
            - "true"
      livenessProbe:
        failureThreshold: 3
        periodSeconds: 30
        successThreshold: 1
        tcpSocket:
          port: 8080
        timeoutSeconds: 1
      name: leader
      readinessProbe:
        failureThreshold: 3
        httpGet:
          path: /ready
          port: 8080
          scheme: HTTP
        periodSeconds: 10
        successThreshold: 1
        timeoutSeconds: 1
      resources:
        limits:
          cpu: "1"
          memory: 2Gi
        requests:
          cpu: 500m
          memory: 2Gi
      securityContext:
        capabilities:
          drop:
          - NET_RAW
        runAsUser: 1000
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /rollcheck/scratch
        name: rollcheck-scratch
      - mountPath: /rollcheck/settings
        name: rollcheck-settings
        readOnly: true
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-mjhkc
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: demo-rich-1
    nodeName: node-b
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext:
      fsGroup: 2000
      seccompProfile:
        type: RuntimeDefault
    serviceAccount: default
    serviceAccountName: default
    subdomain: demo-rich
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoSchedule
      key: rollcheck.dev/spare
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - emptyDir:
        sizeLimit: 1Gi
      name: rollcheck-scratch
    - configMap:
        defaultMode: 420
        name: rollcheck-settings
        optional: true
      name: rollcheck-settings
    - name: rollcheck-keys
      secret:
        defaultMode: 420
        optional: true
        secretName: rollcheck-keys
    - name: rollcheck-identity
      projected:
        defaultMode: 420
        sources:
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.name
              path: name
        - serviceAccountToken:
            expirationSeconds: 3600
            path: token
    - name: kube-api-access-mjhkc
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    containerStatuses:
    - containerID: containerd://ec6f14ab19f61065bbe983a382e09b766c20676b2e0aa344e804ab44e6628626
      image: example.com/server:1
      imageID: sha256:0eef68a0b9e16023b514b3eafc94017d9958e711e06d429cb92c151c2fcbb746
      lastState: {}
      name: leader
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T10:40:07Z"
    hostIP: 192.0.2.2
    hostIPs:
    - ip: 192.0.2.2
    observedGeneration: 1
    phase: Running
    podIP: 198.18.0.8
    podIPs:
    - ip: 198.18.0.8
    qosClass: Burstable
    startTime: "2026-12-25T10:40:07Z"
- apiVersion: apps/v1
  data:
    spec:
      template:
        $patch: replace
        metadata:
          annotations:
            leaderworkerset.sigs.k8s.io/leader-name: demo-rich-0
            leaderworkerset.sigs.k8s.io/size: "3"
          labels:
            leaderworkerset.sigs.k8s.io/group-index: "0"
            leaderworkerset.sigs.k8s.io/group-key: 533287b90fc508317566974de30b6cb57b0007df
            leaderworkerset.sigs.k8s.io/name: demo-rich
            leaderworkerset.sigs.k8s.io/template-revision-hash: 65d89df7fb
        spec:
          affinity:
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - preference:
                  matchExpressions:
                  - key: rollcheck.dev/spare
                    operator: DoesNotExist
                weight: 1
            podAntiAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - podAffinityTerm:
                  labelSelector:
                    matchLabels:
                      rollcheck.dev/noisy: "yes"
                  topologyKey: kubernetes.io/hostname
                weight: 1
          containers:
          - env:
            - name: ROLLCHECK_VARIANT
              value: rich
            - name: ROLLCHECK_NODE
              valueFrom:
                fieldRef:
                  apiVersion: v1
                  fieldPath: spec.nodeName
            - name: ROLLCHECK_MEMORY
              valueFrom:
                resourceFieldRef:
                  divisor: "0"
                  resource: limits.memory
            image: example.com/server:1
            imagePullPolicy: IfNotPresent
            lifecycle:
              preStop:
                exec:
                  command:
                  - "true"
            livenessProbe:
              failureThreshold: 3
              periodSeconds: 30
              successThreshold: 1
              tcpSocket:
                port: 8080
              timeoutSeconds: 1
            name: worker
            readinessProbe:
              failureThreshold: 3
              httpGet:
                path: /ready
                port: 8080
                scheme: HTTP
              periodSeconds: 10
              successThreshold: 1
              timeoutSeconds: 1
            resources:
              limits:
                cpu: "1"
                memory: 2Gi
              requests:
                cpu: 500m
                memory: 2Gi
            securityContext:
              capabilities:
                drop:
                - NET_RAW
              runAsUser: 1000
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
            volumeMounts:
            - mountPath: /rollcheck/scratch
              name: rollcheck-scratch
            - mountPath: /rollcheck/settings
              name: rollcheck-settings
              readOnly: true
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext:
            fsGroup: 2000
            seccompProfile:
              type: RuntimeDefault
          terminationGracePeriodSeconds: 30
          tolerations:
          - effect: NoSchedule
            key: rollcheck.dev/spare
            operator: Exists
          volumes:
          - emptyDir:
              sizeLimit: 1Gi
            name: rollcheck-scratch
          - configMap:
              defaultMode: 420
              name: rollcheck-settings
              optional: true
            name: rollcheck-settings
          - name: rollcheck-keys
            secret:
              defaultMode: 420
              optional: true
              secretName: rollcheck-keys
          - name: rollcheck-identity
            projected:
              defaultMode: 420
              sources:
              - downwardAPI:
                  items:
                  - fieldRef:
                      apiVersion: v1
                      fieldPath: metadata.name
                    path: name
              - serviceAccountToken:
                  expirationSeconds: 3600
                  path: token
  kind: ControllerRevision
  metadata:
    creationTimestamp: "2026-12-25T10:40:07Z"
    labels:
      controller.kubernetes.io/hash: c7d647cc4
      leaderworkerset.sigs.k8s.io/group-index: "0"
      leaderworkerset.sigs.k8s.io/group-key: 533287b90fc508317566974de30b6cb57b0007df
      leaderworkerset.sigs.k8s.io/name: demo-rich
      leaderworkerset.sigs.k8s.io/template-revision-hash: 65d89df7fb
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data: {}
        f:metadata:
          f:labels:
            .: {}
            f:controller.kubernetes.io/hash: {}
            f:leaderworkerset.sigs.k8s.io/group-index: {}
            f:leaderworkerset.sigs.k8s.io/group-key: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"ac054e8f-fe81-4653-83f2-7211fe82926a"}: {}
        f:revision: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:40:07Z"
    name: demo-rich-0-c7d647cc4
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: demo-rich-0
      uid: ac054e8f-fe81-4653-83f2-7211fe82926a
    resourceVersion: "113"
    uid: c94ea226-18de-424d-9480-96b90b093885
  revision: 1
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      leaderworkerset.sigs.k8s.io/leader-name: demo-rich-0
      leaderworkerset.sigs.k8s.io/size: "3"
    creationTimestamp: "2026-12-25T10:40:07Z"
    generateName: demo-rich-0-
    generation: 1
    labels:
      apps.kubernetes.io/pod-index: "1"
      controller-revision-hash: demo-rich-0-c7d647cc4
      leaderworkerset.sigs.k8s.io/group-index: "0"
      leaderworkerset.sigs.k8s.io/group-key: 533287b90fc508317566974de30b6cb57b0007df
      leaderworkerset.sigs.k8s.io/name: demo-rich
      leaderworkerset.sigs.k8s.io/template-revision-hash: 65d89df7fb
      leaderworkerset.sigs.k8s.io/worker-index: "1"
      statefulset.kubernetes.io/pod-name: demo-rich-0-1
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:leaderworkerset.sigs.k8s.io/leader-name: {}
            f:leaderworkerset.sigs.k8s.io/size: {}
          f:generateName: {}
          f:labels:
            .: {}
            f:apps.kubernetes.io/pod-index: {}
            f:controller-revision-hash: {}
            f:leaderworkerset.sigs.k8s.io/group-index: {}
            f:leaderworkerset.sigs.k8s.io/group-key: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
            f:statefulset.kubernetes.io/pod-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"ac054e8f-fe81-4653-83f2-7211fe82926a"}: {}
        f:spec:
          f:affinity:
            .: {}
            f:nodeAffinity:
              .: {}
              f:preferredDuringSchedulingIgnoredDuringExecution: {}
            f:podAntiAffinity:
              .: {}
              f:preferredDuringSchedulingIgnoredDuringExecution: {}
          f:containers:
            k:{"name":"worker"}:
              .: {}
              f:env:
                .: {}
                k:{"name":"ROLLCHECK_MEMORY"}:
                  .: {}
                  f:name: {}
                  f:valueFrom:
                    .: {}
                    f:resourceFieldRef: {}
                k:{"name":"ROLLCHECK_NODE"}:
                  .: {}
                  f:name: {}
                  f:valueFrom:
                    .: {}
                    f:fieldRef: {}
                k:{"name":"ROLLCHECK_VARIANT"}:
                  .: {}
                  f:name: {}
                  f:value: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:lifecycle:
                .: {}
                f:preStop:
                  .: {}
                  f:exec:
                    .: {}
                    f:command: {}
              f:livenessProbe:
                .: {}
                f:failureThreshold: {}
                f:periodSeconds: {}
                f:successThreshold: {}
                f:tcpSocket:
                  .: {}
                  f:port: {}
                f:timeoutSeconds: {}
              f:name: {}
              f:readinessProbe:
                .: {}
                f:failureThreshold: {}
                f:httpGet:
                  .: {}
                  f:path: {}
                  f:port: {}
                  f:scheme: {}
                f:periodSeconds: {}
                f:successThreshold: {}
                f:timeoutSeconds: {}
              f:resources:
                .: {}
                f:limits:
                  .: {}
                  f:cpu: {}
                  f:memory: {}
                f:requests:
                  .: {}
                  f:cpu: {}
                  f:memory: {}
              f:securityContext:
                .: {}
                f:capabilities:
                  .: {}
                  f:drop: {}
                f:runAsUser: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
              f:volumeMounts:
                .: {}
                k:{"mountPath":"/rollcheck/scratch"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
                k:{"mountPath":"/rollcheck/settings"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
                  f:readOnly: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:hostname: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext:
            .: {}
            f:fsGroup: {}
            f:seccompProfile:
              .: {}
              f:type: {}
          f:subdomain: {}
          f:terminationGracePeriodSeconds: {}
          f:tolerations: {}
          f:volumes:
            .: {}
            k:{"name":"rollcheck-identity"}:
              .: {}
              f:name: {}
              f:projected:
                .: {}
                f:defaultMode: {}
                f:sources: {}
            k:{"name":"rollcheck-keys"}:
              .: {}
              f:name: {}
              f:secret:
                .: {}
                f:defaultMode: {}
                f:optional: {}
                f:secretName: {}
            k:{"name":"rollcheck-scratch"}:
              .: {}
              f:emptyDir:
                .: {}
                f:sizeLimit: {}
              f:name: {}
            k:{"name":"rollcheck-settings"}:
              .: {}
              f:configMap:
                .: {}
                f:defaultMode: {}
                f:name: {}
                f:optional: {}
              f:name: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:40:07Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"Initialized"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodReadyToStartContainers"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodScheduled"}:
              f:observedGeneration: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:hostIP: {}
          f:hostIPs: {}
          f:observedGeneration: {}
          f:phase: {}
          f:podIP: {}
          f:podIPs:
            .: {}
            k:{"ip":"198.18.0.9"}:
              .: {}
              f:ip: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    name: demo-rich-0-1
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: demo-rich-0
      uid: ac054e8f-fe81-4653-83f2-7211fe82926a
    resourceVersion: "129"
    uid: ac8ae547-4bbf-48a2-a5ff-a8c3169cbae4
  spec:
    affinity:
      nodeAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - preference:
            matchExpressions:
            - key: rollcheck.dev/spare
              operator: DoesNotExist
          weight: 1
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                rollcheck.dev/noisy: "yes"
            topologyKey: kubernetes.io/hostname
          weight: 1
    containers:
    - env:
      - name: LWS_LEADER_ADDRESS
        value: demo-rich-0.demo-rich.default
      - name: LWS_GROUP_SIZE
        value: "3"
      - name: LWS_WORKER_INDEX
        value: "1"
      - name: ROLLCHECK_VARIANT
        value: rich
      - name: ROLLCHECK_NODE
        valueFrom:
          fieldRef:
            apiVersion: v1
            fieldPath: spec.nodeName
      - name: ROLLCHECK_MEMORY
        valueFrom:
          resourceFieldRef:
            divisor: "0"
            resource: limits.memory
      image: example.com/server:1
      imagePullPolicy: IfNotPresent
      lifecycle:
        preStop:
          exec:
            command:
            - "true"
      livenessProbe:
        failureThreshold: 3
        periodSeconds: 30
        successThreshold: 1
        tcpSocket:
          port: 8080
        timeoutSeconds: 1
      name: worker
      readinessProbe:
        failureThreshold: 3
        httpGet:
          path: /ready
          port: 8080
          scheme: HTTP
        periodSeconds: 10
        successThreshold: 1
        timeoutSeconds: 1
      resources:
        limits:
          cpu: "1"
          memory: 2Gi
        requests:
          cpu: 500m
          memory: 2Gi
      securityContext:
        capabilities:
          drop:
          - NET_RAW
        runAsUser: 1000
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /rollcheck/scratch
        name: rollcheck-scratch
      - mountPath: /rollcheck/settings
        name: rollcheck-settings
        readOnly: true
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-5db44
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: demo-rich-0-1
    nodeName: node-c
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext:
      fsGroup: 2000
      seccompProfile:
        type: RuntimeDefault
    serviceAccount: default
    serviceAccountName: default
    subdomain: demo-rich
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoSchedule
      key: rollcheck.dev/spare
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - emptyDir:
        sizeLimit: 1Gi
      name: rollcheck-scratch
    - configMap:
        defaultMode: 420
        name: rollcheck-settings
        optional: true
      name: rollcheck-settings
    - name: rollcheck-keys
      secret:
        defaultMode: 420
        optional: true
        secretName: rollcheck-keys
    - name: rollcheck-identity
      projected:
        defaultMode: 420
        sources:
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.name
              path: name
        - serviceAccountToken:
            expirationSeconds: 3600
            path: token
    - name: kube-api-access-5db44
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    containerStatuses:
    - containerID: containerd://c964f4695830cebe686db192a45cfc54c5801511d905453326e249bba62cb83c
      image: example.com/server:1
      imageID: sha256:0eef68a0b9e16023b514b3eafc94017d9958e711e06d429cb92c151c2fcbb746
      lastState: {}
      name: worker
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T10:40:07Z"
    hostIP: 192.0.2.3
    hostIPs:
    - ip: 192.0.2.3
    observedGeneration: 1
    phase: Running
    podIP: 198.18.0.9
    podIPs:
    - ip: 198.18.0.9
    qosClass: Burstable
    startTime: "2026-12-25T10:40:07Z"
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-25T10:40:07Z"
    generation: 1
    labels:
      leaderworkerset.sigs.k8s.io/group-index: "1"
      leaderworkerset.sigs.k8s.io/group-key: 10cee6e89a27156b6551a5b836435721524691c8
      leaderworkerset.sigs.k8s.io/name: demo-rich
      leaderworkerset.sigs.k8s.io/template-revision-hash: 65d89df7fb
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:availableReplicas: {}
          f:collisionCount: {}
          f:currentReplicas: {}
          f:currentRevision: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
          f:updateRevision: {}
          f:updatedReplicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:leaderworkerset.sigs.k8s.io/group-index: {}
            f:leaderworkerset.sigs.k8s.io/group-key: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"ea23441e-450f-402b-ab56-23a73f7ccef8"}: {}
        f:spec:
          f:ordinals:
            .: {}
            f:start: {}
          f:persistentVolumeClaimRetentionPolicy:
            .: {}
            f:whenDeleted: {}
            f:whenScaled: {}
          f:podManagementPolicy: {}
          f:replicas: {}
          f:revisionHistoryLimit: {}
          f:selector: {}
          f:serviceName: {}
          f:template:
            f:metadata:
              f:annotations:
                .: {}
                f:leaderworkerset.sigs.k8s.io/leader-name: {}
                f:leaderworkerset.sigs.k8s.io/size: {}
              f:labels:
                .: {}
                f:leaderworkerset.sigs.k8s.io/group-index: {}
                f:leaderworkerset.sigs.k8s.io/group-key: {}
                f:leaderworkerset.sigs.k8s.io/name: {}
                f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
            f:spec:
              f:affinity:
                .: {}
                f:nodeAffinity:
                  .: {}
                  f:preferredDuringSchedulingIgnoredDuringExecution: {}
                f:podAntiAffinity:
                  .: {}
                  f:preferredDuringSchedulingIgnoredDuringExecution: {}
              f:containers:
                k:{"name":"worker"}:
                  .: {}
                  f:env:
                    .: {}
                    k:{"name":"ROLLCHECK_MEMORY"}:
                      .: {}
                      f:name: {}
                      f:valueFrom:
                        .: {}
                        f:resourceFieldRef: {}
                    k:{"name":"ROLLCHECK_NODE"}:
                      .: {}
                      f:name: {}
                      f:valueFrom:
                        .: {}
                        f:fieldRef: {}
                    k:{"name":"ROLLCHECK_VARIANT"}:
                      .: {}
                      f:name: {}
                      f:value: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:lifecycle:
                    .: {}
                    f:preStop:
                      .: {}
                      f:exec:
                        .: {}
                        f:command: {}
                  f:livenessProbe:
                    .: {}
                    f:failureThreshold: {}
                    f:periodSeconds: {}
                    f:successThreshold: {}
                    f:tcpSocket:
                      .: {}
                      f:port: {}
                    f:timeoutSeconds: {}
                  f:name: {}
                  f:readinessProbe:
                    .: {}
                    f:failureThreshold: {}
                    f:httpGet:
                      .: {}
                      f:path: {}
                      f:port: {}
                      f:scheme: {}
                    f:periodSeconds: {}
                    f:successThreshold: {}
                    f:timeoutSeconds: {}
                  f:resources:
                    .: {}
                    f:limits:
                      .: {}
                      f:cpu: {}
                      f:memory: {}
                    f:requests:
                      .: {}
                      f:cpu: {}
                      f:memory: {}
                  f:securityContext:
                    .: {}
                    f:capabilities:
                      .: {}
                      f:drop: {}
                    f:runAsUser: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
                  f:volumeMounts:
                    .: {}
                    k:{"mountPath":"/rollcheck/scratch"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
                    k:{"mountPath":"/rollcheck/settings"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
                      f:readOnly: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext:
                .: {}
                f:fsGroup: {}
                f:seccompProfile:
                  .: {}
                  f:type: {}
              f:terminationGracePeriodSeconds: {}
              f:tolerations: {}
              f:volumes:
                .: {}
                k:{"name":"rollcheck-identity"}:
                  .: {}
                  f:name: {}
                  f:projected:
                    .: {}
                    f:defaultMode: {}
                    f:sources: {}
                k:{"name":"rollcheck-keys"}:
                  .: {}
                  f:name: {}
                  f:secret:
                    .: {}
                    f:defaultMode: {}
                    f:optional: {}
                    f:secretName: {}
                k:{"name":"rollcheck-scratch"}:
                  .: {}
                  f:emptyDir:
                    .: {}
                    f:sizeLimit: {}
                  f:name: {}
                k:{"name":"rollcheck-settings"}:
                  .: {}
                  f:configMap:
                    .: {}
                    f:defaultMode: {}
                    f:name: {}
                    f:optional: {}
                  f:name: {}
          f:updateStrategy:
            f:rollingUpdate:
              .: {}
              f:partition: {}
            f:type: {}
      manager: lws
      operation: Update
      time: "2026-12-25T10:40:07Z"
    name: demo-rich-1
    namespace: default
    ownerReferences:
    - apiVersion: v1
      blockOwnerDeletion: true
      controller: true
      kind: Pod
      name: demo-rich-1
      uid: ea23441e-450f-402b-ab56-23a73f7ccef8
    resourceVersion: "152"
    uid: 51d59bad-89d6-42b7-b711-b4960c14905b
  spec:
    ordinals:
      start: 1
    persistentVolumeClaimRetentionPolicy:
      whenDeleted: Retain
      whenScaled: Retain
    podManagementPolicy: Parallel
    replicas: 2
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        leaderworkerset.sigs.k8s.io/group-index: "1"
        leaderworkerset.sigs.k8s.io/group-key: 10cee6e89a27156b6551a5b836435721524691c8
        leaderworkerset.sigs.k8s.io/name: demo-rich
    serviceName: demo-rich
    template:
      metadata:
        annotations:
          leaderworkerset.sigs.k8s.io/leader-name: demo-rich-1
          leaderworkerset.sigs.k8s.io/size: "3"
        labels:
          leaderworkerset.sigs.k8s.io/group-index: "1"
          leaderworkerset.sigs.k8s.io/group-key: 10cee6e89a27156b6551a5b836435721524691c8
          leaderworkerset.sigs.k8s.io/name: demo-rich
          leaderworkerset.sigs.k8s.io/template-revision-hash: 65d89df7fb
      spec:
        affinity:
          nodeAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - preference:
                matchExpressions:
                - key: rollcheck.dev/spare
                  operator: DoesNotExist
              weight: 1
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    rollcheck.dev/noisy: "yes"
                topologyKey: kubernetes.io/hostname
              weight: 1
        containers:
        - env:
          - name: ROLLCHECK_VARIANT
            value: rich
          - name: ROLLCHECK_NODE
            valueFrom:
              fieldRef:
                apiVersion: v1
                fieldPath: spec.nodeName
          - name: ROLLCHECK_MEMORY
            valueFrom:
              resourceFieldRef:
                divisor: "0"
                resource: limits.memory
          image: example.com/server:1
          imagePullPolicy: IfNotPresent
          lifecycle:
            preStop:
              exec:
                command:
                - "true"
          livenessProbe:
            failureThreshold: 3
            periodSeconds: 30
            successThreshold: 1
            tcpSocket:
              port: 8080
            timeoutSeconds: 1
          name: worker
          readinessProbe:
            failureThreshold: 3
            httpGet:
              path: /ready
              port: 8080
              scheme: HTTP
            periodSeconds: 10
            successThreshold: 1
            timeoutSeconds: 1
          resources:
            limits:
              cpu: "1"
              memory: 2Gi
            requests:
              cpu: 500m
              memory: 2Gi
          securityContext:
            capabilities:
              drop:
              - NET_RAW
            runAsUser: 1000
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /rollcheck/scratch
            name: rollcheck-scratch
          - mountPath: /rollcheck/settings
            name: rollcheck-settings
            readOnly: true
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext:
          fsGroup: 2000
          seccompProfile:
            type: RuntimeDefault
        terminationGracePeriodSeconds: 30
        tolerations:
        - effect: NoSchedule
          key: rollcheck.dev/spare
          operator: Exists
        volumes:
        - emptyDir:
            sizeLimit: 1Gi
          name: rollcheck-scratch
        - configMap:
            defaultMode: 420
            name: rollcheck-settings
            optional: true
          name: rollcheck-settings
        - name: rollcheck-keys
          secret:
            defaultMode: 420
            optional: true
            secretName: rollcheck-keys
        - name: rollcheck-identity
          projected:
            defaultMode: 420
            sources:
            - downwardAPI:
                items:
                - fieldRef:
                    apiVersion: v1
                    fieldPath: metadata.name
                  path: name
            - serviceAccountToken:
                expirationSeconds: 3600
                path: token
    updateStrategy:
      rollingUpdate:
        partition: 0
      type: RollingUpdate
  status:
    availableReplicas: 2
    collisionCount: 0
    currentReplicas: 2
    currentRevision: demo-rich-1-6855b5d6f
    observedGeneration: 1
    readyReplicas: 2
    replicas: 2
    updateRevision: demo-rich-1-6855b5d6f
    updatedReplicas: 2
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      leaderworkerset.sigs.k8s.io/leader-name: demo-rich-0
      leaderworkerset.sigs.k8s.io/size: "3"
    creationTimestamp: "2026-12-25T10:40:07Z"
    generateName: demo-rich-0-
    generation: 1
    labels:
      apps.kubernetes.io/pod-index: "2"
      controller-revision-hash: demo-rich-0-c7d647cc4
      leaderworkerset.sigs.k8s.io/group-index: "0"
      leaderworkerset.sigs.k8s.io/group-key: 533287b90fc508317566974de30b6cb57b0007df
      leaderworkerset.sigs.k8s.io/name: demo-rich
      leaderworkerset.sigs.k8s.io/template-revision-hash: 65d89df7fb
      leaderworkerset.sigs.k8s.io/worker-index: "2"
      statefulset.kubernetes.io/pod-name: demo-rich-0-2
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:leaderworkerset.sigs.k8s.io/leader-name: {}
            f:leaderworkerset.sigs.k8s.io/size: {}
          f:generateName: {}
          f:labels:
            .: {}
            f:apps.kubernetes.io/pod-index: {}
            f:controller-revision-hash: {}
            f:leaderworkerset.sigs.k8s.io/group-index: {}
            f:leaderworkerset.sigs.k8s.io/group-key: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
            f:statefulset.kubernetes.io/pod-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"ac054e8f-fe81-4653-83f2-7211fe82926a"}: {}
        f:spec:
          f:affinity:
            .: {}
            f:nodeAffinity:
              .: {}
              f:preferredDuringSchedulingIgnoredDuringExecution: {}
            f:podAntiAffinity:
              .: {}
              f:preferredDuringSchedulingIgnoredDuringExecution: {}
          f:containers:
            k:{"name":"worker"}:
              .: {}
              f:env:
                .: {}
                k:{"name":"ROLLCHECK_MEMORY"}:
                  .: {}
                  f:name: {}
                  f:valueFrom:
                    .: {}
                    f:resourceFieldRef: {}
                k:{"name":"ROLLCHECK_NODE"}:
                  .: {}
                  f:name: {}
                  f:valueFrom:
                    .: {}
                    f:fieldRef: {}
                k:{"name":"ROLLCHECK_VARIANT"}:
                  .: {}
                  f:name: {}
                  f:value: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:lifecycle:
                .: {}
                f:preStop:
                  .: {}
                  f:exec:
                    .: {}
                    f:command: {}
              f:livenessProbe:
                .: {}
                f:failureThreshold: {}
                f:periodSeconds: {}
                f:successThreshold: {}
                f:tcpSocket:
                  .: {}
                  f:port: {}
                f:timeoutSeconds: {}
              f:name: {}
              f:readinessProbe:
                .: {}
                f:failureThreshold: {}
                f:httpGet:
                  .: {}
                  f:path: {}
                  f:port: {}
                  f:scheme: {}
                f:periodSeconds: {}
                f:successThreshold: {}
                f:timeoutSeconds: {}
              f:resources:
                .: {}
                f:limits:
                  .: {}
                  f:cpu: {}
                  f:memory: {}
                f:requests:
                  .: {}
                  f:cpu: {}
                  f:memory: {}
              f:securityContext:
                .: {}
                f:capabilities:
                  .: {}
                  f:drop: {}
                f:runAsUser: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
              f:volumeMounts:
                .: {}
                k:{"mountPath":"/rollcheck/scratch"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
                k:{"mountPath":"/rollcheck/settings"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
                  f:readOnly: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:hostname: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext:
            .: {}
            f:fsGroup: {}
            f:seccompProfile:
              .: {}
              f:type: {}
          f:subdomain: {}
          f:terminationGracePeriodSeconds: {}
          f:tolerations: {}
          f:volumes:
            .: {}
            k:{"name":"rollcheck-identity"}:
              .: {}
              f:name: {}
              f:projected:
                .: {}
                f:defaultMode: {}
                f:sources: {}
            k:{"name":"rollcheck-keys"}:
              .: {}
              f:name: {}
              f:secret:
                .: {}
                f:defaultMode: {}
                f:optional: {}
                f:secretName: {}
            k:{"name":"rollcheck-scratch"}:
              .: {}
              f:emptyDir:
                .: {}
                f:sizeLimit: {}
              f:name: {}
            k:{"name":"rollcheck-settings"}:
              .: {}
              f:configMap:
                .: {}
                f:defaultMode: {}
                f:name: {}
                f:optional: {}
              f:name: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:40:07Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"Initialized"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodReadyToStartContainers"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodScheduled"}:
              f:observedGeneration: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:hostIP: {}
          f:hostIPs: {}
          f:observedGeneration: {}
          f:phase: {}
          f:podIP: {}
          f:podIPs:
            .: {}
            k:{"ip":"198.18.0.10"}:
              .: {}
              f:ip: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    name: demo-rich-0-2
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: demo-rich-0
      uid: ac054e8f-fe81-4653-83f2-7211fe82926a
    resourceVersion: "136"
    uid: 27f2d266-508b-453d-9472-0c649caffcbc
  spec:
    affinity:
      nodeAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - preference:
            matchExpressions:
            - key: rollcheck.dev/spare
              operator: DoesNotExist
          weight: 1
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                rollcheck.dev/noisy: "yes"
            topologyKey: kubernetes.io/hostname
          weight: 1
    containers:
    - env:
      - name: LWS_LEADER_ADDRESS
        value: demo-rich-0.demo-rich.default
      - name: LWS_GROUP_SIZE
        value: "3"
      - name: LWS_WORKER_INDEX
        value: "2"
      - name: ROLLCHECK_VARIANT
        value: rich
      - name: ROLLCHECK_NODE
        valueFrom:
          fieldRef:
            apiVersion: v1
            fieldPath: spec.nodeName
      - name: ROLLCHECK_MEMORY
        valueFrom:
          resourceFieldRef:
            divisor: "0"
            resource: limits.memory
      image: example.com/server:1
      imagePullPolicy: IfNotPresent
      lifecycle:
        preStop:
          exec:
            command:
            - "true"
      livenessProbe:
        failureThreshold: 3
        periodSeconds: 30
        successThreshold: 1
        tcpSocket:
          port: 8080
        timeoutSeconds: 1
      name: worker
      readinessProbe:
        failureThreshold: 3
        httpGet:
          path: /ready
          port: 8080
          scheme: HTTP
        periodSeconds: 10
        successThreshold: 1
        timeoutSeconds: 1
      resources:
        limits:
          cpu: "1"
          memory: 2Gi
        requests:
          cpu: 500m
          memory: 2Gi
      securityContext:
        capabilities:
          drop:
          - NET_RAW
        runAsUser: 1000
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /rollcheck/scratch
        name: rollcheck-scratch
      - mountPath: /rollcheck/settings
        name: rollcheck-settings
        readOnly: true
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-9ch6f
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: demo-rich-0-2
    nodeName: node-a
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext:
      fsGroup: 2000
      seccompProfile:
        type: RuntimeDefault
    serviceAccount: default
    serviceAccountName: default
    subdomain: demo-rich
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoSchedule
      key: rollcheck.dev/spare
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - emptyDir:
        sizeLimit: 1Gi
      name: rollcheck-scratch
    - configMap:
        defaultMode: 420
        name: rollcheck-settings
        optional: true
      name: rollcheck-settings
    - name: rollcheck-keys
      secret:
        defaultMode: 420
        optional: true
        secretName: rollcheck-keys
    - name: rollcheck-identity
      projected:
        defaultMode: 420
        sources:
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.name
              path: name
        - serviceAccountToken:
            expirationSeconds: 3600
            path: token
    - name: kube-api-access-9ch6f
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    containerStatuses:
    - containerID: containerd://327e672274990a8c7a9ca419c4fa84d6a2215341d0855e8934483730f65477c1
      image: example.com/server:1
      imageID: sha256:0eef68a0b9e16023b514b3eafc94017d9958e711e06d429cb92c151c2fcbb746
      lastState: {}
      name: worker
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T10:40:07Z"
    hostIP: 192.0.2.1
    hostIPs:
    - ip: 192.0.2.1
    observedGeneration: 1
    phase: Running
    podIP: 198.18.0.10
    podIPs:
    - ip: 198.18.0.10
    qosClass: Burstable
    startTime: "2026-12-25T10:40:07Z"
- apiVersion: apps/v1
  data:
    spec:
      template:
        $patch: replace
        metadata:
          annotations:
            leaderworkerset.sigs.k8s.io/leader-name: demo-rich-1
            leaderworkerset.sigs.k8s.io/size: "3"
          labels:
            leaderworkerset.sigs.k8s.io/group-index: "1"
            leaderworkerset.sigs.k8s.io/group-key: 10cee6e89a27156b6551a5b836435721524691c8
            leaderworkerset.sigs.k8s.io/name: demo-rich
            leaderworkerset.sigs.k8s.io/template-revision-hash: 65d89df7fb
        spec:
          affinity:
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - preference:
                  matchExpressions:
                  - key: rollcheck.dev/spare
                    operator: DoesNotExist
                weight: 1
            podAntiAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - podAffinityTerm:
                  labelSelector:
                    matchLabels:
                      rollcheck.dev/noisy: "yes"
                  topologyKey: kubernetes.io/hostname
                weight: 1
          containers:
          - env:
            - name: ROLLCHECK_VARIANT
              value: rich
            - name: ROLLCHECK_NODE
              valueFrom:
                fieldRef:
                  apiVersion: v1
                  fieldPath: spec.nodeName
            - name: ROLLCHECK_MEMORY
              valueFrom:
                resourceFieldRef:
                  divisor: "0"
                  resource: limits.memory
            image: example.com/server:1
            imagePullPolicy: IfNotPresent
            lifecycle:
              preStop:
                exec:
                  command:
                  - "true"
            livenessProbe:
              failureThreshold: 3
              periodSeconds: 30
              successThreshold: 1
              tcpSocket:
                port: 8080
              timeoutSeconds: 1
            name: worker
            readinessProbe:
              failureThreshold: 3
              httpGet:
                path: /ready
                port: 8080
                scheme: HTTP
              periodSeconds: 10
              successThreshold: 1
              timeoutSeconds: 1
            resources:
              limits:
                cpu: "1"
                memory: 2Gi
              requests:
                cpu: 500m
                memory: 2Gi
            securityContext:
              capabilities:
                drop:
                - NET_RAW
              runAsUser: 1000
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
            volumeMounts:
            - mountPath: /rollcheck/scratch
              name: rollcheck-scratch
            - mountPath: /rollcheck/settings
              name: rollcheck-settings
              readOnly: true
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext:
            fsGroup: 2000
            seccompProfile:
              type: RuntimeDefault
          terminationGracePeriodSeconds: 30
          tolerations:
          - effect: NoSchedule
            key: rollcheck.dev/spare
            operator: Exists
          volumes:
          - emptyDir:
              sizeLimit: 1Gi
            name: rollcheck-scratch
          - configMap:
              defaultMode: 420
              name: rollcheck-settings
              optional: true
            name: rollcheck-settings
          - name: rollcheck-keys
            secret:
              defaultMode: 420
              optional: true
              secretName: rollcheck-keys
          - name: rollcheck-identity
            projected:
              defaultMode: 420
              sources:
              - downwardAPI:
                  items:
                  - fieldRef:
                      apiVersion: v1
                      fieldPath: metadata.name
                    path: name
              - serviceAccountToken:
                  expirationSeconds: 3600
                  path: token
  kind: ControllerRevision
  metadata:
    creationTimestamp: "2026-12-25T10:40:07Z"
    labels:
      controller.kubernetes.io/hash: 6855b5d6f
      leaderworkerset.sigs.k8s.io/group-index: "1"
      leaderworkerset.sigs.k8s.io/group-key: 10cee6e89a27156b6551a5b836435721524691c8
      leaderworkerset.sigs.k8s.io/name: demo-rich
      leaderworkerset.sigs.k8s.io/template-revision-hash: 65d89df7fb
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data: {}
        f:metadata:
          f:labels:
            .: {}
            f:controller.kubernetes.io/hash: {}
            f:leaderworkerset.sigs.k8s.io/group-index: {}
            f:leaderworkerset.sigs.k8s.io/group-key: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"51d59bad-89d6-42b7-b711-b4960c14905b"}: {}
        f:revision: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:40:07Z"
    name: demo-rich-1-6855b5d6f
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: demo-rich-1
      uid: 51d59bad-89d6-42b7-b711-b4960c14905b
    resourceVersion: "134"
    uid: 2cb68f4d-5ead-4f1e-b296-d8060ccaaf8d
  revision: 1
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      leaderworkerset.sigs.k8s.io/leader-name: demo-rich-1
      leaderworkerset.sigs.k8s.io/size: "3"
    creationTimestamp: "2026-12-25T10:40:07Z"
    generateName: demo-rich-1-
    generation: 1
    labels:
      apps.kubernetes.io/pod-index: "1"
      controller-revision-hash: demo-rich-1-6855b5d6f
      leaderworkerset.sigs.k8s.io/group-index: "1"
      leaderworkerset.sigs.k8s.io/group-key: 10cee6e89a27156b6551a5b836435721524691c8
      leaderworkerset.sigs.k8s.io/name: demo-rich
      leaderworkerset.sigs.k8s.io/template-revision-hash: 65d89df7fb
      leaderworkerset.sigs.k8s.io/worker-index: "1"
      statefulset.kubernetes.io/pod-name: demo-rich-1-1
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:leaderworkerset.sigs.k8s.io/leader-name: {}
            f:leaderworkerset.sigs.k8s.io/size: {}
          f:generateName: {}
          f:labels:
            .: {}
            f:apps.kubernetes.io/pod-index: {}
            f:controller-revision-hash: {}
            f:leaderworkerset.sigs.k8s.io/group-index: {}
            f:leaderworkerset.sigs.k8s.io/group-key: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
            f:statefulset.kubernetes.io/pod-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"51d59bad-89d6-42b7-b711-b4960c14905b"}: {}
        f:spec:
          f:affinity:
            .: {}
            f:nodeAffinity:
              .: {}
              f:preferredDuringSchedulingIgnoredDuringExecution: {}
            f:podAntiAffinity:
              .: {}
              f:preferredDuringSchedulingIgnoredDuringExecution: {}
          f:containers:
            k:{"name":"worker"}:
              .: {}
              f:env:
                .: {}
                k:{"name":"ROLLCHECK_MEMORY"}:
                  .: {}
                  f:name: {}
                  f:valueFrom:
                    .: {}
                    f:resourceFieldRef: {}
                k:{"name":"ROLLCHECK_NODE"}:
                  .: {}
                  f:name: {}
                  f:valueFrom:
                    .: {}
                    f:fieldRef: {}
                k:{"name":"ROLLCHECK_VARIANT"}:
                  .: {}
                  f:name: {}
                  f:value: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:lifecycle:
                .: {}
                f:preStop:
                  .: {}
                  f:exec:
                    .: {}
                    f:command: {}
              f:livenessProbe:
                .: {}
                f:failureThreshold: {}
                f:periodSeconds: {}
                f:successThreshold: {}
                f:tcpSocket:
                  .: {}
                  f:port: {}
                f:timeoutSeconds: {}
              f:name: {}
              f:readinessProbe:
                .: {}
                f:failureThreshold: {}
                f:httpGet:
                  .: {}
                  f:path: {}
                  f:port: {}
                  f:scheme: {}
                f:periodSeconds: {}
                f:successThreshold: {}
                f:timeoutSeconds: {}
              f:resources:
                .: {}
                f:limits:
                  .: {}
                  f:cpu: {}
                  f:memory: {}
                f:requests:
                  .: {}
                  f:cpu: {}
                  f:memory: {}
              f:securityContext:
                .: {}
                f:capabilities:
                  .: {}
                  f:drop: {}
                f:runAsUser: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
              f:volumeMounts:
                .: {}
                k:{"mountPath":"/rollcheck/scratch"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
                k:{"mountPath":"/rollcheck/settings"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
                  f:readOnly: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:hostname: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext:
            .: {}
            f:fsGroup: {}
            f:seccompProfile:
              .: {}
              f:type: {}
          f:subdomain: {}
          f:terminationGracePeriodSeconds: {}
          f:tolerations: {}
          f:volumes:
            .: {}
            k:{"name":"rollcheck-identity"}:
              .: {}
              f:name: {}
              f:projected:
                .: {}
                f:defaultMode: {}
                f:sources: {}
            k:{"name":"rollcheck-keys"}:
              .: {}
              f:name: {}
              f:secret:
                .: {}
                f:defaultMode: {}
                f:optional: {}
                f:secretName: {}
            k:{"name":"rollcheck-scratch"}:
              .: {}
              f:emptyDir:
                .: {}
                f:sizeLimit: {}
              f:name: {}
            k:{"name":"rollcheck-settings"}:
              .: {}
              f:configMap:
                .: {}
                f:defaultMode: {}
                f:name: {}
                f:optional: {}
              f:name: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:40:07Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"Initialized"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodReadyToStartContainers"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodScheduled"}:
              f:observedGeneration: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:hostIP: {}
          f:hostIPs: {}
          f:observedGeneration: {}
          f:phase: {}
          f:podIP: {}
          f:podIPs:
            .: {}
            k:{"ip":"198.18.0.11"}:
              .: {}
              f:ip: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    name: demo-rich-1-1
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: demo-rich-1
      uid: 51d59bad-89d6-42b7-b711-b4960c14905b
    resourceVersion: "148"
    uid: 42c3d6ec-5b3d-43b0-bb30-dcd9e931563a
  spec:
    affinity:
      nodeAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - preference:
            matchExpressions:
            - key: rollcheck.dev/spare
              operator: DoesNotExist
          weight: 1
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                rollcheck.dev/noisy: "yes"
            topologyKey: kubernetes.io/hostname
          weight: 1
    containers:
    - env:
      - name: LWS_LEADER_ADDRESS
        value: demo-rich-1.demo-rich.default
      - name: LWS_GROUP_SIZE
        value: "3"
      - name: LWS_WORKER_INDEX
        value: "1"
      - name: ROLLCHECK_VARIANT
        value: rich
      - name: ROLLCHECK_NODE
        valueFrom:
          fieldRef:
            apiVersion: v1
            fieldPath: spec.nodeName
      - name: ROLLCHECK_MEMORY
        valueFrom:
          resourceFieldRef:
            divisor: "0"
            resource: limits.memory
      image: example.com/server:1
      imagePullPolicy: IfNotPresent
      lifecycle:
        preStop:
          exec:
            command:
            - "true"
      livenessProbe:
        failureThreshold: 3
        periodSeconds: 30
        successThreshold: 1
        tcpSocket:
          port: 8080
        timeoutSeconds: 1
      name: worker
      readinessProbe:
        failureThreshold: 3
        httpGet:
          path: /ready
          port: 8080
          scheme: HTTP
        periodSeconds: 10
        successThreshold: 1
        timeoutSeconds: 1
      resources:
        limits:
          cpu: "1"
          memory: 2Gi
        requests:
          cpu: 500m
          memory: 2Gi
      securityContext:
        capabilities:
          drop:
          - NET_RAW
        runAsUser: 1000
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /rollcheck/scratch
        name: rollcheck-scratch
      - mountPath: /rollcheck/settings
        name: rollcheck-settings
        readOnly: true
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-4dd9b
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: demo-rich-1-1
    nodeName: node-b
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext:
      fsGroup: 2000
      seccompProfile:
        type: RuntimeDefault
    serviceAccount: default
    serviceAccountName: default
    subdomain: demo-rich
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoSchedule
      key: rollcheck.dev/spare
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - emptyDir:
        sizeLimit: 1Gi
      name: rollcheck-scratch
    - configMap:
        defaultMode: 420
        name: rollcheck-settings
        optional: true
      name: rollcheck-settings
    - name: rollcheck-keys
      secret:
        defaultMode: 420
        optional: true
        secretName: rollcheck-keys
    - name: rollcheck-identity
      projected:
        defaultMode: 420
        sources:
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.name
              path: name
        - serviceAccountToken:
            expirationSeconds: 3600
            path: token
    - name: kube-api-access-4dd9b
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    containerStatuses:
    - containerID: containerd://42dd1a1418a7d64272cb0b393df85a047c36c9ca9fc1db05f593d4fed9158ef8
      image: example.com/server:1
      imageID: sha256:0eef68a0b9e16023b514b3eafc94017d9958e711e06d429cb92c151c2fcbb746
      lastState: {}
      name: worker
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T10:40:07Z"
    hostIP: 192.0.2.2
    hostIPs:
    - ip: 192.0.2.2
    observedGeneration: 1
    phase: Running
    podIP: 198.18.0.11
    podIPs:
    - ip: 198.18.0.11
    qosClass: Burstable
    startTime: "2026-12-25T10:40:07Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      leaderworkerset.sigs.k8s.io/leader-name: demo-rich-1
      leaderworkerset.sigs.k8s.io/size: "3"
    creationTimestamp: "2026-12-25T10:40:07Z"
    generateName: demo-rich-1-
    generation: 1
    labels:
      apps.kubernetes.io/pod-index: "2"
      controller-revision-hash: demo-rich-1-6855b5d6f
      leaderworkerset.sigs.k8s.io/group-index: "1"
      leaderworkerset.sigs.k8s.io/group-key: 10cee6e89a27156b6551a5b836435721524691c8
      leaderworkerset.sigs.k8s.io/name: demo-rich
      leaderworkerset.sigs.k8s.io/template-revision-hash: 65d89df7fb
      leaderworkerset.sigs.k8s.io/worker-index: "2"
      statefulset.kubernetes.io/pod-name: demo-rich-1-2
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:leaderworkerset.sigs.k8s.io/leader-name: {}
            f:leaderworkerset.sigs.k8s.io/size: {}
          f:generateName: {}
          f:labels:
            .: {}
            f:apps.kubernetes.io/pod-index: {}
            f:controller-revision-hash: {}
            f:leaderworkerset.sigs.k8s.io/group-index: {}
            f:leaderworkerset.sigs.k8s.io/group-key: {}
            f:leaderworkerset.sigs.k8s.io/name: {}
            f:leaderworkerset.sigs.k8s.io/template-revision-hash: {}
            f:statefulset.kubernetes.io/pod-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"51d59bad-89d6-42b7-b711-b4960c14905b"}: {}
        f:spec:
          f:affinity:
            .: {}
            f:nodeAffinity:
              .: {}
              f:preferredDuringSchedulingIgnoredDuringExecution: {}
            f:podAntiAffinity:
              .: {}
              f:preferredDuringSchedulingIgnoredDuringExecution: {}
          f:containers:
            k:{"name":"worker"}:
              .: {}
              f:env:
                .: {}
                k:{"name":"ROLLCHECK_MEMORY"}:
                  .: {}
                  f:name: {}
                  f:valueFrom:
                    .: {}
                    f:resourceFieldRef: {}
                k:{"name":"ROLLCHECK_NODE"}:
                  .: {}
                  f:name: {}
                  f:valueFrom:
                    .: {}
                    f:fieldRef: {}
                k:{"name":"ROLLCHECK_VARIANT"}:
                  .: {}
                  f:name: {}
                  f:value: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:lifecycle:
                .: {}
                f:preStop:
                  .: {}
                  f:exec:
                    .: {}
                    f:command: {}
              f:livenessProbe:
                .: {}
                f:failureThreshold: {}
                f:periodSeconds: {}
                f:successThreshold: {}
                f:tcpSocket:
                  .: {}
                  f:port: {}
                f:timeoutSeconds: {}
              f:name: {}
              f:readinessProbe:
                .: {}
                f:failureThreshold: {}
                f:httpGet:
                  .: {}
                  f:path: {}
                  f:port: {}
                  f:scheme: {}
                f:periodSeconds: {}
                f:successThreshold: {}
                f:timeoutSeconds: {}
              f:resources:
                .: {}
                f:limits:
                  .: {}
                  f:cpu: {}
                  f:memory: {}
                f:requests:
                  .: {}
                  f:cpu: {}
                  f:memory: {}
              f:securityContext:
                .: {}
                f:capabilities:
                  .: {}
                  f:drop: {}
                f:runAsUser: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
              f:volumeMounts:
                .: {}
                k:{"mountPath":"/rollcheck/scratch"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
                k:{"mountPath":"/rollcheck/settings"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
                  f:readOnly: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:hostname: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext:
            .: {}
            f:fsGroup: {}
            f:seccompProfile:
              .: {}
              f:type: {}
          f:subdomain: {}
          f:terminationGracePeriodSeconds: {}
          f:tolerations: {}
          f:volumes:
            .: {}
            k:{"name":"rollcheck-identity"}:
              .: {}
              f:name: {}
              f:projected:
                .: {}
                f:defaultMode: {}
                f:sources: {}
            k:{"name":"rollcheck-keys"}:
              .: {}
              f:name: {}
              f:secret:
                .: {}
                f:defaultMode: {}
                f:optional: {}
                f:secretName: {}
            k:{"name":"rollcheck-scratch"}:
              .: {}
              f:emptyDir:
                .: {}
                f:sizeLimit: {}
              f:name: {}
            k:{"name":"rollcheck-settings"}:
              .: {}
              f:configMap:
                .: {}
                f:defaultMode: {}
                f:name: {}
                f:optional: {}
              f:name: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:40:07Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"Initialized"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodReadyToStartContainers"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodScheduled"}:
              f:observedGeneration: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:observedGeneration: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:hostIP: {}
          f:hostIPs: {}
          f:observedGeneration: {}
          f:phase: {}
          f:podIP: {}
          f:podIPs:
            .: {}
            k:{"ip":"198.18.0.12"}:
              .: {}
              f:ip: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:40:07Z"
    name: demo-rich-1-2
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: demo-rich-1
      uid: 51d59bad-89d6-42b7-b711-b4960c14905b
    resourceVersion: "151"
    uid: 22ca06cd-f90b-44b2-b24f-0a72c3e7aec7
  spec:
    affinity:
      nodeAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - preference:
            matchExpressions:
            - key: rollcheck.dev/spare
              operator: DoesNotExist
          weight: 1
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                rollcheck.dev/noisy: "yes"
            topologyKey: kubernetes.io/hostname
          weight: 1
    containers:
    - env:
      - name: LWS_LEADER_ADDRESS
        value: demo-rich-1.demo-rich.default
      - name: LWS_GROUP_SIZE
        value: "3"
      - name: LWS_WORKER_INDEX
        value: "2"
      - name: ROLLCHECK_VARIANT
        value: rich
      - name: ROLLCHECK_NODE
        valueFrom:
          fieldRef:
            apiVersion: v1
            fieldPath: spec.nodeName
      - name: ROLLCHECK_MEMORY
        valueFrom:
          resourceFieldRef:
            divisor: "0"
            resource: limits.memory
      image: example.com/server:1
      imagePullPolicy: IfNotPresent
      lifecycle:
        preStop:
          exec:
            command:
            - "true"
      livenessProbe:
        failureThreshold: 3
        periodSeconds: 30
        successThreshold: 1
        tcpSocket:
          port: 8080
        timeoutSeconds: 1
      name: worker
      readinessProbe:
        failureThreshold: 3
        httpGet:
          path: /ready
          port: 8080
          scheme: HTTP
        periodSeconds: 10
        successThreshold: 1
        timeoutSeconds: 1
      resources:
        limits:
          cpu: "1"
          memory: 2Gi
        requests:
          cpu: 500m
          memory: 2Gi
      securityContext:
        capabilities:
          drop:
          - NET_RAW
        runAsUser: 1000
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /rollcheck/scratch
        name: rollcheck-scratch
      - mountPath: /rollcheck/settings
        name: rollcheck-settings
        readOnly: true
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-nnzn5
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: demo-rich-1-2
    nodeName: node-c
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext:
      fsGroup: 2000
      seccompProfile:
        type: RuntimeDefault
    serviceAccount: default
    serviceAccountName: default
    subdomain: demo-rich
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoSchedule
      key: rollcheck.dev/spare
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - emptyDir:
        sizeLimit: 1Gi
      name: rollcheck-scratch
    - configMap:
        defaultMode: 420
        name: rollcheck-settings
        optional: true
      name: rollcheck-settings
    - name: rollcheck-keys
      secret:
        defaultMode: 420
        optional: true
        secretName: rollcheck-keys
    - name: rollcheck-identity
      projected:
        defaultMode: 420
        sources:
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.name
              path: name
        - serviceAccountToken:
            expirationSeconds: 3600
            path: token
    - name: kube-api-access-nnzn5
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:40:07Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    containerStatuses:
    - containerID: containerd://bf2ab7fa489260e64ccfc9c5519f1ece8377fefdeb6a5ea8712409130249d771
      image: example.com/server:1
      imageID: sha256:0eef68a0b9e16023b514b3eafc94017d9958e711e06d429cb92c151c2fcbb746
      lastState: {}
      name: worker
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T10:40:07Z"
    hostIP: 192.0.2.3
    hostIPs:
    - ip: 192.0.2.3
    observedGeneration: 1
    phase: Running
    podIP: 198.18.0.12
    podIPs:
    - ip: 198.18.0.12
    qosClass: Burstable
    startTime: "2026-12-25T10:40:07Z"
kind: List
