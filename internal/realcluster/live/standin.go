package live

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/cluster"
	sim "github.com/rollcheck/rollcheck/internal/simcluster/nodes"
)

const (
	// originalKey is the annotation that tells what a stand-in stands for.
	originalKey = "rollcheck.dev/original"
	// readyGate takes the place of a pod's probes.
	readyGate corev1.PodConditionType = "rollcheck.dev/ready"

	// pause is the image for nodes that do not say which they have.
	pause = "registry.k8s.io/pause:3.10"
	// absent is never pulled, and so is every bad image.
	absent = "rollcheck.invalid/absent:1"
)

// standIns has every container of a real pod run the pause program, which each
// node has already, with no resources and no probes. The view undoes that, so an
// operator that compares a pod with its template sees no drift. A nil one does nothing.
type standIns struct {
	sim.Options
	image string
	// originals has the containers as they were written, by originalKey.
	originals sync.Map
}

func newStandIns(o cluster.Options, api kube.Client) *standIns {
	s := &standIns{Options: sim.Options{BadImages: o.BadImages, EndlessJobs: o.EndlessJobs}, image: pause}
	for _, node := range typed.Nodes.List(api, "") {
		for _, image := range node.Status.Images {
			if i := slices.IndexFunc(image.Names, func(name string) bool { return strings.Contains(name, "/pause:") }); i >= 0 {
				s.image = image.Names[i]
			}
		}
	}
	return s
}

func (s *standIns) imageFor(image string) string {
	if s.BadImage(image) {
		return absent
	}
	return s.image
}

// editSpec does nothing to what has no containers, such as a pod's metadata alone.
func editSpec(pod *unstructured.Unstructured, edit func(*corev1.PodSpec)) {
	var spec corev1.PodSpec
	content, _ := pod.Object["spec"].(map[string]any)
	if runtime.DefaultUnstructuredConverter.FromUnstructured(content, &spec) == nil && len(spec.Containers) > 0 {
		edit(&spec)
		pod.Object["spec"], _ = runtime.DefaultUnstructuredConverter.ToUnstructured(&spec) // It was just decoded.
	}
}

func (s *standIns) disguise(pod *unstructured.Unstructured) {
	if s == nil {
		return
	}
	s.reveal(pod)
	editSpec(pod, func(spec *corev1.PodSpec) {
		originals := slices.Concat(spec.InitContainers, spec.Containers)
		text, _ := json.Marshal(originals) // They came from JSON.
		digest := fmt.Sprintf("%x", sha256.Sum256(text))
		s.originals.Store(digest, originals)
		annotations := pod.GetAnnotations()
		if annotations == nil {
			annotations = map[string]string{}
		}
		annotations[originalKey] = digest
		pod.SetAnnotations(annotations)

		for i, c := range spec.InitContainers {
			spec.InitContainers[i] = s.standIn(c, c.RestartPolicy == nil)
		}
		for i, c := range spec.Containers {
			spec.Containers[i] = s.standIn(c, !s.EndlessJobs && pod.GetLabels()[batchv1.JobNameLabel] != "")
		}
		spec.ReadinessGates = append(spec.ReadinessGates, corev1.PodReadinessGate{ConditionType: readyGate})
	})
}

func (s *standIns) standIn(c corev1.Container, exits bool) corev1.Container {
	c.Image, c.ImagePullPolicy = s.imageFor(c.Image), corev1.PullIfNotPresent
	if c.Image == absent {
		c.ImagePullPolicy = corev1.PullNever
	}
	c.Command, c.Args, c.WorkingDir = []string{"/pause"}, nil, ""
	if exits {
		c.Args = []string{"-v"}
	}
	c.Resources, c.Lifecycle, c.StartupProbe, c.ReadinessProbe, c.LivenessProbe = corev1.ResourceRequirements{}, nil, nil, nil, nil
	return c
}

func (s *standIns) reveal(pod *unstructured.Unstructured) {
	if s == nil {
		return
	}
	annotations := pod.GetAnnotations()
	stored, _ := s.originals.Load(annotations[originalKey])
	originals, known := stored.([]corev1.Container)
	if !known {
		return
	}
	delete(annotations, originalKey)
	if len(annotations) == 0 {
		annotations = nil
	}
	pod.SetAnnotations(annotations)
	images := map[any]string{}
	editSpec(pod, func(spec *corev1.PodSpec) {
		for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
			for i, c := range containers {
				if at := slices.IndexFunc(originals, func(o corev1.Container) bool { return o.Name == c.Name }); at >= 0 {
					// A patch that is being admitted may have brought a new image.
					containers[i] = originals[at]
					if c.Image != s.imageFor(originals[at].Image) {
						containers[i].Image = c.Image
					}
					images[c.Name] = containers[i].Image
				}
			}
		}
		spec.ReadinessGates = slices.DeleteFunc(spec.ReadinessGates, func(g corev1.PodReadinessGate) bool { return g.ConditionType == readyGate })
	})
	for _, status := range slices.Concat(items(pod.Object, "status", "initContainerStatuses"), items(pod.Object, "status", "containerStatuses")) {
		if image, ok := images[status["name"]]; ok {
			status["image"] = image
		}
	}
}
