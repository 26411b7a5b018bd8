package discover

import (
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/crd"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// customKinds are the CRDs of a release.
type customKinds []*apiextensionsv1.CustomResourceDefinition

func customKindsOf(manifests []*unstructured.Unstructured) (all customKinds) {
	for _, o := range manifests {
		definition := &apiextensionsv1.CustomResourceDefinition{}
		// The install reports a CRD that does not decode.
		if o.GetKind() == definitionKind && runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, definition) == nil {
			crd.Kind.Default(definition)
			all = append(all, definition)
		}
	}
	return all
}

func (c customKinds) names() (names []string) {
	for _, definition := range c {
		names = append(names, definition.Spec.Names.Kind)
	}
	return names
}

// accept tells whether a cluster with these CRDs would take an object, webhooks aside.
func (c customKinds) accept(o *unstructured.Unstructured) bool {
	kind := o.GroupVersionKind()
	i := slices.IndexFunc(c, func(d *apiextensionsv1.CustomResourceDefinition) bool {
		return d.Spec.Group == kind.Group && d.Spec.Names.Kind == kind.Kind
	})
	if i < 0 {
		return resource.Scheme.Recognizes(kind) && kind.Kind != definitionKind
	}
	compiled, errs := crd.Compile(c[i])
	if len(errs) > 0 {
		return false
	}
	v := slices.IndexFunc(compiled.Versions, func(v *crd.Version) bool { return v.Name == kind.Version && v.Served })
	return v >= 0 && isValid(o.DeepCopy(), compiled.Versions[v])
}

func isValid(o *unstructured.Unstructured, version *crd.Version) bool {
	delete(o.Object, "status")
	if unknown, err := version.Coerce(o); err != nil || len(unknown) > 0 {
		return false
	}
	rules := version.Kind(kinds.DefaultVersion)
	rules.Default(o)
	return len(rules.Validate(o, nil)) == 0
}

// withPods returns the kinds whose schemas suggest that their objects have lasting pods.
// If none does, any may.
func (c customKinds) withPods() []string {
	return customKinds(prefer(c, hasPods)).names()
}

var (
	// A task's pod ends, so no release can restart it.
	taskKind   = regexp.MustCompile(`(Backup|Restore|Snapshot|Recovery|Task|Job)$`)
	countField = regexp.MustCompile(`(?i)^(size|count|instances|members|nodes|shards)$|replica(s|Count)$`)
)

func hasPods(definition *apiextensionsv1.CustomResourceDefinition) bool {
	if taskKind.MatchString(definition.Spec.Names.Kind) {
		return false
	}
	fields := sets.New[string]()
	for _, v := range definition.Spec.Versions {
		if v.Schema != nil && v.Schema.OpenAPIV3Schema != nil {
			addFields(fields, v.Schema.OpenAPIV3Schema.Properties["spec"])
		}
	}
	if fields.HasAny("containers", "tolerations") {
		return true
	}
	hasCount := slices.ContainsFunc(fields.UnsortedList(), countField.MatchString)
	return hasCount && fields.HasAny("image", "resources", "version")
}

// addFields collects the names of a schema's fields, at any depth.
func addFields(names sets.Set[string], schema apiextensionsv1.JSONSchemaProps) {
	for name, field := range schema.Properties {
		names.Insert(name)
		addFields(names, field)
	}
	if schema.Items != nil && schema.Items.Schema != nil {
		addFields(names, *schema.Items.Schema)
	}
	if schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil {
		addFields(names, *schema.AdditionalProperties.Schema)
	}
}
