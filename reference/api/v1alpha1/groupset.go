package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// What the operator writes on pods. Every release writes the same, which is
// what lets any of them take over from any other.
const (
	// KeyPrefix starts every label and annotation that the operator owns.
	KeyPrefix = "reference.rollcheck.dev/"
	// SetLabel names the GroupSet. Revisions, claims and budgets carry it too.
	SetLabel = KeyPrefix + "set"
	// GroupLabel is the group's index in its set.
	GroupLabel = KeyPrefix + "group"
	// RoleLabel names the pod's role.
	RoleLabel = KeyPrefix + "role"
	// RevisionLabel is the hash of the roles that the pod was built from.
	RevisionLabel = KeyPrefix + "revision"
	// RolesAnnotation tells a pod who its peers are, in start order:
	// "leader=1,worker=2".
	RolesAnnotation = KeyPrefix + "roles"
)

// The types of a GroupSet's conditions.
const (
	// ConditionAvailable is true while enough groups serve.
	ConditionAvailable = "Available"
	// ConditionProgressing is true while groups are yet to start, stop or be
	// replaced.
	ConditionProgressing = "Progressing"
)

// GroupSet runs replicas of a group of pods that are updated together.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas
// +kubebuilder:printcolumn:name=Desired,type=integer,JSONPath=.spec.replicas
// +kubebuilder:printcolumn:name=Available,type=integer,JSONPath=.status.availableReplicas
// +kubebuilder:printcolumn:name=Updated,type=integer,JSONPath=.status.updatedReplicas
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
type GroupSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec GroupSetSpec `json:"spec"`
	// +optional
	Status GroupSetStatus `json:"status,omitzero"`
}

// GroupSetSpec is what the user asks for. Only Roles reaches pods.
type GroupSetSpec struct {
	// Replicas is the number of groups.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=10000
	Replicas *int32 `json:"replicas,omitempty"`

	// Roles make up one group, and start in this order.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	Roles []Role `json:"roles"`

	// +optional
	Rollout Rollout `json:"rollout,omitzero"`

	// MinAvailable is how many groups must keep serving, through rollouts and,
	// by way of a PodDisruptionBudget, through evictions. More than Replicas
	// means all.
	// +kubebuilder:validation:Minimum=0
	MinAvailable int32 `json:"minAvailable,omitempty"`

	// RevisionHistoryLimit is how many revisions to keep, ten if unset. One
	// that is in use counts, but is never pruned. Since release v2.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=10
	RevisionHistoryLimit *int32 `json:"revisionHistoryLimit,omitempty"`
}

// Role is the pods of a group that share a template.
type Role struct {
	// Name has no hyphen, so that two sets never want the same pod name.
	// +kubebuilder:validation:Pattern=`^[a-z][a-z0-9]{0,19}$`
	Name string `json:"name"`

	// Size is the number of pods with this role in each group.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	Size int32 `json:"size,omitempty"`

	// Template gives the pods' spec, labels and annotations.
	Template corev1.PodTemplateSpec `json:"template"`

	// Claims give each pod its own volumes, which outlive it and the set.
	// +listType=map
	// +listMapKey=name
	Claims []ClaimTemplate `json:"claims,omitempty"`

	// Start says when the role's pods are created. The webhook fills it in.
	// Since release v3.
	Start StartPolicy `json:"start,omitempty"`
}

// StartPolicy says what a role's pods wait for.
// +kubebuilder:validation:Enum=InOrder;Immediately
type StartPolicy string

const (
	// StartInOrder waits until every pod of the earlier roles is ready.
	StartInOrder StartPolicy = "InOrder"
	// StartImmediately waits for nothing.
	StartImmediately StartPolicy = "Immediately"
)

// ClaimTemplate describes a PersistentVolumeClaim for each pod of a role.
type ClaimTemplate struct {
	// Name is the name of the volume, for containers to mount.
	// +kubebuilder:validation:Pattern=`^[a-z][a-z0-9]{0,19}$`
	Name string `json:"name"`
	// Spec applies to claims that do not exist yet. Those that do only grow to its size.
	Spec corev1.PersistentVolumeClaimSpec `json:"spec"`
}

// Rollout paces the replacement of groups, which goes from the highest index
// down.
type Rollout struct {
	// MaxUnavailable is how far below Replicas a rollout may take the number of
	// serving groups. The webhook sets it to 1, or to 0 if there is a surge.
	// +kubebuilder:validation:Minimum=0
	MaxUnavailable *int32 `json:"maxUnavailable,omitempty"`

	// MaxSurge is how many extra groups a rollout may run. If no group may be
	// down, there is one even so.
	// +kubebuilder:validation:Minimum=0
	MaxSurge int32 `json:"maxSurge,omitempty"`

	// Partition holds the groups with a lower index at their revision.
	// +kubebuilder:validation:Minimum=0
	Partition int32 `json:"partition,omitempty"`
}

// GroupSetStatus is what the operator last saw. Its counts are of groups.
type GroupSetStatus struct {
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Replicas have at least one pod that is not terminating.
	// +optional
	Replicas int32 `json:"replicas"`
	// AvailableReplicas have all their pods, ready and not terminating.
	// +optional
	AvailableReplicas int32 `json:"availableReplicas"`
	// UpdatedReplicas run UpdateRevision.
	// +optional
	UpdatedReplicas int32 `json:"updatedReplicas"`

	// CurrentRevision is the last revision to have reached every group.
	CurrentRevision string `json:"currentRevision,omitempty"`
	// UpdateRevision is the revision of the spec.
	UpdateRevision string `json:"updateRevision,omitempty"`

	// Retiring lists the pods that the operator has decided to delete. It is
	// written first, so that a successor, or a second operator during an
	// upgrade, finishes that work and does not spend the same budget again.
	// +listType=atomic
	Retiring []types.UID `json:"retiring,omitempty"`

	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// GroupSetList is a list of GroupSets.
//
// +kubebuilder:object:root=true
type GroupSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []GroupSet `json:"items"`
}
