package runner

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
	"github.com/rollcheck/rollcheck/internal/operator/build"
	"github.com/rollcheck/rollcheck/internal/operator/command"
	"github.com/rollcheck/rollcheck/internal/operator/inprocess"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
)

// Release is one build of an operator, ready to install in any number of runs.
type Release struct {
	Name string
	// It is a program in this process, unless command is set.
	program inprocess.Program
	command *command.Program
	bundle  *apiserver.Bundle
	// account is the user whose roles it is held to, if any. namespace is where it runs.
	account, namespace string
	// webhooks are the configurations that leave with the release.
	webhooks []kube.Key
	// fingerprint is set for a command. It changes with anything that may change its twins.
	fingerprint func() (string, error)
	// model is its first twin that had pods and was installed twice.
	model atomic.Pointer[twin.Twin]
	// needsWallClock is why its clock cannot skip, once that is known.
	needsWallClock atomic.Pointer[error]
}

// ownPod has the API groups of what runs the operator's own pod, sets it up, gives
// it certificates, scrapes it and forwards to it. The program stands in for all that.
var ownPod = []string{appsv1.GroupName, batchv1.GroupName, "cert-manager.io", "monitoring.coreos.com", "apiregistration.k8s.io"}

// NewRelease compiles the install manifests of a release that is Go code.
func NewRelease(name string, program inprocess.Program, manifests []*unstructured.Unstructured) (*Release, error) {
	r := &Release{Name: name, program: program}
	// If it is not clear which Deployment is the operator's, it is taken to have none.
	pod, _ := command.NewProgram(build.Command{}, manifests, "")
	return r, r.compile(manifests, pod)
}

// NewCommandRelease compiles the install manifests of a release that is a command.
func NewCommandRelease(name string, program *command.Program, manifests []*unstructured.Unstructured) (*Release, error) {
	r := &Release{Name: name, command: program}
	r.fingerprint = sync.OnceValues(func() (string, error) {
		simulator, simulatorErr := build.OwnDigest()
		command, commandErr := program.Fingerprint()
		installed, err := json.Marshal(manifests)
		return fmt.Sprint(simulator, command, program.Container(), sha256.Sum256(installed)), errors.Join(simulatorErr, commandErr, err)
	})
	if err := supportsSkipping(program); err != nil {
		r.needsWallClock.Store(&err)
	}
	var preparing errgroup.Group
	preparing.Go(func() error { return program.Certify(manifests) })
	preparing.Go(func() error { return r.compile(manifests, program) })
	return r, preparing.Wait()
}

func (r *Release) isCommand() bool { return r.command != nil }

// compile takes the pod that the operator would run in, or nil.
func (r *Release) compile(manifests []*unstructured.Unstructured, pod *command.Program) (err error) {
	var installed []*unstructured.Unstructured
	for _, o := range manifests {
		switch key := kube.KeyOf(o); {
		case key.GroupKind == typed.Deployments.GroupKind() && r.isCommand():
			// Operators look their Deployment up, and users want to know if it cannot
			// be applied over the last.
			o = o.DeepCopy()
			o.SetAnnotations(labels.Merge(o.GetAnnotations(), labels.Set{kube.OperatorAnnotation: "true"}))
		case slices.Contains(ownPod, key.Group) || key.GroupKind == typed.Pods.GroupKind():
			continue
		case key.Group == admissionregistrationv1.GroupName:
			r.webhooks = append(r.webhooks, key)
		}
		installed = append(installed, o)
	}
	if r.bundle, err = apiserver.NewBundle(installed); err != nil {
		return fmt.Errorf("install manifests: %w", err)
	}
	r.account, r.namespace = accountOf(r.bundle.Objects(), pod), metav1.NamespaceDefault
	if pod != nil {
		r.namespace = pod.Account().Namespace
	}
	return nil
}

func named(releases []*Release, name string) *Release {
	if i := slices.IndexFunc(releases, func(r *Release) bool { return r.Name == name }); i >= 0 {
		return releases[i]
	}
	return nil
}
