# What the generator needs to know beyond the Go types. A name is a Go type, or
# "Type.jsonField". A field that is not named here is set by chance if it is
# optional, to a small number, a plain word or a filled struct.

# Optional in Go, but a valid object needs them.
always: [
  Pod.spec, Deployment.spec, StatefulSet.spec, ReplicaSet.spec, DaemonSet.spec, Job.spec, Service.spec, Lease.spec, Node.spec,
  PersistentVolume.spec, PersistentVolumeClaim.spec, PodDisruptionBudget.spec, HorizontalPodAutoscaler.spec,
  ReplicaSetSpec.template, PodTemplateSpec.spec, Container.image, LocalObjectReference.name, ExecAction.command,
  SecretVolumeSource.secretName, EphemeralVolumeSource.volumeClaimTemplate, ImageVolumeSource.reference, PodDNSConfigOption.name,
  PodAffinityTerm.labelSelector, TopologySpreadConstraint.labelSelector, HostAlias.ip, ServiceSpec.ports, ServicePort.name,
  PersistentVolumeClaimSpec.accessModes, PersistentVolumeClaimSpec.resources, PersistentVolumeSpec.accessModes, PersistentVolumeSpec.capacity,
  StorageOSVolumeSource.volumeName, StorageOSPersistentVolumeSource.volumeName, ScaleIOVolumeSource.volumeName,
  ScaleIOPersistentVolumeSource.volumeName, ControllerRevision.data, AggregationRule.clusterRoleSelectors,
]

# Seldom valid, or seldom used.
rare: [
  PodSpec.ephemeralContainers, PodSpec.priority, PodSpec.preemptionPolicy, PodSpec.overhead, PodSpec.hostUsers, PodSpec.hostPID,
  Container.volumeDevices, ContainerPort.hostPort, JobSpec.selector, EnvVarSource.fileKeyRef,
  ServiceSpec.clusterIPs, ServiceSpec.healthCheckNodePort, NodeSpec.configSource, NodeSpec.externalID, Event.eventTime,
  PersistentVolumeClaimSpec.dataSourceRef,
  VolumeSource.awsElasticBlockStore, VolumeSource.azureDisk, VolumeSource.azureFile, VolumeSource.cephfs, VolumeSource.cinder,
  VolumeSource.fc, VolumeSource.flexVolume, VolumeSource.flocker, VolumeSource.gcePersistentDisk, VolumeSource.gitRepo,
  VolumeSource.glusterfs, VolumeSource.image, VolumeSource.iscsi, VolumeSource.photonPersistentDisk, VolumeSource.portworxVolume,
  VolumeSource.quobyte, VolumeSource.rbd, VolumeSource.scaleIO, VolumeSource.storageos, VolumeSource.vsphereVolume,
]

# Exactly one field of each of these types, and of each of these lists, is set.
unions: [VolumeSource, PersistentVolumeSource, VolumeProjection, ProbeHandler, LifecycleHandler, EnvVarSource]
exclusive:
- [EnvVar.value, EnvVar.valueFrom]
- [EnvFromSource.configMapRef, EnvFromSource.secretRef]
- [DownwardAPIVolumeFile.fieldRef, DownwardAPIVolumeFile.resourceFieldRef]
- [VolumeMount.subPath, VolumeMount.subPathExpr, VolumeMount.neither]
- [PodResourceClaim.resourceClaimName, PodResourceClaim.resourceClaimTemplateName]
- [PodDisruptionBudgetSpec.minAvailable, PodDisruptionBudgetSpec.maxUnavailable]
- [FlockerVolumeSource.datasetName, FlockerVolumeSource.datasetUUID]

# Values to choose from. "#" becomes a number that is new each time.
values:
  Time: ["2020-01-02T03:04:05Z"]
  MicroTime: ["2020-01-02T03:04:05.123456Z"]
  Quantity: [1Gi, 1024Mi, 0.5, "1e3", 1500m]
  IntOrString: [1, 2, 25%, 100%, 0]
  RawExtension: [{spec: {b: 1, a: "x#"}}, {kind: Thing, apiVersion: example.com/v1}]
  ObjectMeta:
  - {labels: {tier: front}}
  - {labels: {tier: back, example.com/team: "x#"}, annotations: {Example.com/Note: any text}}
  - {annotations: {note: "x#"}, finalizers: [example.com/hold]}
  - {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: "uid-#", controller: true}]}
  - {}
  PodTemplateSpec.metadata: [{labels: {tier: front}}, {annotations: {note: "x#"}}, {name: ignored, creationTimestamp: null}, {}]
  PersistentVolumeClaimTemplate.metadata: [{labels: {tier: front}}, {}]
  metadata labels tier: [front, front, back, null]
  metadata annotations: [{note: "x#"}, {other: x}, null]
  metadata finalizers: [[example.com/hold], [example.com/hold, example.com/more], null]
  LabelSelector:
  - {matchLabels: {role: db}}
  - {matchExpressions: [{key: role, operator: NotIn, values: [b, a]}, {key: zone, operator: Exists}]}
  - {}
  workload selector: [{matchLabels: {app: web}}, {matchExpressions: [{key: app, operator: In, values: [web, api]}]}]
  Protocol: [TCP, UDP, SCTP]

  # Pods
  PodSpec.serviceAccountName: &accounts [default, worker, worker]
  PodSpec.serviceAccount: *accounts
  PodSpec.priorityClassName: [high, system-cluster-critical]
  PodSpec.runtimeClassName: [sandbox]
  PodSpec.terminationGracePeriodSeconds: [600, 900, 600, 900, 0, -1]
  PodSpec.overhead: [{cpu: 100m}]
  PodSpec.resources: [{limits: {cpu: 64, memory: 64Gi}}, {requests: {cpu: 32}}, {requests: {cpu: 32, memory: 32Gi}, limits: {cpu: 32, memory: 32Gi}}, {}]
  RestartPolicy: [Always, OnFailure, Never]
  DNSPolicy: [ClusterFirst, ClusterFirstWithHostNet, Default]
  PreemptionPolicy: [Never, PreemptLowerPriority]
  OSName: [linux]
  HostAlias.ip: [10.1.2.3, "fd00::1"]
  PodDNSConfig.nameservers: [[10.1.2.3]]
  PodDNSConfig.searches: [[svc.example.com], [example.com.]]
  Container.image: &images [nginx, "nginx:latest", "nginx:1.#", "registry.example.com:5000/team/app", "Upper/Case",
    "app@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef",
    "app:latest@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"]
  ImageVolumeSource.reference: *images
  PullPolicy: [Always, IfNotPresent, Never]
  TerminationMessagePolicy: [File, FallbackToLogsOnError]
  ContainerRestartPolicy: [Always]
  Container.resizePolicy: [[{resourceName: cpu, restartPolicy: NotRequired}], [{resourceName: memory, restartPolicy: NotRequired}]]
  ContainerPort.containerPort: ["8000+#"]
  ContainerPort.hostPort: ["9000+#"]
  ResourceRequirements:
  - {requests: {cpu: 0.1, memory: 1024Mi}}
  - {limits: {cpu: 1000m, memory: 1.5Gi}}
  - {requests: {cpu: 100u, ephemeral-storage: 1e9}, limits: {cpu: "2"}}
  - {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 1000m, memory: 1024Mi, example.com/gpu: 1}}
  - {requests: {cpu: 0}, limits: {memory: 1Gi, hugepages-2Mi: 4Mi}}
  - {}
  EnvVarSource.fieldRef: [{fieldPath: metadata.name}, {fieldPath: status.podIP, apiVersion: v1}, {fieldPath: "metadata.labels['app']"}]
  DownwardAPIVolumeFile.fieldRef: [{fieldPath: metadata.labels}, {fieldPath: "metadata.annotations['note']"}]
  ResourceFieldSelector: [{resource: limits.cpu}, {resource: requests.memory, divisor: 1Mi}, {resource: limits.cpu, divisor: 1m}]
  HTTPGetAction.port: &ports [80, 8080, http]
  TCPSocketAction.port: *ports
  URIScheme: [HTTP, HTTPS]
  MountPropagationMode: [None, HostToContainer]
  RecursiveReadOnlyMode: [Disabled, IfPossible, Enabled]
  ProcMountType: [Default, Default, Default, Default, Default, Unmasked]
  SeccompProfile: &profiles [{type: RuntimeDefault}, {type: Unconfined}, {type: Localhost, localhostProfile: mine}]
  AppArmorProfile: *profiles
  WindowsSecurityContextOptions: [{runAsUserName: user}, {}]
  Sysctl: [{name: "net.core.x#", value: "1"}]
  PodFSGroupChangePolicy: [Always, OnRootMismatch]
  SupplementalGroupsPolicy: [Merge, Strict]
  PodSELinuxChangePolicy: [Recursive]
  Toleration:
  - {operator: Exists}
  - {key: dedicated, value: db, effect: NoSchedule}
  - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 10}
  NodeSelectorTerm:
  - {matchExpressions: [{key: zone, operator: In, values: [b, a]}, {key: cores, operator: Gt, values: ["4"]}]}
  - {matchExpressions: [{key: spot, operator: DoesNotExist}]}
  - {matchFields: [{key: metadata.name, operator: In, values: [node-a]}]}
  PodAffinityTerm.matchLabelKeys: [[tier]]
  PodAffinityTerm.mismatchLabelKeys: [[example.com/team]]
  TopologySpreadConstraint.matchLabelKeys: [[tier]]
  UnsatisfiableConstraintAction: [DoNotSchedule, ScheduleAnyway]
  NodeInclusionPolicy: [Honor, Ignore]
  Pod.status:
  - {phase: Running, podIP: 10.1.0.5, hostIP: 10.0.0.1, conditions: [{type: Ready, status: "True", lastTransitionTime: "2020-01-02T03:04:05Z"}]}
  - {phase: Running, podIPs: [{ip: 10.1.0.6}], observedGeneration: 1, startTime: "2020-01-02T03:04:05Z"}
  - {phase: Failed, reason: Evicted}
  - {phase: Pending, conditions: [{type: example.com/gate, status: "False"}]}

  # Volumes
  HostPathType: [Directory, FileOrCreate, ""]
  StorageMedium: [Memory]
  NFSVolumeSource.path: [/exports]
  ServiceAccountTokenProjection.expirationSeconds: [600, 7200]
  AzureDiskVolumeSource: [{diskName: d, diskURI: "https://account.example.com/d.vhd"}]
  FCVolumeSource: [{wwids: [w]}]
  ISCSIVolumeSource: &iscsi [{targetPortal: "10.0.0.1:3260", iqn: "iqn.2020-01.com.example:disk", lun: 0}]
  ISCSIPersistentVolumeSource: *iscsi
  QuobyteVolumeSource: [{registry: "registry:7861", volume: v}]
  SecretReference: [{name: "x#", namespace: default}]
  ObjectReference: [{kind: Pod, name: "x#", namespace: conformance}, {name: "x#", namespace: conformance, uid: "uid-#"}]
  PersistentVolumeClaimSpec.accessModes: &modes [[ReadWriteOnce], [ReadWriteMany, ReadOnlyMany], [ReadWriteOncePod]]
  PersistentVolumeSpec.accessModes: *modes
  PersistentVolumeClaimSpec.storageClassName: [standard, fast, ""]
  VolumeResourceRequirements: [{requests: {storage: 1024Mi}}, {requests: {storage: 2Gi}, limits: {storage: 1e10}}, {requests: {storage: 1.5Gi}}]
  PersistentVolumeSpec.capacity: [{storage: 1024Mi}, {storage: 10G}]
  PersistentVolumeMode: [Filesystem, Block]
  PersistentVolumeReclaimPolicy: [Retain, Delete]
  VolumeNodeAffinity: [{required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]}}]
  TypedLocalObjectReference: &sources
  - {kind: PersistentVolumeClaim, name: source}
  - {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: source}
  - {apiGroup: example.com, kind: Backup, name: source}
  TypedObjectReference: *sources
  VolumeBindingMode: [Immediate, WaitForFirstConsumer]
  TopologySelectorTerm: [{matchLabelExpressions: [{key: zone, values: ["x#"]}]}]
  PersistentVolumeClaim.status: [{phase: Bound, accessModes: [ReadWriteOnce], capacity: {storage: 1024Mi}}, {phase: Lost}, {}]
  PersistentVolume.status: [{phase: Available}, {phase: Bound, lastPhaseTransitionTime: "2020-01-02T03:04:05Z"}, {}]

  # Workloads
  DeploymentStrategy:
  - {type: Recreate}
  - {type: RollingUpdate}
  - {rollingUpdate: {maxSurge: 0}}
  - {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0, maxSurge: 200%}}
  - {}
  DeploymentSpec.progressDeadlineSeconds: [60, 1200]
  StatefulSetUpdateStrategy: [{type: OnDelete}, {type: RollingUpdate}, {type: RollingUpdate, rollingUpdate: {}}, {rollingUpdate: {partition: 2, maxUnavailable: 2}}, {}]
  StatefulSetSpec.volumeClaimTemplates:
  - [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}]
  - [{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: logs, labels: {a: b}},
      spec: {accessModes: [ReadWriteMany], storageClassName: fast, volumeMode: Block, resources: {requests: {storage: 1G}}}}]
  PodManagementPolicyType: [OrderedReady, Parallel]
  PersistentVolumeClaimRetentionPolicyType: [Retain, Delete]
  DaemonSetUpdateStrategy: [{type: OnDelete}, {type: RollingUpdate}, {rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}, {rollingUpdate: {maxUnavailable: 10%}}]
  CompletionMode: [Indexed, NonIndexed]
  PodReplacementPolicy: [Failed, TerminatingOrFailed]
  JobSpec.managedBy: [example.com/queue]
  SuccessPolicy: [{rules: [{succeededCount: 1}]}, {rules: [{succeededIndexes: "0-2"}]}]
  PodFailurePolicyRule:
  - {action: FailJob, onExitCodes: {operator: In, values: [1, 2]}}
  - {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}
  Deployment.status: &replicas
  - {replicas: 3, readyReplicas: 2, availableReplicas: 1, observedGeneration: 1}
  - {replicas: 1, terminatingReplicas: 1, conditions: [{type: Available, status: "True"}]}
  - {replicas: 1, readyReplicas: 2}
  ReplicaSet.status: *replicas
  StatefulSet.status: *replicas
  DaemonSet.status: [{desiredNumberScheduled: 3, numberReady: 1}, {numberReady: -1}]
  Job.status: [{active: 1, startTime: "2020-01-02T03:04:05Z"}, {active: 2, ready: 1}, {active: -1}]

  # Services
  ServiceType: [ClusterIP, NodePort, LoadBalancer, ExternalName]
  ServiceSpec.clusterIP: [None]
  ServiceSpec.clusterIPs: [[None]]
  ServiceSpec.externalIPs: [[192.0.2.1]]
  ServiceSpec.loadBalancerIP: [192.0.2.2]
  ServiceSpec.loadBalancerSourceRanges: [[192.0.2.0/24]]
  ServiceSpec.ipFamilies: [[IPv4]]
  ServiceSpec.trafficDistribution: [PreferClose, PreferClose, PreferSameNode]
  ServiceSpec.healthCheckNodePort: [80]
  ServicePort.port: ["80+#"]
  ServicePort.targetPort: *ports
  # A real server refuses a node port that another service has; see docs/conformance.md.
  ServicePort.nodePort: [0, 0, 0, 80]
  ServiceAffinity: [None, ClientIP]
  ServiceExternalTrafficPolicy: [Cluster, Local]
  ServiceInternalTrafficPolicy: [Cluster, Local]
  IPFamilyPolicy: [SingleStack, PreferDualStack]
  Service.status: [{loadBalancer: {ingress: [{ip: 192.0.2.3}]}}, {loadBalancer: {}}]

  # The rest
  ConfigMap.binaryData: [{blob: AAEC}]
  Secret.data: [{a: AAEC, "b.txt": ""}, {password: eA==}]
  SecretType: [Opaque, kubernetes.io/tls, kubernetes.io/dockerconfigjson, kubernetes.io/basic-auth, kubernetes.io/ssh-auth, example.com/mine]
  UnhealthyPodEvictionPolicyType: [AlwaysAllow, IfHealthyBudget]
  # These select none of the generated pods, which would make scripts depend on each other.
  PodDisruptionBudgetSpec.selector: [{matchLabels: {role: db}}, {matchExpressions: [{key: role, operator: In, values: [db]}]}]
  PodDisruptionBudget.status: [{disruptionsAllowed: 1, currentHealthy: 3, desiredHealthy: 2, expectedPods: 3, observedGeneration: 1}, {expectedPods: -1}]
  HorizontalPodAutoscalerSpec.maxReplicas: [5, 10]
  CrossVersionObjectReference: [{apiVersion: apps/v1, kind: Deployment, name: "x#"}]
  MetricSpec:
  - {type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 60}}}
  - {type: ContainerResource, containerResource: {name: cpu, container: main, target: {type: AverageValue, averageValue: 1000m}}}
  - {type: Pods, pods: {metric: {name: qps}, target: {type: AverageValue, averageValue: 1k}}}
  - {type: External, external: {metric: {name: queue}, target: {type: Value, value: 30}}}
  - {type: Object, object: {describedObject: {apiVersion: v1, kind: Service, name: web}, metric: {name: qps}, target: {type: Value, value: 5}}}
  ScalingPolicySelect: [Max, Min, Disabled]
  HPAScalingPolicyType: [Pods, Percent]
  HorizontalPodAutoscaler.status: [{currentReplicas: 1, desiredReplicas: 2}, {desiredReplicas: -1}]
  FinalizerName: [kubernetes, example.com/tidy]
  Namespace.status: [{phase: Active}, {phase: Terminating}, {}]
  NodeSpec.podCIDR: [10.1.0.0/24, 10.2.0.0/24]
  NodeSpec.podCIDRs: [[10.1.0.0/24]]
  TaintEffect: [NoSchedule, PreferNoSchedule, NoExecute]
  Node.status:
  - {capacity: {cpu: 4000m, memory: 16Gi}, conditions: [{type: Ready, status: "True"}]}
  - {capacity: {cpu: 4}, allocatable: {cpu: 3.5}, addresses: [{type: InternalIP, address: 10.0.0.1}]}
  PolicyRule:
  - {apiGroups: [""], resources: [pods, pods/status], verbs: [get, list]}
  - {apiGroups: [apps], resources: ["*"], resourceNames: ["x#"], verbs: ["*"]}
  - {apiGroups: [batch], resources: [jobs], verbs: [watch]}
  - {nonResourceURLs: [/metrics], verbs: [get]}
  RoleRef: [{kind: ClusterRole, name: "x#"}, {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}, {kind: Role, name: reader}]
  Subject: [{kind: ServiceAccount, name: "x#", namespace: default}, {kind: User, name: "x#"}, {kind: Group, name: "team:#", apiGroup: rbac.authorization.k8s.io}]
  widgetSpec.mode: [Single, Group]
  widgetRole.name: ["x#", "x#", leader]
  Widget.status: [{replicas: 2, selector: app=web}, {phase: Ready, notInSchema: 1}, {replicas: -1}]

# A valid object of each kind, but for its metadata.
smallest:
  Pod: {spec: &pod {containers: [{name: main, image: app}]}}
  Deployment: &workload {spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: *pod}}}
  StatefulSet: *workload
  ReplicaSet: *workload
  DaemonSet: *workload
  Job: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}}
  ControllerRevision: {data: {a: b}}
  Service: {spec: {clusterIP: None}}
  ConfigMap: {}
  Secret: {}
  PersistentVolumeClaim: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  PersistentVolume: {spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /data}}}
  StorageClass: {provisioner: example.com/disk}
  PodDisruptionBudget: {}
  Lease: {}
  Event: {involvedObject: {namespace: conformance}}
  HorizontalPodAutoscaler: {spec: {maxReplicas: 1, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}
  Namespace: {}
  Node: {}
  ServiceAccount: {}
  Role: {}
  ClusterRole: {}
  RoleBinding: &binding {roleRef: {kind: ClusterRole, name: view}}
  ClusterRoleBinding: *binding
  Widget: {}
