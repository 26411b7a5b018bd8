// Package crd compiles a CustomResourceDefinition into the pruning, defaulting,
// validation and merge rules of its objects. The algorithms are those of
// apiextensions-apiserver; this package puts them in a real server's order.
package crd

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
	"sync/atomic"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// GroupKind is the kind of a definition itself.
var GroupKind = schema.GroupKind{Group: apiextensionsv1.GroupName, Kind: "CustomResourceDefinition"}

// Definition is a compiled definition. Two with the same content are the same pointer.
type Definition struct {
	Spec     *apiextensionsv1.CustomResourceDefinitionSpec
	Versions []*Version
	// Storage is the version in which objects are written.
	Storage *Version
	// Merger knows how the lists and maps of every version merge.
	Merger managedfields.TypeConverter
}

// Version is one version of a Definition.
type Version struct {
	*apiextensionsv1.CustomResourceDefinitionVersion
	Definition *Definition

	structural    *structural.Structural
	whole, status validation.SchemaValidator
	rules         *cel.Validator
	// settledSpec is a copy of the last spec to have been defaulted.
	settledSpec atomic.Pointer[any]
}

// compiled maps the digest of a definition to a func() (*Definition,
// field.ErrorList). One with pod templates takes over 100 ms to compile.
var compiled sync.Map

// Compile validates and compiles a defaulted definition, once per process.
func Compile(crd *apiextensionsv1.CustomResourceDefinition) (*Definition, field.ErrorList) {
	// Of the metadata, only the name and the approval bear on the spec.
	essence := &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: crd.Name}, Spec: crd.Spec}
	if approval, ok := crd.Annotations[apiextensionsv1.KubeAPIApprovedAnnotation]; ok {
		metav1.SetMetaDataAnnotation(&essence.ObjectMeta, apiextensionsv1.KubeAPIApprovedAnnotation, approval)
	}
	content, err := essence.Marshal()
	if err != nil {
		return nil, field.ErrorList{field.InternalError(field.NewPath("spec"), err)}
	}
	result, _ := compiled.LoadOrStore(sha256.Sum256(content), sync.OnceValues(func() (*Definition, field.ErrorList) {
		return compile(essence.DeepCopy())
	}))
	return result.(func() (*Definition, field.ErrorList))()
}

func compile(crd *apiextensionsv1.CustomResourceDefinition) (*Definition, field.ErrorList) {
	broken := func(err error) field.ErrorList {
		return field.ErrorList{field.Invalid(field.NewPath("spec"), field.OmitValueType{}, err.Error())}
	}
	crd.Status.StoredVersions = storedVersions(nil, &crd.Spec)
	var internal apiextensions.CustomResourceDefinition
	if err := apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(crd.DeepCopy(), &internal, nil); err != nil {
		return nil, broken(err)
	}
	if errs := crdvalidation.ValidateCustomResourceDefinition(context.Background(), &internal); len(errs) > 0 {
		return nil, errs
	}
	d := &Definition{Spec: &crd.Spec}
	for i := range crd.Spec.Versions {
		v := &Version{CustomResourceDefinitionVersion: &crd.Spec.Versions[i], Definition: d}
		if err := v.compile(); err != nil {
			return nil, broken(fmt.Errorf("version %s: %w", v.Name, err))
		}
		d.Versions = append(d.Versions, v)
		if v.Storage {
			d.Storage = v
		}
	}
	var err error
	if d.Merger, err = newMerger(d); err != nil {
		return nil, broken(err)
	}
	return d, nil
}

func (v *Version) compile() (err error) {
	var props apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(v.Schema.OpenAPIV3Schema, &props, nil); err != nil {
		return err
	}
	if v.structural, err = structural.NewStructural(&props); err != nil {
		return err
	}
	// Pruning edits the defaults, which the validators below share.
	v.structural = v.structural.DeepCopy()
	if err := defaulting.PruneDefaults(v.structural); err != nil {
		return err
	}
	if v.whole, _, err = validation.NewSchemaValidator(&props); err != nil {
		return err
	}
	if status, ok := props.Properties["status"]; ok {
		if v.status, _, err = validation.NewSchemaValidator(&status); err != nil {
			return err
		}
	}
	v.rules = cel.NewValidator(v.structural, true, celconfig.PerCallLimit)
	return nil
}

// GroupKind returns the kind that d defines.
func (d *Definition) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: d.Spec.Group, Kind: d.Spec.Names.Kind}
}

// Scale returns where the scale subresource's fields are, or nil.
func (v *Version) Scale() *apiextensionsv1.CustomResourceSubresourceScale {
	if v.Subresources == nil {
		return nil
	}
	return v.Subresources.Scale
}

// hasStatus tells whether the status subresource is served.
func (v *Version) hasStatus() bool {
	return v.Subresources != nil && v.Subresources.Status != nil
}
