package generate

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/search/draft"
	"github.com/rollcheck/rollcheck/internal/simcluster/cluster"
)

// The ConfigMap and the Secret that generated pods use, and their one key.
const (
	configName = "fuzz-config"
	secretName = "fuzz-secret"
	configKey  = "SETTING"
)

func newObject(apiVersion, kind, namespace, name string, fields tree.Map) tree.Map {
	fields["apiVersion"], fields["kind"], fields["metadata"] = apiVersion, kind, tree.Map{"name": name}
	if namespace != "" && namespace != corev1.NamespaceDefault {
		tree.Set(fields, tree.Path{"metadata", "namespace"}, namespace)
	}
	return fields
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// asStored moves a Secret's stringData into its data, as the API server does. A patch of the
// former would find nothing there.
func asStored(o tree.Map) tree.Map {
	if typeOf(o) != (typeName{"v1", "Secret"}) {
		return o
	}
	for key, value := range tree.As[tree.Map](o, "stringData") {
		text, ok := value.(string)
		if !ok {
			return o // The API server will say what is wrong with it.
		}
		tree.Set(o, tree.Path{"data", key}, encoded(text))
	}
	delete(o, "stringData")
	return o
}

// useConfig has a pod read a ConfigMap or a Secret, in one of the four ways.
func (s *story) useConfig(o tree.Map) {
	specs := podSpecs(o)
	if len(specs) == 0 {
		return
	}
	spec := choice.Of(s.Stream, specs...)
	kind, name, nameField := "configMap", configName, "name"
	if s.OneIn(3) {
		kind, name, nameField = "secret", secretName, "secretName"
	}
	volume := tree.Map{"name": name, kind: tree.Map{nameField: name}}
	switch s.Pick(4) {
	case 0:
		s.set(o, s.containerOf(o, spec).To("envFrom"), tree.List{tree.Map{kind + "Ref": tree.Map{"name": name}}})
	case 1:
		from := tree.Map{kind + "KeyRef": tree.Map{"name": name, "key": configKey}}
		s.set(o, s.containerOf(o, spec).To("env"), tree.List{tree.Map{"name": configKey, "valueFrom": from}})
	case 2:
		s.mount(o, spec, volume, tree.Map{})
	default:
		s.mount(o, spec, volume, tree.Map{"subPath": configKey})
	}
}

// provideFor creates what useConfig has made an object refer to.
func (s *story) provideFor(o tree.Map) {
	namespace := tree.As[string](o, "metadata", "namespace")
	tree.Walk(o["spec"], func(_ tree.Path, value any) bool {
		var needed tree.Map
		switch name, _ := value.(string); name {
		case configName:
			needed = newObject("v1", "ConfigMap", namespace, name, tree.Map{"data": tree.Map{configKey: "first"}})
		case secretName:
			needed = newObject("v1", "Secret", namespace, name, tree.Map{"data": tree.Map{configKey: encoded("first")}})
		}
		if needed != nil && s.object(draft.Ref(needed)) == nil {
			s.create(needed)
		}
		return true
	})
}

// editConfig changes an entry of one of the user's ConfigMaps or Secrets. It
// adds a line's end, which leaves most formats as valid as they were.
func (s *story) editConfig() {
	sources := slices.DeleteFunc(slices.Clone(s.objects), func(o tree.Map) bool {
		return typeOf(o) != typeName{"v1", "ConfigMap"} && typeOf(o) != typeName{"v1", "Secret"}
	})
	if len(sources) == 0 {
		editing((*story).useConfig)(s)
		return
	}
	s.change(choice.Of(s.Stream, sources...), func(s *story, o tree.Map) {
		entries := tree.As[tree.Map](o, "data")
		if len(entries) == 0 {
			return
		}
		key := choice.Of(s.Stream, tree.Keys(entries)...)
		text := tree.As[string](entries, key)
		if plain, err := base64.StdEncoding.DecodeString(text); err == nil && o["kind"] == "Secret" {
			entries[key] = encoded(string(plain) + "\n")
		} else {
			entries[key] = text + "\n"
		}
	})
}

// addClaims fills in the claim templates that the schema offers.
func (s *story) addClaims(o tree.Map) {
	_, unset := s.sites(o)
	for _, path := range unset {
		if claim := s.withClaim(path.Last(), s.schemaAt(o, path), 0); claim != nil && s.Pick(4) > 0 {
			tree.Set(o, path, claim)
		}
	}
}

// withClaim returns a value that has a claim's spec in it, or nil if there can be
// none near its top.
func (s *story) withClaim(name string, of *schema, depth int) any {
	switch {
	case of == nil || depth > deepest || hasFields(of, "emptyDir", "hostPath") || hasFields(of, "containers"):
		return nil
	case name == "ephemeral":
		// Such a claim goes with its pod, so it keeps no data and is never resized.
		return nil
	case isClaimSpec(of):
		return s.value(name, of, deepest)
	case of.Type == "array":
		if item := s.withClaim(name, child(of, ""), depth); item != nil {
			return tree.List{item}
		}
	}
	for _, field := range tree.Keys(of.Properties) {
		if claim := s.withClaim(field, child(of, field), depth+1); claim != nil {
			o, ok := s.fields(of, deepest).(tree.Map)
			if !ok {
				return nil
			}
			o[field] = claim
			if hasFields(child(of, "metadata"), "name") {
				o["metadata"] = tree.Map{"name": "data"}
			}
			return o
		}
	}
	return nil
}

// addBystander adds a second object, whose name may start or end as the first's.
func (s *story) addBystander() {
	if len(s.subjects()) > len(s.sampleSubjects()) {
		return
	}
	s.withSubject(func(o tree.Map) {
		// A copy of a workload with a selector would fight for the first one's pods.
		if tree.Get(o, "spec", "selector") != nil {
			return
		}
		other, name := tree.Clone(o), tree.As[string](o, "metadata", "name")
		tree.Set(other, tree.Path{"metadata", "name"}, choice.Of(s.Stream, "other", name+"-b", "b-"+name))
		if s.object(draft.Ref(other)) != nil {
			return
		}
		if changed := tree.Clone(other); s.OneIn(2) {
			s.newImages(changed)
			if s.Allows(other, changed) {
				other = changed
			}
		}
		if s.installed() {
			s.create(other)
		} else {
			s.put(other)
		}
	})
}

// recreate deletes an object and makes another of its name.
func (s *story) recreate() {
	s.withSubject(func(o tree.Map) {
		if !s.Steps[len(s.Steps)-1].Hurried && s.hurries() && s.OneIn(2) {
			s.hurry()
		}
		s.do("delete", draft.Ref(o))
		if s.hurries() && s.OneIn(3) {
			s.hurry()
		}
		again := tree.Clone(o)
		s.newImages(again)
		if !s.OneIn(3) || !s.Allows(o, again) {
			again = o
		}
		s.add(draft.Apply(again))
	})
}

// moveClaim replaces a claim with one of its name in another zone, as restoring a
// backup does. Its pod is out of the way meanwhile.
func (s *story) moveClaim() {
	claim := choice.Of(s.Stream, s.claims...)
	nodes := slices.DeleteFunc(cluster.DefaultNodes(), func(n cluster.Node) bool { return n.Name == claim.Node })
	zone := choice.Of(s.Stream, nodes...).Zone
	class := newObject("storage.k8s.io/v1", "StorageClass", "", zone, tree.Map{
		"provisioner":       "example.com/disk",
		"allowedTopologies": tree.List{tree.Map{"matchLabelExpressions": tree.List{tree.Map{"key": corev1.LabelTopologyZone, "values": tree.List{zone}}}}},
	})
	claim.Spec.StorageClassName = &zone
	moved := newObject("v1", "PersistentVolumeClaim", claim.Namespace, claim.Name, tree.Map{"spec": tree.From(claim.Spec)})
	if len(claim.Labels) > 0 {
		tree.Set(moved, tree.Path{"metadata", "labels"}, tree.From(claim.Labels))
	}
	subjects := s.subjects()
	for _, o := range subjects {
		s.do("delete", draft.Ref(o))
	}
	s.do("delete", draft.Ref(moved))
	s.add(draft.Apply(slices.Concat([]tree.Map{class, moved}, subjects)...))
}

// addForeignOwner does to an owned object what backup and GitOps tools do.
func (s *story) addForeignOwner() {
	owner := tree.Map{"apiVersion": "v1", "kind": "ConfigMap", "name": "backup-plan", "uid": fmt.Sprintf("00000000-0000-4000-8000-%012d", s.fresh())}
	if s.OneIn(3) {
		owner["controller"] = false
	}
	kinds := slices.DeleteFunc(slices.Clone(s.release.survey.Owned), func(kind string) bool { return strings.EqualFold(kind, "Pod") })
	s.do("patch", tree.Map{
		"object": fmt.Sprint(choice.Of(s.Stream, append([]string{"Pod"}, kinds...)...), "/#", s.Pick(3)),
		"json":   tree.List{tree.Map{"op": "add", "path": "/metadata/ownerReferences/" + choice.Of(s.Stream, "-", "0"), "value": owner}},
	})
}
