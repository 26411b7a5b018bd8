// Package reference is an operator that rolls pods out correctly: the one that
// rollcheck tests when it is given no other, and one to copy from.
//
// Its kind is GroupSet (package v1alpha1). Package revision decides what counts
// as a change, package controller acts on it, and package flawed swaps in parts
// that reproduce reported bugs. Only package harness knows of rollcheck.
package reference

//go:generate go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0 object paths=./api/...
//go:generate go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0 crd:maxDescLen=0,generateEmbeddedObjectMeta=true rbac:roleName=groupset-operator webhook paths=./api/... paths=./controller paths=./webhook output:dir=config/v3

import (
	"embed"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
	"github.com/rollcheck/rollcheck/reference/controller"
	"github.com/rollcheck/rollcheck/reference/webhook"
)

// Manifests holds each release's kustomization, at Release.Install.
//
//go:embed config samples
var Manifests embed.FS

// Release is one version of the operator. Any may follow any other, at any
// moment, without restarting a pod.
type Release struct {
	Name string
	// KeepsHistory is whether it stores ControllerRevisions.
	KeepsHistory bool
	// DefaultStart is what its webhook gives a role with no start policy.
	DefaultStart v1alpha1.StartPolicy
}

// Releases returns every release, oldest first.
func Releases() []Release {
	return []Release{
		{Name: "v1"},
		{Name: "v2", KeepsHistory: true},
		{Name: "v3", KeepsHistory: true, DefaultStart: v1alpha1.StartInOrder},
	}
}

// ReleaseNamed returns one of Releases.
func ReleaseNamed(name string) (Release, error) {
	var names []string
	for _, release := range Releases() {
		if release.Name == name {
			return release, nil
		}
		names = append(names, release.Name)
	}
	return Release{}, fmt.Errorf("unknown release %q; the releases are %s", name, strings.Join(names, ", "))
}

// Install returns the folder in Manifests with the release's CRD, RBAC and
// webhook configurations.
func (r Release) Install() string {
	return "config/" + r.Name
}

// Setup adds the release's controller and webhooks to mgr.
func (r Release) Setup(mgr ctrl.Manager) error {
	return r.SetupWith(mgr, controller.New(mgr, r.KeepsHistory))
}

// SetupWith is Setup with a reconciler of the caller's making.
func (r Release) SetupWith(mgr ctrl.Manager, reconciler *controller.Reconciler) error {
	if err := reconciler.SetupWithManager(mgr); err != nil {
		return fmt.Errorf("setting up the controller: %w", err)
	}
	if err := (webhook.Webhook{DefaultStart: r.DefaultStart}).SetupWithManager(mgr); err != nil {
		return fmt.Errorf("setting up the webhooks: %w", err)
	}
	return nil
}

// NewScheme returns the built-in kinds and GroupSet.
func NewScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(clientgoscheme.AddToScheme(scheme))
	utilruntime.Must(v1alpha1.AddToScheme(scheme))
	return scheme
}
