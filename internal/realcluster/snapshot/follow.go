package snapshot

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/scenario/state"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// roots returns the operator's objects.
func (all *index) roots(scope Scope) (roots []*entry, err error) {
	names := slices.Concat(scope.Kinds, scope.Groups)
	if len(names) == 0 {
		names = all.groupsWithPods()
	}
	if len(names) == 0 {
		return nil, errors.New("no custom object owns a pod there; check the context and --namespace, or name the operator's kinds with --kind")
	}
	for _, name := range scope.Kinds {
		if !slices.ContainsFunc(all.resources, func(r *resource) bool { return r.isCalled(name) }) {
			return nil, fmt.Errorf("the cluster has no kind or API group %q; kubectl api-resources lists them", name)
		}
	}
	for _, r := range all.resources {
		if !slices.ContainsFunc(names, r.isCalled) {
			continue
		}
		if r.unlisted != nil && r.namespaced {
			return nil, r.explainUnlisted()
		}
		roots = append(roots, r.entries...)
	}
	if len(roots) == 0 {
		return nil, fmt.Errorf("there is no object of %s there; check the context and --namespace", strings.Join(names, ", "))
	}
	return roots, nil
}

func (r *resource) isCalled(name string) bool {
	spellings := []string{r.kind.Kind, r.kind.String(), r.Resource, r.GroupResource().String(), r.Group}
	return name != "" && slices.ContainsFunc(spellings, func(spelling string) bool { return strings.EqualFold(spelling, name) })
}

// groupsWithPods returns the API groups of the custom objects that are above any pod. A whole
// group counts, since an operator's other kinds configure those pods.
func (all *index) groupsWithPods() []string {
	groups, seen := sets.New[string](), sets.New[types.UID]()
	var climb func(*entry)
	climb = func(e *entry) {
		for _, ref := range e.owners {
			if seen.Has(ref.UID) {
				continue
			}
			seen.Insert(ref.UID)
			// The owner's kind may be one that could not be listed, which is then an error.
			group := typed.OwnerKind(ref).Group
			if state.IsCustom(group) {
				groups.Insert(group)
			}
			if owner := all.byUID[ref.UID]; owner != nil {
				climb(owner)
			}
		}
	}
	for key, e := range all.byKey {
		if key.GroupKind == podKind {
			climb(e)
		}
	}
	return sets.List(groups)
}

func kindsOf(entries []*entry) string {
	names := sets.New[string]()
	for _, e := range entries {
		names.Insert(e.GroupKind.String())
	}
	return strings.Join(sets.List(names), ", ")
}

// selection is the objects that belong in a snapshot, as far as is known.
type selection struct {
	all    *index
	chosen sets.Set[*entry]
	unread []*entry
}

func newSelection(all *index) *selection { return &selection{all: all, chosen: sets.New[*entry]()} }

// add takes an object with its owners and its namespace. What else those own is another's.
func (s *selection) add(e *entry) {
	if e == nil || s.chosen.Has(e) {
		return
	}
	s.chosen.Insert(e)
	s.unread = append(s.unread, e)
	s.add(s.all.byKey[kube.Key{GroupKind: namespaceKind, Name: e.Namespace}])
	for _, ref := range e.owners {
		s.add(s.all.byUID[ref.UID])
	}
}

// addAround takes the operator's objects, and what their metadata alone shows to go with them.
func (s *selection) addAround(roots []*entry) {
	names := sets.New[types.NamespacedName]()
	descended := sets.New[*entry]()
	var descend func(*entry)
	descend = func(e *entry) {
		if descended.Has(e) {
			return
		}
		descended.Insert(e)
		s.add(e)
		for _, owned := range s.all.ownedBy[e.uid] {
			descend(owned)
		}
	}
	for _, root := range roots {
		descend(root)
		names.Insert(types.NamespacedName{Namespace: root.Namespace, Name: root.Name})
	}
	for _, r := range s.all.resources {
		whole := slices.Contains(clusterKinds, r.kind)
		mayAccompany := slices.Contains(companionKinds, r.kind)
		for _, e := range r.entries {
			accompanies := mayAccompany && e.isNamedAfter(names)
			if whole || accompanies {
				s.add(e)
			}
		}
	}
}

// isNamedAfter tells whether an object's name starts with that of another in its namespace,
// as demo-password does with demo, or whether one of its labels has that name.
func (e *entry) isNamedAfter(names sets.Set[types.NamespacedName]) bool {
	// Helm keeps each release's values in a Secret that is labelled with the release's name.
	if e.labels["owner"] == "helm" {
		return false
	}
	known := func(name string) bool { return names.Has(types.NamespacedName{Namespace: e.Namespace, Name: name}) }
	for i, r := range e.Name + "-" {
		if r == '-' && known(e.Name[:i]) {
			return true
		}
	}
	for _, value := range e.labels {
		if known(value) {
			return true
		}
	}
	return false
}

// addNamedBy takes each object whose name is a string in another's spec. That needs no
// knowledge of the kind, and at worst takes one too many.
func (s *selection) addNamedBy(o *unstructured.Unstructured) {
	// A volume names the storage system's own credentials.
	if kube.KeyOf(o).GroupKind == volumeKind {
		return
	}
	tree.Walk(o.Object["spec"], func(_ tree.Path, value any) bool {
		switch value := value.(type) {
		case string:
			s.addCalled(o.GetNamespace(), value)
			s.addCalled("", value)
		case tree.Map:
			s.addCalled(tree.As[string](value, "namespace"), tree.As[string](value, "name"))
		}
		return true
	})
}

func (s *selection) addCalled(namespace, name string) {
	for _, kind := range namedKinds {
		s.add(s.all.byKey[kube.Key{GroupKind: kind, Namespace: namespace, Name: name}])
	}
}

func (s *selection) hasPods() bool {
	return slices.ContainsFunc(s.chosen.UnsortedList(), func(e *entry) bool { return e.GroupKind == podKind })
}

func (s *selection) takeUnread() []*entry {
	unread := s.unread
	s.unread = nil
	return unread
}
