package step

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/strict"
)

// ObjectRef is Kind/name or Kind/namespace/name. Where many objects may be
// meant, it can be a Kind alone. Where one is, Kind/#2 is the third by name of
// those that are not terminating, counting round again if there are fewer.
type ObjectRef string

func (r ObjectRef) split() (kind, namespace, name string) {
	kind, name, _ = strings.Cut(string(r), "/")
	if before, after, found := strings.Cut(name, "/"); found {
		return kind, before, after
	}
	return kind, "", name
}

func (r ObjectRef) validate() error {
	if kind, _, name := r.split(); kind == "" || name == "" || strings.Contains(name, "/") {
		return fmt.Errorf("name the object as Kind/name or Kind/namespace/name, not %q", r)
	}
	return nil
}

func (r ObjectRef) matches(key kube.Key) bool {
	kind, namespace, name := r.split()
	if !strings.EqualFold(kind, key.Kind) && !strings.EqualFold(kind, key.GroupKind.String()) {
		return false
	}
	if name == "" {
		return true
	}
	inNamespace := key.Namespace == "" || key.Namespace == cmp.Or(namespace, metav1.NamespaceDefault)
	return name == key.Name && inNamespace
}

// mayMatch is matches for a key that may have no name, and then stands for its kind.
func (r ObjectRef) mayMatch(key kube.Key) bool {
	if kind, _, _ := r.split(); key.Name == "" {
		return ObjectRef(kind).matches(key)
	}
	return r.matches(key)
}

func (r ObjectRef) find(w *World) (kube.Object, error) {
	w.Machines.Publish(r.mayMatch)
	if kind, number, numbered := strings.Cut(string(r), "/#"); numbered {
		return nth(w, kind, number)
	}
	found := w.Record.Live(r.matches)
	switch len(found) {
	case 1:
		return found[0], nil
	case 0:
		kind, _, _ := r.split()
		var others []string
		for _, o := range w.Record.Live(ObjectRef(kind).matches) {
			others = append(others, strings.TrimPrefix(strings.TrimPrefix(o.GetNamespace()+"/", "default/"), "/")+o.GetName())
		}
		return nil, strict.Unknown(kind, strings.TrimPrefix(string(r), kind+"/"), others)
	}
	return nil, fmt.Errorf("%s is ambiguous; write its kind as %s or %s", r, kube.KeyOf(found[0]).GroupKind, kube.KeyOf(found[1]).GroupKind)
}

func nth(w *World, kind, number string) (kube.Object, error) {
	n, err := strconv.ParseUint(number, 10, 31)
	if err != nil {
		return nil, fmt.Errorf("expected a number after #, not %q", number)
	}
	all := slices.DeleteFunc(w.Record.Live(ObjectRef(kind).matches), func(o kube.Object) bool { return o.GetDeletionTimestamp() != nil })
	if len(all) == 0 {
		return nil, fmt.Errorf("there is no %s", kind)
	}
	return all[int(n)%len(all)], nil
}

// podRef is a pod's name, namespace/name, #N, or a label selector.
type podRef string

func (r podRef) isSelector() bool { return strings.ContainsAny(string(r), "=(") }

func (r podRef) validate() (err error) {
	if r == "" {
		return errors.New("name a pod, or give a label selector")
	}
	if r.isSelector() {
		_, err = labels.Parse(string(r))
	}
	return err
}

func (r podRef) find(w *World) (kube.Object, error) {
	if !r.isSelector() {
		return ObjectRef("Pod/" + r).find(w)
	}
	pods := selectBy(w.Record.Live(isPod), string(r))
	if i := slices.IndexFunc(pods, func(o kube.Object) bool { return o.GetDeletionTimestamp() == nil }); i >= 0 {
		return pods[i], nil
	}
	return nil, fmt.Errorf("no pod matches %s", r)
}

func isPod(key kube.Key) bool { return key.Kind == "Pod" && key.Group == corev1.GroupName }

// selectBy filters by a selector that was validated.
func selectBy(objects []kube.Object, selector string) []kube.Object {
	s, err := labels.Parse(selector)
	return slices.DeleteFunc(slices.Clone(objects), func(o kube.Object) bool {
		return err != nil || !s.Matches(labels.Set(o.GetLabels()))
	})
}
