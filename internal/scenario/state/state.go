// Package state reads and writes what a cluster stores: the output of kubectl
// get -o yaml, or the like from a run or a snapshot.
package state

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"regexp"
	"slices"
	"strconv"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// FormatVersion is the newest version of a saved state. Every earlier one must
// still load, as must a dump that has none.
const FormatVersion = 1

const headerFormat = "# rollcheck state, version %d, Kubernetes %s\n"

var header = regexp.MustCompile(`\A# rollcheck state, version (\d+)(?:, Kubernetes ([\d.]*\d))?`)

var madeBy = regexp.MustCompile(`\A.*\n# made by program (\S+), as image (\S+)`)

// State is the objects of a cluster.
type State struct {
	File string
	// Kubernetes is the cluster's version, if the file says.
	Kubernetes string
	// Maker is known if rollcheck saved the file, under a command.
	Maker Maker
	// StandIns is set for a snapshot whose pods were made from other values than its Secrets have.
	StandIns bool
	// Notes say what a snapshot could not read.
	Notes []string
	// Objects has each owner before what it owns.
	Objects []*unstructured.Unstructured

	pods []*corev1.Pod
}

// Read loads a dump.
func Read(files manifest.Files, file string) (*State, error) {
	data, err := files.ReadFile(file)
	if err != nil {
		return nil, err
	}
	s := &State{File: file}
	if m := header.FindSubmatch(data); m != nil {
		if version, _ := strconv.Atoi(string(m[1])); version < 1 || version > FormatVersion {
			return nil, fmt.Errorf("%s: this rollcheck reads states of version %d, not %s; a newer one may", file, FormatVersion, m[1])
		}
		s.Kubernetes = string(m[2])
	}
	s.readComments(data)
	if m := madeBy.FindSubmatch(data); m != nil {
		s.Maker = Maker{Program: string(m[1]), Image: string(m[2])}
	}
	objects, err := manifest.Parse(file, data)
	if err == nil {
		if err = s.take(objects); err != nil {
			err = fmt.Errorf("%s: %w", file, err)
		}
	}
	return s, err
}

// New makes a state of objects that an API server gave. Messages call it by name.
func New(name string, objects []*unstructured.Unstructured) (*State, error) {
	s := &State{File: name}
	if err := s.take(objects); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}

func (s *State) take(objects []*unstructured.Unstructured) error {
	byUID, taken := map[types.UID]*unstructured.Unstructured{}, map[kube.Key]bool{}
	for _, o := range objects {
		key := kube.KeyOf(o)
		// Nothing here would serve the cluster's other webhooks.
		if taken[key] || history.Chatter(key) || key.Group == admissionregistrationv1.GroupName {
			continue
		}
		if o.GetUID() == "" {
			return fmt.Errorf("%s has no metadata.uid, so this is not what kubectl get -o yaml prints; give plain manifests with -f", key)
		}
		if key.GroupKind == typed.Pods.GroupKind() {
			pod := &corev1.Pod{}
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, pod); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
			s.pods = append(s.pods, pod)
		}
		s.Objects, byUID[o.GetUID()], taken[key] = append(s.Objects, o), o, true
	}
	if len(s.pods) == 0 {
		return fmt.Errorf("it has no pods among its %d objects, so it cannot show which would restart; add pods to kubectl get", len(s.Objects))
	}
	depths := map[types.UID]int{}
	var depth func(*unstructured.Unstructured) int
	depth = func(o *unstructured.Unstructured) int {
		if _, known := depths[o.GetUID()]; !known {
			depths[o.GetUID()] = 0 // Owners can form a cycle.
			for _, ref := range o.GetOwnerReferences() {
				if owner := byUID[ref.UID]; owner != nil {
					depths[o.GetUID()] = max(depths[o.GetUID()], depth(owner)+1)
				}
			}
		}
		return depths[o.GetUID()]
	}
	slices.SortStableFunc(s.Objects, func(a, b *unstructured.Unstructured) int {
		return cmp.Or(cmp.Compare(depth(a), depth(b)), a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time))
	})
	return nil
}

// Runs tells whether any pod has a container of an image.
func (s *State) Runs(image string) bool {
	return slices.ContainsFunc(s.pods, func(pod *corev1.Pod) bool {
		return slices.ContainsFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), func(c corev1.Container) bool { return c.Image == image })
	})
}

// Latest is when the youngest object was made.
func (s *State) Latest() (latest time.Time) {
	for _, o := range s.Objects {
		if made := o.GetCreationTimestamp().Time; made.After(latest) {
			latest = made
		}
	}
	return latest
}

// Seed is for the cluster that takes the state in. With the seed of the run that
// saved it, that would hand out the same UIDs again.
func (s *State) Seed() uint64 {
	sum := fnv.New64a()
	for _, o := range s.Objects {
		sum.Write([]byte(o.GetUID()))
	}
	return sum.Sum64()
}
