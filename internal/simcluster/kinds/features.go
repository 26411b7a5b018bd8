package kinds

import (
	"reflect"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
)

// This file holds what differs between Kubernetes versions, as data.

// A feature is on from the minor version that is its value.
type feature int

func (v Version) has(f feature) bool {
	if f == maxUnavailableStatefulSet {
		return v.Behaviour().StatefulSetBudget
	}
	return v.Minor >= int(f)
}

// maxUnavailableStatefulSet has been on and off again, so its versions are rows of behaviours.
const maxUnavailableStatefulSet feature = -1

// Features that are named after a feature gate are on where that gate is on by
// default. Sources: `kube-apiserver --help` up to 1.34; for later versions,
// test/compatibility_lifecycle/reference/versioned_feature_list.yaml in
// Kubernetes 1.37.2.
const (
	// ungated stands for a field that never had a gate, and alpha for a gate
	// that is off in every supported version.
	ungated feature = 0
	alpha   feature = newestMinor + 1

	authorizePodWebsocketUpgradeCreatePermission feature = 35
	clusterTrustBundleProjection                 feature = 37
	containerRestartRules                        feature = 35
	deploymentReplicaSetTerminatingReplicas      feature = 35
	draExtendedResource                          feature = 36
	dynamicResourceAllocation                    feature = 34
	envFiles                                     feature = 35
	hostnameOverride                             feature = 35
	hpaConfigurableTolerance                     feature = 35
	hpaGeneration                                feature = 37
	hpaScaleToZero                               feature = 37
	imageVolume                                  feature = 35
	inPlacePodLevelResourcesVerticalScaling      feature = 36
	inPlacePodVerticalScaling                    feature = 33
	jobManagedBy                                 feature = 32
	jobSuccessPolicy                             feature = 31
	kubeletInUserNamespace                       feature = 37
	loadBalancerIPMode                           feature = 30
	matchLabelKeysInPodAffinity                  feature = 31
	mutablePodResourcesForSuspendedJobs          feature = 36
	nodeDeclaredFeatures                         feature = 36
	podCertificateRequest                        feature = 37
	podLevelResources                            feature = 34
	podLifecycleSleepAction                      feature = 30
	podLifecycleSleepActionAllowZero             feature = 33
	podObservedGenerationTracking                feature = 34
	podTopologyLabelsAdmission                   feature = 35
	preferSameTrafficDistribution                feature = 34
	procMountType                                feature = 33
	recoverVolumeExpansionFailure                feature = 32
	recursiveReadOnlyMounts                      feature = 31
	relaxedDNSSearchValidation                   feature = 33
	relaxedEnvironmentVariableValidation         feature = 32
	relaxedServiceNameValidation                 feature = 36
	resourceHealthStatus                         feature = 36
	seLinuxChangePolicy                          feature = 33
	serviceTrafficDistribution                   feature = 31
	supplementalGroupsPolicy                     feature = 33
	topologySpreadSelectorMerge                  feature = 34
	userNamespacesSupport                        feature = 33
	volumeAttributesClass                        feature = 34
)

// Changes that had no gate. Source: the conformance suite, on either side of each.
const (
	podGeneration feature = 33
	// The name of an image pull secret, which is its list's key, has a default.
	pullSecretKeyDefaulted feature = 30
	// A pod's AppArmor fields are copied to annotations between these two.
	appArmorFields           feature = 30
	appArmorAnnotationsEnded feature = 34
	gatedConditionTimed      feature = 31
	volumeGatesClosed        feature = 31
	qosClassKept             feature = 32
	serviceFieldSelectors    feature = 31
	// A StatefulSet's revisionHistoryLimit can be changed.
	historyLimitMutable feature = 33
	// A regular container's restartPolicy is dropped, where it was refused.
	restartPolicyDropped feature = 34
	// Before these, a mistake showed only when the controller made a pod.
	statefulSetServiceNameChecked feature = 33
	statefulSetTemplatesChecked   feature = 34
	autoscalerTargetGroupChecked  feature = 34
)

// LabelsPodsWithTopology tells whether a pod gains its node's zone and region as it is bound.
func (v Version) LabelsPodsWithTopology() bool { return v.has(podTopologyLabelsAdmission) }

// WebSocketsNeedCreate tells whether an exec or a port forward needs the verb create, even if it
// comes as a GET.
func (v Version) WebSocketsNeedCreate() bool {
	return v.has(authorizePodWebsocketUpgradeCreatePermission)
}

// CustomStatusOwnsNoMetadata tells whether metadata that is sent to a custom
// resource's status, and ignored, is left out of managedFields too. Source:
// k8s.io/apiextensions-apiserver v0.35 and v0.36.
func (v Version) CustomStatusOwnsNoMetadata() bool { return v.AtLeast(36) }

// CustomStatusErrorsHaveWholePaths tells whether a refused write to a custom
// resource's status blames status.size, and not size. Source: the conformance suite.
func (v Version) CustomStatusErrorsHaveWholePaths() bool { return v.AtLeast(31) }

// OwnersOutliveMisfits tells whether a write that does not fit its schema keeps
// the stored managedFields, where it wiped them. Source: UpdateNoErrors in
// k8s.io/apimachinery v0.36.0 and v0.37.0.
func (v Version) OwnersOutliveMisfits() bool { return v.AtLeast(37) }

// MissingScaleIsBlamed tells whether a read of the scale of a missing object says
// that the scale was not found, and not the object. Source: the conformance suite.
func (v Version) MissingScaleIsBlamed(resource string) bool {
	return !v.AtLeast(33) && (resource == "deployments" || resource == "replicasets")
}

// MissingBeatsPrecondition tells whether a PUT with a UID, to an object that is
// gone, fails as NotFound. It was a Conflict. Source: the conformance suite.
func (v Version) MissingBeatsPrecondition() bool { return v.AtLeast(34) }

// A fieldRow says when fields of one type arrived. A version before known
// cannot decode them. A later one that lacks the feature drops them from a
// write, unless the stored object uses them already.
type fieldRow struct {
	of      reflect.Type
	names   []string
	known   int
	feature feature
}

func fieldsOf[T any](known int, f feature, names ...string) fieldRow {
	return fieldRow{reflect.TypeFor[T](), names, known, f}
}

// Source: the types and +featureGate tags of k8s.io/api v0.29 to v0.37.
var fieldRows = []fieldRow{
	fieldsOf[appsv1.RollingUpdateStatefulSetStrategy](29, maxUnavailableStatefulSet, "MaxUnavailable"),
	fieldsOf[corev1.Container](29, inPlacePodVerticalScaling, "ResizePolicy"),
	fieldsOf[corev1.ContainerStatus](29, inPlacePodVerticalScaling, "AllocatedResources", "Resources"),
	fieldsOf[corev1.EphemeralContainerCommon](29, inPlacePodVerticalScaling, "ResizePolicy"),
	fieldsOf[corev1.LifecycleHandler](29, podLifecycleSleepAction, "Sleep"),
	fieldsOf[corev1.LoadBalancerIngress](29, loadBalancerIPMode, "IPMode"),
	fieldsOf[corev1.PersistentVolumeClaimStatus](29, recoverVolumeExpansionFailure, "AllocatedResources", "AllocatedResourceStatuses"),
	fieldsOf[corev1.PersistentVolumeClaimStatus](29, volumeAttributesClass, "CurrentVolumeAttributesClassName", "ModifyVolumeStatus"),
	fieldsOf[corev1.PodAffinityTerm](29, matchLabelKeysInPodAffinity, "MatchLabelKeys", "MismatchLabelKeys"),
	fieldsOf[corev1.PodSpec](29, dynamicResourceAllocation, "ResourceClaims"),
	fieldsOf[corev1.PodSpec](29, userNamespacesSupport, "HostUsers"),
	fieldsOf[corev1.PodStatus](29, dynamicResourceAllocation, "ResourceClaimStatuses"),
	fieldsOf[corev1.PodStatus](29, inPlacePodVerticalScaling, "Resize"),
	fieldsOf[corev1.ResourceRequirements](29, dynamicResourceAllocation, "Claims"),
	fieldsOf[corev1.VolumeProjection](29, clusterTrustBundleProjection, "ClusterTrustBundle"),

	fieldsOf[batchv1.JobSpec](30, ungated, "ManagedBy"),
	fieldsOf[batchv1.JobSpec](30, jobSuccessPolicy, "SuccessPolicy"),
	fieldsOf[corev1.ContainerStatus](30, recursiveReadOnlyMounts, "VolumeMounts"),
	fieldsOf[corev1.NodeStatus](30, recursiveReadOnlyMounts, "RuntimeHandlers"),
	fieldsOf[corev1.PodSecurityContext](30, ungated, "AppArmorProfile"),
	fieldsOf[corev1.SecurityContext](30, ungated, "AppArmorProfile"),
	fieldsOf[corev1.ServiceSpec](30, serviceTrafficDistribution, "TrafficDistribution"),
	fieldsOf[corev1.VolumeMount](30, recursiveReadOnlyMounts, "RecursiveReadOnly"),

	fieldsOf[coordinationv1.LeaseSpec](31, alpha, "Strategy", "PreferredHolder"),
	fieldsOf[corev1.ContainerStatus](31, resourceHealthStatus, "AllocatedResourcesStatus"),
	fieldsOf[corev1.ContainerStatus](31, supplementalGroupsPolicy, "User"),
	fieldsOf[corev1.NodeRuntimeHandlerFeatures](31, ungated, "UserNamespaces"),
	fieldsOf[corev1.NodeStatus](31, supplementalGroupsPolicy, "Features"),
	fieldsOf[corev1.PodResourceClaim](31, ungated, "ResourceClaimName", "ResourceClaimTemplateName"),
	fieldsOf[corev1.PodSecurityContext](31, supplementalGroupsPolicy, "SupplementalGroupsPolicy"),
	fieldsOf[corev1.ResourceClaim](31, ungated, "Request"),
	fieldsOf[corev1.VolumeSource](31, imageVolume, "Image"),

	fieldsOf[corev1.PodSecurityContext](32, seLinuxChangePolicy, "SELinuxChangePolicy"),
	fieldsOf[corev1.PodSpec](32, podLevelResources, "Resources"),

	fieldsOf[appsv1.DeploymentStatus](33, deploymentReplicaSetTerminatingReplicas, "TerminatingReplicas"),
	fieldsOf[appsv1.ReplicaSetStatus](33, deploymentReplicaSetTerminatingReplicas, "TerminatingReplicas"),
	fieldsOf[autoscalingv2.HPAScalingRules](33, hpaConfigurableTolerance, "Tolerance"),
	fieldsOf[corev1.ContainerStatus](33, alpha, "StopSignal"),
	fieldsOf[corev1.Lifecycle](33, alpha, "StopSignal"),
	fieldsOf[corev1.NodeSystemInfo](33, ungated, "Swap"),
	fieldsOf[corev1.PodCondition](33, podObservedGenerationTracking, "ObservedGeneration"),
	fieldsOf[corev1.PodStatus](33, podObservedGenerationTracking, "ObservedGeneration"),

	fieldsOf[corev1.Container](34, containerRestartRules, "RestartPolicyRules"),
	fieldsOf[corev1.EnvVarSource](34, envFiles, "FileKeyRef"),
	fieldsOf[corev1.EphemeralContainerCommon](34, containerRestartRules, "RestartPolicyRules"),
	fieldsOf[corev1.PodSpec](34, hostnameOverride, "HostnameOverride"),
	fieldsOf[corev1.PodStatus](34, draExtendedResource, "ExtendedResourceClaimStatus"),
	fieldsOf[corev1.VolumeProjection](34, podCertificateRequest, "PodCertificate"),

	fieldsOf[corev1.NodeStatus](35, nodeDeclaredFeatures, "DeclaredFeatures"),
	fieldsOf[corev1.PodCertificateProjection](35, ungated, "UserAnnotations"),
	fieldsOf[corev1.PodStatus](35, inPlacePodLevelResourcesVerticalScaling, "AllocatedResources", "Resources"),

	fieldsOf[corev1.PodSpec](36, alpha, "SchedulingGroup"),
	fieldsOf[corev1.PodStatus](36, alpha, "NodeAllocatableResourceClaimStatuses"),
	fieldsOf[corev1.ResourceHealth](36, ungated, "Message"),
	fieldsOf[corev1.VolumeMountStatus](36, alpha, "VolumeStatus"),

	fieldsOf[autoscalingv2.HorizontalPodAutoscalerCondition](37, hpaGeneration, "ObservedGeneration"),
	fieldsOf[batchv1.JobSpec](37, alpha, "Scheduling"),
	fieldsOf[corev1.ClusterTrustBundleProjection](37, alpha, "User"),
	fieldsOf[corev1.ConfigMapVolumeSource](37, alpha, "DefaultUser"),
	fieldsOf[corev1.DownwardAPIVolumeFile](37, alpha, "User"),
	fieldsOf[corev1.DownwardAPIVolumeSource](37, alpha, "DefaultUser"),
	fieldsOf[corev1.EmptyDirVolumeSource](37, alpha, "Mode"),
	fieldsOf[corev1.GRPCAction](37, alpha, "Mode"),
	fieldsOf[corev1.HTTPGetAction](37, alpha, "Protocol"),
	fieldsOf[corev1.KeyToPath](37, alpha, "User"),
	fieldsOf[corev1.NodeSpec](37, alpha, "PodPreemptionPolicy"),
	fieldsOf[corev1.NodeSystemInfo](37, kubeletInUserNamespace, "RunningInUserNamespace"),
	fieldsOf[corev1.PersistentVolumeClaimStatus](37, alpha, "HealthStatus"),
	fieldsOf[corev1.PodCertificateProjection](37, alpha, "User"),
	fieldsOf[corev1.PodSpec](37, alpha, "EvictionResponders"),
	fieldsOf[corev1.PodStatus](37, alpha, "VolumeHealth"),
	fieldsOf[corev1.ProjectedVolumeSource](37, alpha, "DefaultUser"),
	fieldsOf[corev1.SecretVolumeSource](37, alpha, "DefaultUser"),
	fieldsOf[corev1.ServiceAccountTokenProjection](37, alpha, "User"),
	fieldsOf[corev1.VolumeMount](37, alpha, "BindMountOptions"),
}
