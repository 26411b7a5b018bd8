package crd

import (
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// newMerger builds the schema by which server-side apply merges d's objects.
func newMerger(d *Definition) (managedfields.TypeConverter, error) {
	models := map[string]*spec.Schema{}
	for _, v := range d.Versions {
		models[v.Name] = v.OpenAPI()
	}
	return managedfields.NewTypeConverter(models, false)
}

// OpenAPI returns a new copy of the schema of v's objects, complete with the
// fields that every object has.
func (v *Version) OpenAPI() *spec.Schema {
	s := v.structural.ToKubeOpenAPI()
	completeEmbedded(s)
	complete(s)
	s.AddExtension("x-kubernetes-group-version-kind", []any{
		map[string]any{"group": v.Definition.Spec.Group, "version": v.Name, "kind": v.Definition.Spec.Names.Kind},
	})
	return s
}

func complete(s *spec.Schema) {
	s.SetProperty("apiVersion", *spec.StringProperty())
	s.SetProperty("kind", *spec.StringProperty())
	s.SetProperty("metadata", objectMeta)
}

func completeEmbedded(s *spec.Schema) {
	for name, property := range s.Properties {
		completeEmbedded(&property)
		s.Properties[name] = property
	}
	if s.Items != nil && s.Items.Schema != nil {
		completeEmbedded(s.Items.Schema)
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		completeEmbedded(s.AdditionalProperties.Schema)
	}
	if embedded, _ := s.Extensions.GetBool("x-kubernetes-embedded-resource"); embedded {
		complete(s)
	}
}

// objectMeta is the schema of metav1.ObjectMeta, as far as merging needs it.
var objectMeta = func() spec.Schema {
	object := func(texts ...string) *spec.Schema {
		s := new(spec.Schema).Typed("object", "")
		for _, name := range texts {
			s.SetProperty(name, *spec.StringProperty())
		}
		return s
	}
	owner := object("apiVersion", "kind", "name", "uid").
		SetProperty("controller", *spec.BoolProperty()).
		SetProperty("blockOwnerDeletion", *spec.BoolProperty())
	owner.AddExtension("x-kubernetes-map-type", "atomic")
	owners := spec.ArrayProperty(owner)
	owners.AddExtension("x-kubernetes-list-type", "map")
	owners.AddExtension("x-kubernetes-list-map-keys", []any{"uid"})
	finalizers := spec.ArrayProperty(spec.StringProperty())
	finalizers.AddExtension("x-kubernetes-list-type", "set")

	return *object("name", "generateName", "namespace", "selfLink", "uid", "resourceVersion", "creationTimestamp", "deletionTimestamp").
		SetProperty("generation", *spec.Int64Property()).
		SetProperty("deletionGracePeriodSeconds", *spec.Int64Property()).
		SetProperty("labels", *spec.MapProperty(spec.StringProperty())).
		SetProperty("annotations", *spec.MapProperty(spec.StringProperty())).
		SetProperty("ownerReferences", *owners).
		SetProperty("finalizers", *finalizers).
		SetProperty("managedFields", *spec.ArrayProperty(object()))
}()
