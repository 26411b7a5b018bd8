package generate

import (
	_ "embed"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// Fixtures are the manifests that scripts rely on, in the order to create them.
//
//go:embed fixtures.yaml
var Fixtures []byte

// Namespace is where scripts work. It is among the fixtures.
const Namespace = "conformance"

// subjects are the kinds to generate. One that is named twice is twice as likely.
var subjects = []string{
	"Pod", "Pod", "Pod", "Pod", "StatefulSet", "StatefulSet", "Deployment", "Deployment", "ReplicaSet", "DaemonSet", "Job", "Job",
	"ControllerRevision", "Service", "Service", "ConfigMap", "Secret", "PersistentVolumeClaim", "PersistentVolume", "StorageClass",
	"PodDisruptionBudget", "Lease", "Event", "HorizontalPodAutoscaler", "Namespace", "Node", "ServiceAccount",
	"Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "Widget", "Widget", "Widget",
}

// widget has the shape of the custom resource in fixtures.yaml, and one field
// that its schema lacks.
type widget struct {
	Spec widgetSpec `json:"spec"`
}

type widgetSpec struct {
	Replicas    int32              `json:"replicas,omitempty"`
	Mode        string             `json:"mode,omitempty"`
	Class       string             `json:"class,omitempty"`
	Paused      bool               `json:"paused,omitempty"`
	Note        *string            `json:"note,omitempty"`
	Surge       intstr.IntOrString `json:"surge,omitempty"`
	Tags        []string           `json:"tags,omitempty"`
	Args        []string           `json:"args,omitempty"`
	Settings    map[string]string  `json:"settings,omitempty"`
	Free        map[string][]int32 `json:"free,omitempty"`
	Roles       []widgetRole       `json:"roles,omitempty"`
	NotInSchema string             `json:"notInSchema,omitempty"`
}

type widgetRole struct {
	Name  string `json:"name"`
	Size  int32  `json:"size,omitempty"`
	Image string `json:"image,omitempty"`
}

var widgetKind = kinds.Kind{
	GroupVersionKind: schema.GroupVersionKind{Group: "conformance.rollcheck.dev", Version: "v1", Kind: "Widget"},
	Resource:         "widgets", Namespaced: true, Status: true, Scale: true,
}

// lookUp takes only names from the table under test; a spec checks those
// against discovery.
func lookUp(kind string) (kinds.Kind, reflect.Type) {
	if kind == widgetKind.Kind {
		return widgetKind, reflect.TypeFor[widget]()
	}
	all := kinds.For(kinds.DefaultVersion)
	k := all[slices.IndexFunc(all, func(k kinds.Kind) bool { return k.Kind == kind })]
	return k, scheme.Scheme.AllKnownTypes()[k.GroupVersionKind]
}

// object makes a manifest that is usually valid.
func (g *generator) object(name string) Object {
	o := g.fillStruct(g.goType)
	if _, ok := samples.Values[g.kind.Kind+".status"]; ok && g.chance(0.15) {
		o["status"] = g.status()
	}
	if o["metadata"] == nil && g.chance(g.density) {
		o["metadata"] = g.instantiate(pick(g.source, samples.Values["ObjectMeta"]...))
	}
	return g.named(o, name)
}

func (g *generator) status() any {
	return g.instantiate(pick(g.source, samples.Values[g.kind.Kind+".status"]...))
}

func (g *generator) named(o Object, name string) Object {
	o["apiVersion"], o["kind"] = g.kind.ToAPIVersionAndKind()
	meta := ensure(o, "metadata")
	meta["name"] = name
	ensure(meta, "labels")[scriptLabel] = g.id
	return o
}

// content lists the places that an edit may touch.
func content(o Object) []place {
	return slices.DeleteFunc(places(o), func(p place) bool {
		return slices.Contains([]string{"/apiVersion", "/kind", "/metadata", "/metadata/name", "/metadata/labels", "/metadata/labels/" + scriptLabel}, p.pointer())
	})
}

// spoil damages one field, chosen blindly, as a careless author would.
func (g *generator) spoil(o Object) {
	all := content(o)
	if len(all) == 0 || g.chance(0.05) {
		child(o, "metadata")["name"] = pick(g.source, "Upper-", "a.b-", "0-", "a:b-", strings.Repeat("n", 64)) + g.id
		return
	}
	p := pick(g.source, all...)
	switch p.value().(type) {
	case string:
		p.parent[p.key()] = pick(g.source, "", "Not valid!")
	case int64:
		p.parent[p.key()] = pick[int64](g.source, -1, 0, 70000)
	default:
		delete(p.parent, p.key())
	}
}

// An edit sets or removes one field of a manifest or a stored object.
type edit struct {
	place
	// to is nil to remove the field.
	to any
}

// edit takes a field from a new object to put into o, or picks one to remove.
func (g *generator) edit(o Object) edit {
	from, remove := g.object(""), g.chance(0.2)
	if remove {
		from = o
	}
	fitting := slices.DeleteFunc(content(from), func(p place) bool { return find(o, p.path) == nil || p.path[0] == "status" })
	if len(fitting) == 0 || g.chance(0.25) {
		return g.metadataEdit()
	}
	p := pick(g.source, fitting...)
	if remove {
		return edit{place: p}
	}
	return edit{p, p.value()}
}

func (g *generator) metadataEdit() edit {
	path := pick(g.source, []string{"metadata", "labels", "tier"}, []string{"metadata", "annotations"}, []string{"metadata", "finalizers"})
	return edit{place{path: path}, g.instantiate(pick(g.source, samples.Values[strings.Join(path, " ")]...))}
}

// applyTo returns an edited copy.
func (e edit) applyTo(o Object) Object {
	o = clone(o)
	if parent := find(o, e.path); e.to == nil {
		delete(parent, e.key())
	} else if parent != nil {
		parent[e.key()] = runtime.DeepCopyJSONValue(e.to)
	}
	return o
}
