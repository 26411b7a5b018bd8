// Package v1 defines the KeyStore API.
//
// +kubebuilder:object:generate=true
// +groupName=data.example.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of this package's types.
var GroupVersion = schema.GroupVersion{Group: "data.example.com", Version: "v1"}

// AddToScheme registers this package's types.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion, &KeyStore{}, &KeyStoreList{})
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
