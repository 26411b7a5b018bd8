// Package revision names and stores what a GroupSet's pods run.
//
// Two spellings of the same pods must have the same hash, in every release and
// with every version of the Kubernetes libraries: a hash that moves restarts
// every pod in every cluster.
package revision

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
)

// Revision is one version of a set's roles.
type Revision struct {
	// Hash is the label on the pods that are built from Roles.
	Hash  string
	Roles []v1alpha1.Role
}

// Meaning is the part of a role that reaches its pods, in one fixed spelling.
// It lists what counts, so a new API field stays out until someone adds it.
type Meaning struct {
	Name        string            `json:"name"`
	Size        int32             `json:"size"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
	Pod         *corev1.PodSpec   `json:"pod"`
	Claims      []string          `json:"claims,omitempty"`
}

// MeaningOf returns the meaning of each role, in order.
func MeaningOf(roles []v1alpha1.Role) []Meaning {
	meanings := make([]Meaning, len(roles))
	for i := range roles {
		role := &roles[i]
		pod := role.Template.Spec.DeepCopy()
		dropDefaults(pod)
		meanings[i] = Meaning{
			Name: role.Name, Size: role.Size, Pod: pod, Claims: ClaimNames(role),
			Labels: role.Template.Labels, Annotations: role.Template.Annotations,
		}
	}
	return meanings
}

// ClaimNames returns the names of a role's claims, sorted because their order
// means nothing.
func ClaimNames(role *v1alpha1.Role) []string {
	var names []string
	for _, claim := range role.Claims {
		names = append(names, claim.Name)
	}
	slices.Sort(names)
	return names
}

// Hash names the meaning of roles. It goes through JSON, which leaves unset
// fields out, so a library that gains a field does not change it.
func Hash(roles []v1alpha1.Role) (string, error) {
	data, err := json.Marshal(MeaningOf(roles))
	if err != nil {
		return "", fmt.Errorf("hashing roles: %w", err)
	}
	return Digest(data), nil
}

// Digest shortens data to a label value.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:6])
}

type stored struct {
	Roles []v1alpha1.Role `json:"roles"`
}

// Encode returns the data of a ControllerRevision. It is no larger than the
// set, so whatever the API server accepts as a set also fits as a revision.
func Encode(roles []v1alpha1.Role) ([]byte, error) {
	return json.Marshal(stored{roles})
}

// Decode reads what any release's Encode wrote.
func Decode(data []byte) ([]v1alpha1.Role, error) {
	var s stored
	err := json.Unmarshal(data, &s)
	return s.Roles, err
}
