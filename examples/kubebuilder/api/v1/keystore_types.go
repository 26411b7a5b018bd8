package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// KeyStoreSpec is what the user asks for.
type KeyStoreSpec struct {
	// Replicas is the number of servers.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	Replicas *int32 `json:"replicas,omitempty"`

	// Image is the server's image. The webhook fills it in.
	Image string `json:"image,omitempty"`

	// Settings become the server's environment, so a change restarts it.
	Settings map[string]string `json:"settings,omitempty"`
}

// KeyStoreStatus is what the operator last saw.
type KeyStoreStatus struct {
	// ReadyReplicas is the number of servers that are ready.
	ReadyReplicas int32 `json:"readyReplicas,omitempty"`
}

// KeyStore is a replicated key-value server.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type KeyStore struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec KeyStoreSpec `json:"spec"`
	// +optional
	Status KeyStoreStatus `json:"status,omitzero"`
}

// KeyStoreList is a list of KeyStores.
//
// +kubebuilder:object:root=true
type KeyStoreList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []KeyStore `json:"items"`
}
