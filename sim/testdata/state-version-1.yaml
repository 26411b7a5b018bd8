# rollcheck state, version 1, Kubernetes 1.34.3
apiVersion: v1
items:
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2000-01-01T00:20:00Z"
    labels:
      kubernetes.io/metadata.name: shop
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:kubernetes.io/metadata.name: {}
      manager: rollcheck
      operation: Update
      time: "2000-01-01T00:20:00Z"
    name: shop
    resourceVersion: "14"
    uid: 75900b01-2d11-4e83-9043-a100966092c5
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: example.com/v1
  kind: App
  metadata:
    creationTimestamp: "2000-01-01T00:20:00Z"
    generation: 1
    managedFields:
    - apiVersion: example.com/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:image: {}
          f:replicas: {}
      manager: rollcheck
      operation: Apply
      time: "2000-01-01T00:20:00Z"
    name: demo
    namespace: shop
    resourceVersion: "15"
    uid: 6b976540-8a9f-4913-9f80-14fda8bd0d55
  spec:
    image: app:1
    replicas: 3
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    creationTimestamp: "2000-01-01T00:20:00Z"
    name: default
    namespace: shop
    resourceVersion: "16"
    uid: cc183e7c-6576-4fe0-8bc8-70445e7e4548
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2000-01-01T00:20:00Z"
    generateName: demo-
    generation: 1
    labels:
      app: demo
      hash: 91c2b241
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"6b976540-8a9f-4913-9f80-14fda8bd0d55"}: {}
        f:spec:
          f:containers:
            k:{"name":"app"}:
              .: {}
              f:env:
                .: {}
                k:{"name":"SETTING"}:
                  .: {}
                  f:name: {}
                  f:value: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: manager
      operation: Update
      time: "2000-01-01T00:20:00Z"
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
      time: "2000-01-01T00:20:02Z"
    name: demo-0
    namespace: shop
    ownerReferences:
    - apiVersion: example.com/v1
      blockOwnerDeletion: true
      controller: true
      kind: App
      name: demo
      uid: 6b976540-8a9f-4913-9f80-14fda8bd0d55
    resourceVersion: "26"
    uid: 811f6857-73a2-4b70-a081-e8348c57159f
  spec:
    containers:
    - env:
      - name: SETTING
        value: 6b976540-8a9f-4913-9f80-14fda8bd0d55
      image: app:1
      imagePullPolicy: IfNotPresent
      name: app
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-dzngt
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-a
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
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
    - name: kube-api-access-dzngt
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
      lastTransitionTime: "2000-01-01T00:20:00Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2000-01-01T00:20:02Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2000-01-01T00:20:00Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2000-01-01T00:20:02Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2000-01-01T00:20:02Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    containerStatuses:
    - containerID: containerd://988a28437075998ab11f7388658e527131c6e24e67e596ea919bcf3527c14212
      image: app:1
      imageID: sha256:d2bb92ca7c6d792d8403126683c765d9803c413c0d528e8bef979c138e93a0a1
      lastState: {}
      name: app
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2000-01-01T00:20:02Z"
    hostIP: 192.0.2.1
    hostIPs:
    - ip: 192.0.2.1
    observedGeneration: 1
    phase: Running
    podIP: 198.18.0.1
    podIPs:
    - ip: 198.18.0.1
    qosClass: BestEffort
    startTime: "2000-01-01T00:20:00Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2000-01-01T00:20:00Z"
    generateName: demo-
    generation: 1
    labels:
      app: demo
      hash: 91c2b241
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"6b976540-8a9f-4913-9f80-14fda8bd0d55"}: {}
        f:spec:
          f:containers:
            k:{"name":"app"}:
              .: {}
              f:env:
                .: {}
                k:{"name":"SETTING"}:
                  .: {}
                  f:name: {}
                  f:value: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: manager
      operation: Update
      time: "2000-01-01T00:20:00Z"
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
      time: "2000-01-01T00:20:02Z"
    name: demo-1
    namespace: shop
    ownerReferences:
    - apiVersion: example.com/v1
      blockOwnerDeletion: true
      controller: true
      kind: App
      name: demo
      uid: 6b976540-8a9f-4913-9f80-14fda8bd0d55
    resourceVersion: "27"
    uid: 214ca6bc-d842-4c5b-97c6-9935a217c878
  spec:
    containers:
    - env:
      - name: SETTING
        value: 6b976540-8a9f-4913-9f80-14fda8bd0d55
      image: app:1
      imagePullPolicy: IfNotPresent
      name: app
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-hmhtb
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-b
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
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
    - name: kube-api-access-hmhtb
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
      lastTransitionTime: "2000-01-01T00:20:00Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2000-01-01T00:20:02Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2000-01-01T00:20:00Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2000-01-01T00:20:02Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2000-01-01T00:20:02Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    containerStatuses:
    - containerID: containerd://82e7e13e42dbc5f39212cc280511214b760150b793544e9bffde707a99bc0658
      image: app:1
      imageID: sha256:d2bb92ca7c6d792d8403126683c765d9803c413c0d528e8bef979c138e93a0a1
      lastState: {}
      name: app
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2000-01-01T00:20:02Z"
    hostIP: 192.0.2.2
    hostIPs:
    - ip: 192.0.2.2
    observedGeneration: 1
    phase: Running
    podIP: 198.18.0.2
    podIPs:
    - ip: 198.18.0.2
    qosClass: BestEffort
    startTime: "2000-01-01T00:20:00Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2000-01-01T00:20:00Z"
    generateName: demo-
    generation: 1
    labels:
      app: demo
      hash: 91c2b241
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"6b976540-8a9f-4913-9f80-14fda8bd0d55"}: {}
        f:spec:
          f:containers:
            k:{"name":"app"}:
              .: {}
              f:env:
                .: {}
                k:{"name":"SETTING"}:
                  .: {}
                  f:name: {}
                  f:value: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: manager
      operation: Update
      time: "2000-01-01T00:20:00Z"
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
      time: "2000-01-01T00:20:02Z"
    name: demo-2
    namespace: shop
    ownerReferences:
    - apiVersion: example.com/v1
      blockOwnerDeletion: true
      controller: true
      kind: App
      name: demo
      uid: 6b976540-8a9f-4913-9f80-14fda8bd0d55
    resourceVersion: "28"
    uid: bd0ef37c-51ee-4d4c-9601-b4411de74f73
  spec:
    containers:
    - env:
      - name: SETTING
        value: 6b976540-8a9f-4913-9f80-14fda8bd0d55
      image: app:1
      imagePullPolicy: IfNotPresent
      name: app
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-zjskb
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-c
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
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
    - name: kube-api-access-zjskb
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
      lastTransitionTime: "2000-01-01T00:20:00Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2000-01-01T00:20:02Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2000-01-01T00:20:00Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2000-01-01T00:20:02Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2000-01-01T00:20:02Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    containerStatuses:
    - containerID: containerd://1b515031f9dd749062feba398d04624c3ba31a755ad566fd1d186b88c9da394c
      image: app:1
      imageID: sha256:d2bb92ca7c6d792d8403126683c765d9803c413c0d528e8bef979c138e93a0a1
      lastState: {}
      name: app
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2000-01-01T00:20:02Z"
    hostIP: 192.0.2.3
    hostIPs:
    - ip: 192.0.2.3
    observedGeneration: 1
    phase: Running
    podIP: 198.18.0.3
    podIPs:
    - ip: 198.18.0.3
    qosClass: BestEffort
    startTime: "2000-01-01T00:20:00Z"
kind: List
