// Package v1alpha1 defines GroupSet, the reference operator's kind.
//
// +kubebuilder:object:generate=true
// +groupName=reference.rollcheck.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	// GroupVersion is the API group and version of this package's types.
	GroupVersion = schema.GroupVersion{Group: "reference.rollcheck.dev", Version: "v1alpha1"}
	// GroupSetKind is GroupSet's full kind.
	GroupSetKind = GroupVersion.WithKind("GroupSet")
)

// AddToScheme registers this package's types.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion, &GroupSet{}, &GroupSetList{})
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
