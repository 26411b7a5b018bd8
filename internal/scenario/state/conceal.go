package state

import (
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/history/redact"
)

// Concealed returns a real cluster's state with stand-ins for the values of its Secrets,
// there and wherever they were copied to.
//
// A hash of a real value stays as it is, so an operator that hashes a Secret will take it for
// changed. To tell that from a change in the release, conceal a state again: each stand-in is
// then another, and a hash that differs between the two states depends on one.
func (s *State) Concealed() (*State, error) {
	c := concealer{inSight: s.identifiers(), replaced: map[string]string{}}
	if s.StandIns {
		// No state has this many values, so no stand-in is given twice.
		c.standIns.Skip = 100_000_000
	}
	for _, pod := range s.pods {
		c.secrets.LearnNames(pod)
	}
	for _, o := range s.Objects {
		c.learn(o)
	}
	var objects []*unstructured.Unstructured
	for _, o := range s.Objects {
		objects = append(objects, c.conceal(o))
	}
	concealed, err := New(s.File, objects)
	if err != nil {
		return nil, err
	}
	concealed.Kubernetes, concealed.Maker, concealed.Notes, concealed.StandIns = s.Kubernetes, s.Maker, s.Notes, true
	return concealed, nil
}

// identifiers returns the strings by which objects find each other. A Secret often repeats
// one, as in "provider: rabbitmq", and with that replaced the objects would no longer fit.
func (s *State) identifiers() sets.Set[string] {
	names := sets.New[string]()
	for _, o := range s.Objects {
		names.Insert(o.GetName(), o.GetNamespace(), o.GetKind(), o.GetAPIVersion(), string(o.GetUID()))
		names.Insert(slices.Collect(maps.Values(o.GetLabels()))...)
		names.Insert(tree.Keys(tree.As[tree.Map](o.Object, "data"))...)
	}
	for _, pod := range s.pods {
		for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			names.Insert(c.Name, c.Image)
		}
		for _, v := range pod.Spec.Volumes {
			names.Insert(v.Name)
		}
	}
	return names
}

type concealer struct {
	secrets  redact.Secrets
	standIns redact.StandIns
	inSight  sets.Set[string]
	// replaced has the outcome for each string so far. Pods share most of theirs.
	replaced map[string]string
}

// valuesOf returns a Secret's values, decoded.
func valuesOf(secret *unstructured.Unstructured) map[string]string {
	values := map[string]string{}
	for key, value := range tree.As[tree.Map](secret.Object, "data") {
		// It came from an API server, or from a file that was checked as it was read.
		decoded, _ := base64.StdEncoding.DecodeString(tree.As[string](value))
		values[key] = string(decoded)
	}
	return values
}

func (c *concealer) learn(o *unstructured.Unstructured) {
	c.secrets.LearnNames(o)
	if !redact.IsSecret(o) {
		return
	}
	values := valuesOf(o)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := values[key]
		if strings.HasPrefix(value, "-----BEGIN CERTIFICATE") && !strings.Contains(value, "PRIVATE KEY") {
			// Only a whole copy is replaced. All certificates share their first and last lines.
			c.replaced[value] = c.standIns.For(value)
		} else {
			c.secrets.Learn(&corev1.Secret{StringData: map[string]string{key: value}})
		}
	}
}

// credential matches a key whose value is replaced even if it is in sight elsewhere, since
// the file would otherwise tell that the password is the database's name.
var credential = regexp.MustCompile(`(?i)pass|pwd|secret|token|key|auth`)

var manifestCopy = regexp.MustCompile(`\b(data|stringData)"?\s*:`)

func (c *concealer) conceal(o *unstructured.Unstructured) *unstructured.Unstructured {
	concealed := &unstructured.Unstructured{Object: tree.Map{}}
	for _, field := range tree.Keys(o.Object) {
		if field != "data" || !redact.IsSecret(o) {
			concealed.Object[field] = tree.MapStrings(o.Object[field], c.disguise)
		}
	}
	if !redact.IsSecret(o) {
		return concealed
	}
	data, values := tree.Map{}, valuesOf(o)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := values[key]
		if !c.inSight.Has(value) || credential.MatchString(key) {
			value = c.standIns.For(value)
		}
		data[key] = base64.StdEncoding.EncodeToString([]byte(value))
	}
	concealed.Object["data"] = data
	// kubectl and other tools keep a copy of the manifest in an annotation. That may have
	// values that the Secret no longer does, and that are not known here.
	annotations := concealed.GetAnnotations()
	maps.DeleteFunc(annotations, func(_, text string) bool { return manifestCopy.MatchString(text) })
	concealed.SetAnnotations(annotations)
	return concealed
}

func (c *concealer) disguise(text string) string {
	if c.inSight.Has(text) {
		return text
	}
	if _, known := c.replaced[text]; !known {
		c.replaced[text] = c.secrets.Disguise(text, &c.standIns)
	}
	return c.replaced[text]
}
