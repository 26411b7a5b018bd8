package replicas

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
)

func object(t *testing.T, spec string) (o tree.Map) {
	t.Helper()
	if err := kjson.Unmarshal([]byte(`{"spec":`+spec+`}`), &o); err != nil {
		t.Fatal(err)
	}
	return o
}

func scaledBy(path string) *apiextensionsv1.CustomResourceDefinitionVersion {
	scale := &apiextensionsv1.CustomResourceSubresourceScale{SpecReplicasPath: path}
	return &apiextensionsv1.CustomResourceDefinitionVersion{Subresources: &apiextensionsv1.CustomResourceSubresources{Scale: scale}}
}

func TestTheSourcesComeInOrder(t *testing.T) {
	o := object(t, `{"groups": 7, "shards": 6, "brokers": 3, "maxReplicas": 3, "replicas": 2, "template": {"containers": [{"count": 5}]}}`)
	for want, c := range map[string]struct {
		finder    Finder
		installed []int
	}{
		".spec.groups":   {For(declare.Declaration{Replicas: ".spec.groups"}, scaledBy(".spec.shards")), []int{3}},
		".spec.shards":   {For(declare.Declaration{}, scaledBy(".spec.shards")), []int{3}},
		".spec.brokers":  {For(declare.Declaration{}, scaledBy(".spec.unset")), []int{3}},
		".spec.replicas": {Finder{}, []int{5}},
	} {
		if got, _ := c.finder.Main(o, c.installed); got.Path.String() != want {
			t.Errorf("want %s, got %s", want, got.Path)
		}
	}
}

func TestTheOutermostNameCounts(t *testing.T) {
	for spec, want := range map[string]string{
		`{"a": {"replicas": 1}, "replicas": 2}`:                          ".spec.replicas",
		`{"a": {"b": [{"replicas": 1}]}, "workers": [{"instances": 3}]}`: ".spec.workers[0].instances",
		`{"size": 3}`: ".spec.size",
		`{"minReplicas": 1, "replicas": "many", "template": {"size": 3}}`: "",
	} {
		if got, _ := (Finder{}).Main(object(t, spec), nil); got.Path.String() != want {
			t.Errorf("%s: got %q", spec, got.Path)
		}
	}
}

func TestTheSizeOfAGroupIsNoCount(t *testing.T) {
	o := object(t, `{"replicas": 2, "group": {"size": 3}, "proxy": {"replicas": 1}}`)
	for c, want := range map[Change]bool{
		{Path: ".spec.replicas"}: true, {Path: ".spec.proxy.replicas"}: true,
		{Path: ".spec.group.size"}: false, {Path: ".spec.group.size", Mirrored: true}: true,
	} {
		if (Finder{}).Scales(o, c) != want {
			t.Errorf("%+v: want %t", c, want)
		}
	}
	if !(Finder{}).Scales(object(t, `{"workers": 3}`), Change{Path: ".spec.workers"}) {
		t.Error("the only number that adds pods is their count")
	}
}

func TestACountThatIsLeftOutIsWhatItsOneWorkloadHas(t *testing.T) {
	type schemas = map[string]apiextensionsv1.JSONSchemaProps
	root := &apiextensionsv1.JSONSchemaProps{Properties: schemas{"spec": {Properties: schemas{"replicas": {Type: "integer"}}}}}
	finder := For(declare.Declaration{}, &apiextensionsv1.CustomResourceDefinitionVersion{Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: root}})
	object := tree.Map{"spec": tree.Map{}}
	if count, _ := finder.Main(object, []int{3}); count.Path.String() != ".spec.replicas" || count.N != 3 {
		t.Errorf("got %v", count)
	}
	if count, found := finder.Main(object, []int{3, 1}); found {
		t.Errorf("it could be either workload's, yet got %v", count)
	}
}
