package state

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// Lack is an object that the dump refers to and does not have.
type Lack struct {
	Key kube.Key
	// By is the first object that refers to it.
	By kube.Key
	// Vital is set if pods would be deleted or rebuilt for the lack of it, so that
	// no verdict could be trusted.
	Vital bool
}

func (l Lack) String() string { return fmt.Sprintf("%s (needed by %s)", l.Key, l.By) }

// Lacks returns what is in neither the dump nor the cluster.
func (s *State) Lacks(inCluster func(kube.Key) bool) (lacks []Lack) {
	known, uids := map[kube.Key]bool{}, map[types.UID]bool{}
	for _, o := range s.Objects {
		known[kube.KeyOf(o)], uids[o.GetUID()] = true, true
	}
	need := func(key kube.Key, by kube.Object, vital bool) {
		if key.Name != "" && !known[key] && !inCluster(key) {
			known[key], lacks = true, append(lacks, Lack{key, kube.KeyOf(by), vital})
		}
	}
	for _, o := range s.Objects {
		for _, ref := range o.GetOwnerReferences() {
			if key := (kube.Key{GroupKind: typed.OwnerKind(ref), Namespace: o.GetNamespace(), Name: ref.Name}); !uids[ref.UID] && ref.Kind != "Node" {
				need(key, o, true)
			}
		}
		text := func(path ...string) string {
			value, _, _ := unstructured.NestedString(o.Object, path...)
			return value
		}
		switch kube.KeyOf(o).GroupKind {
		case typed.StatefulSets.GroupKind():
			need(typed.Revisions.Key(o.GetNamespace(), text("status", "currentRevision")), o, true)
			need(typed.Revisions.Key(o.GetNamespace(), text("status", "updateRevision")), o, true)
		case typed.Claims.GroupKind():
			need(typed.Volumes.Key("", text("spec", "volumeName")), o, false)
		}
	}
	for _, pod := range s.pods {
		spec := pod.Spec
		spec.Volumes = slices.DeleteFunc(slices.Clone(spec.Volumes), isOptional)
		for _, use := range effective.Uses(pod.Namespace, &spec) {
			if use.Source != typed.ConfigMaps.Key(pod.Namespace, kube.RootCA) {
				need(use.Source, pod, false)
			}
		}
		if account := pod.Spec.ServiceAccountName; account != "default" {
			need(typed.ServiceAccounts.Key(pod.Namespace, account), pod, false)
		}
	}
	return lacks
}

func isOptional(v corev1.Volume) bool {
	if v.ConfigMap != nil {
		return ptr.Deref(v.ConfigMap.Optional, false)
	}
	return v.Secret != nil && ptr.Deref(v.Secret.Optional, false)
}

// Describe lists the lacks that are vital, or those that are not.
func Describe(lacks []Lack, vital bool) string {
	var names []string
	for _, l := range lacks {
		if l.Vital == vital {
			names = append(names, l.String())
		}
	}
	const shown = 10
	return strings.Join(printable.First(names, shown, strings.Clone), ", ")
}
