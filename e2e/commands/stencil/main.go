// Command stencil is an operator that needs its image. It gives each Site a Deployment,
// whose pods have the text of the file that $BANNER_FILE names.
//
//	stencil               runs the operator
//	stencil define FILE   applies a CRD, as a hook would
//	stencil copy FROM TO  copies a file, as an init container would
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/yaml"
)

func main() {
	var err error
	switch args := os.Args[1:]; {
	case len(args) == 0:
		err = run()
	case len(args) == 2 && args[0] == "define":
		err = define(args[1])
	case len(args) == 3 && args[0] == "copy":
		err = copyFile(args[1], args[2])
	default:
		err = fmt.Errorf("unknown arguments %q", args)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func copyFile(from, to string) error {
	text, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, text, 0o644)
}

func define(file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	definition := &unstructured.Unstructured{}
	if err := yaml.Unmarshal(text, definition); err != nil {
		return err
	}
	cluster, err := client.New(ctrl.GetConfigOrDie(), client.Options{})
	if err != nil {
		return err
	}
	return cluster.Apply(context.Background(), client.ApplyConfigurationFromUnstructured(definition), client.FieldOwner("stencil"))
}

func newSite() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Site"}}
}

func run() error {
	ctrl.SetLogger(zap.New())
	banner, err := os.ReadFile(os.Getenv("BANNER_FILE"))
	if err != nil {
		return err
	}
	manager, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{})
	if err != nil {
		return err
	}
	r := reconciler{manager.GetClient(), string(banner)}
	if err := ctrl.NewControllerManagedBy(manager).For(newSite()).Owns(&appsv1.Deployment{}).Complete(r); err != nil {
		return err
	}
	return manager.Start(ctrl.SetupSignalHandler())
}

type reconciler struct {
	client.Client
	banner string
}

func (r reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	site := newSite()
	if err := r.Get(ctx, request.NamespacedName, site); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	replicas, _, _ := unstructured.NestedInt64(site.Object, "spec", "replicas")
	labels := map[string]string{"site": site.GetName()}
	d := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: site.GetNamespace(), Name: site.GetName()}}
	_, err := ctrl.CreateOrUpdate(ctx, r, d, func() error {
		if d.Spec.Selector == nil {
			d.Spec.Selector, d.Spec.Template.Labels = metav1.SetAsLabelSelector(labels), labels
			d.Spec.Template.Spec.Containers = []corev1.Container{{Name: "web", Image: "web:1"}}
		}
		d.Spec.Replicas = new(int32(replicas))
		d.Spec.Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "BANNER", Value: r.banner}, {Name: "SIDECAR", Value: os.Getenv("SIDECAR")}}
		return ctrl.SetControllerReference(site, d, r.Scheme())
	})
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		// The cache is behind, and its next event brings another reconcile.
		err = nil
	}
	return reconcile.Result{}, err
}
