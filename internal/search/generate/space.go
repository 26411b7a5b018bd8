// Package generate writes scenarios from an operator's schemas and samples. All
// that it decides is drawn from a choice stream, and with zeros it only installs
// the samples, with few pods.
package generate

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/scenario/prerequisite"
	"github.com/rollcheck/rollcheck/internal/search/coverage"
	"github.com/rollcheck/rollcheck/internal/search/draft"
	"github.com/rollcheck/rollcheck/internal/simcluster/cluster"
)

// Config is what scenarios are made from.
type Config struct {
	// Releases are oldest first.
	Releases     []Release
	Samples      []*unstructured.Unstructured
	Declarations []declare.Declaration
	// Index knows where Samples were written.
	Index manifest.Index
	// Checks, if there are any, make the features that can trip them more common.
	Checks []string
	// Without names features to leave out.
	Without []string
	// Exclude, Pin and Generators are by path.
	Exclude    []string
	Pin        map[string]any
	Generators map[string]func(*rand.Rand) any
}

// Release is a release's name and install manifests.
type Release struct {
	Name      string
	Manifests []*unstructured.Unstructured
}

// Space is all the scenarios of a Config.
type Space struct {
	// Speed is to be set if time really passes. It is how many times faster than usual
	// pods then start.
	Speed int
	// KeepsCounts is to be set if Smallest does not come up. Scenarios then start with as many
	// replicas as the samples have.
	KeepsCounts bool

	config   Config
	releases []*release
	// samples has each object's alternatives: the samples of its kind and name.
	samples [][]tree.Map
	rules   []rule
	// nodes is nil if the default ones will do.
	nodes []cluster.Node
}

type release struct {
	name string
	// kinds has the custom resources.
	kinds map[typeName]customKind
	// survey is what the release did in its Survey.
	survey coverage.Sighting
	// changes are its requests that changed something for the new image.
	changes []coverage.Request
}

type typeName struct{ apiVersion, kind string }

func typeOf(o tree.Map) typeName {
	return typeName{tree.As[string](o, "apiVersion"), tree.As[string](o, "kind")}
}

type customKind struct {
	definition *apiextensionsv1.CustomResourceDefinitionVersion
	schema     *schema
	// replicas is what the scale subresource writes, if there is one.
	replicas tree.Path
}

// New checks a Config.
func New(c Config) (*Space, error) {
	s := &Space{config: c, nodes: prerequisite.Nodes(c.Samples)}
	for _, name := range c.Without {
		if err := strict.OneOf("feature", name, Features()...); err != nil {
			return nil, err
		}
	}
	var installed []*unstructured.Unstructured
	for _, r := range c.Releases {
		installed = append(installed, r.Manifests...)
		kinds, err := customKinds(r.Manifests)
		if err != nil {
			return nil, fmt.Errorf("release %q: %w", r.Name, err)
		}
		s.releases = append(s.releases, &release{name: r.Name, kinds: kinds})
	}
	if len(s.releases) == 0 {
		s.releases = []*release{{}}
	}
	for _, o := range prerequisite.Of(c.Samples, installed) {
		s.addSample(o.Object)
	}
	for _, sample := range c.Samples {
		if err := c.Index.UnknownField(sample, s.newest().kinds[typeOf(sample.Object)].schema); err != nil {
			return nil, err
		}
		s.addSample(asStored(tree.Clone(sample.Object)))
	}
	if len(s.sampleSubjects()) == 0 {
		return nil, errors.New("there is nothing to edit: give a sample that has a pod template, or whose CRD is among the install manifests")
	}
	return s, s.readRules()
}

func customKinds(manifests []*unstructured.Unstructured) (map[typeName]customKind, error) {
	kinds := map[typeName]customKind{}
	for _, m := range manifests {
		if m.GetKind() != "CustomResourceDefinition" {
			continue
		}
		var crd apiextensionsv1.CustomResourceDefinition
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(m.Object, &crd); err != nil {
			return nil, fmt.Errorf("%s: %w", m.GetName(), err)
		}
		for _, v := range crd.Spec.Versions {
			kind := customKind{definition: &v}
			if v.Schema != nil {
				kind.schema = v.Schema.OpenAPIV3Schema
			}
			if v.Subresources != nil && v.Subresources.Scale != nil {
				pattern, _ := tree.ParsePattern(v.Subresources.Scale.SpecReplicasPath) // The install reports a bad one.
				kind.replicas = tree.Path(pattern)
			}
			kinds[typeName{crd.Spec.Group + "/" + v.Name, crd.Spec.Names.Kind}] = kind
		}
	}
	return kinds, nil
}

// addSample leaves out what no scenario's edits are to carry along.
func (s *Space) addSample(o tree.Map) {
	delete(o, "status")
	maps.DeleteFunc(tree.As[tree.Map](o, "metadata"), func(key string, _ any) bool {
		return !slices.Contains([]string{"name", "namespace", "labels", "annotations"}, key)
	})
	if i := slices.IndexFunc(s.samples, func(same []tree.Map) bool { return draft.Ref(same[0]) == draft.Ref(o) }); i >= 0 {
		s.samples[i] = append(s.samples[i], o)
	} else {
		s.samples = append(s.samples, []tree.Map{o})
	}
}

func (s *Space) newest() *release { return s.releases[len(s.releases)-1] }

// previous returns the release before the newest, or the only one.
func (s *Space) previous() *release { return s.releases[max(0, len(s.releases)-2)] }

// isSubject is true of what is worth editing, and false of what supports that,
// such as a Secret or a Namespace.
func (s *Space) isSubject(o tree.Map) bool {
	_, custom := s.newest().kinds[typeOf(o)]
	return custom || len(podSpecs(o)) > 0
}

func (s *Space) sampleSubjects() []tree.Map {
	return slices.DeleteFunc(slices.Concat(s.samples...), func(o tree.Map) bool { return !s.isSubject(o) })
}
