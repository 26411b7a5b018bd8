// Package kinds describes the built-in kinds as a real API server treats them:
// their names, defaults and validation, in each supported Kubernetes version.
package kinds

import (
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// Kind is one built-in kind at one API version, in one Kubernetes version.
//
// The API server does what all kinds share: metadata and its validation, UIDs,
// generation 1 on create, and keeping status and spec apart when Status is set.
// Any func may be nil, and receives the kind's k8s.io/api type.
type Kind struct {
	schema.GroupVersionKind
	Resource   string
	ShortNames []string
	Categories []string
	Namespaced bool
	// Status and Scale tell which of these subresources are served.
	Status, Scale bool
	// CreateOnUpdate lets a PUT create the object.
	CreateOnUpdate bool
	// NeedsResourceVersion refuses a PUT that has no resource version.
	NeedsResourceVersion bool

	// ValidName returns what is wrong with a name; nil means a DNS subdomain.
	ValidName func(name string, prefix bool) []string
	// DropUnknown removes from an object's JSON what this version has no field
	// for, although the Go type does, and returns the paths.
	DropUnknown func(o map[string]any) []string
	// Default drops fields that the version does not know, fills defaults and
	// normalises, in place. It runs whenever an object is decoded: on requests,
	// after a mutating webhook, and on stored objects after a version change.
	Default func(o kube.Object)
	// Hide clears, in place, what is stored but left out of a reply.
	Hide func(o kube.Object, metadataOnly bool)
	// Prepare runs after mutating admission and before validation, on writes
	// to the main resource. On a create, old is nil, o has its name and UID,
	// and Prepare resets status.
	Prepare func(o, old kube.Object)
	// PrepareStatus is Prepare for a write to the status subresource. It must leave
	// the spec alone, which o shares with old.
	PrepareStatus func(o, old kube.Object)
	// Validate judges a write to the main resource; old is nil on a create.
	Validate func(o, old kube.Object) field.ErrorList
	// ValidateStatus judges a write to the status subresource.
	ValidateStatus func(o, old kube.Object) field.ErrorList
	// NewGeneration tells whether an update bumps metadata.generation. If it is
	// nil, the kind has no generation.
	NewGeneration func(o, old kube.Object) bool
	// Fields gives what field selectors can match, beyond name and namespace.
	Fields func(o kube.Object) fields.Set
}
