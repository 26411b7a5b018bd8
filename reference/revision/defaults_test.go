package revision

import (
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	fuzz "github.com/google/gofuzz"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
)

// The simulator's defaults are checked against real API servers, so they tell
// when dropDefaults has missed one.
func TestServerDefaultsMeanNothing(t *testing.T) {
	fuzzer := fuzz.NewWithSeed(1).NilChance(0.3).NumElements(1, 2).Funcs(
		// Defaults apply to zero values, which are otherwise rare.
		func(*string, fuzz.Continue) {},
		func(*int32, fuzz.Continue) {},
		func(*metav1.ObjectMeta, fuzz.Continue) {},
		func(*intstr.IntOrString, fuzz.Continue) {},
		func(q *resource.Quantity, c fuzz.Continue) {
			*q = *resource.NewScaledQuantity(c.Int63n(5000), resource.Micro)
		},
		func(c *corev1.Container, next fuzz.Continue) {
			next.FuzzNoCustom(c)
			c.Image = []string{"a", "a:1", "a:latest", "host:5000/a"}[next.Intn(4)]
			c.ImagePullPolicy, c.TerminationMessagePolicy = "", ""
		},
		func(v *corev1.VolumeSource, c fuzz.Continue) {
			sources := reflect.ValueOf(v).Elem()
			c.Fuzz(sources.Field(c.Intn(sources.NumField())).Addr().Interface())
			if v.Image != nil {
				v.Image.Reference = "a:1"
			}
		},
	)
	for range 500 {
		var written v1alpha1.Role
		fuzzer.Fuzz(&written.Template.Spec)
		written.Template.Spec.EphemeralContainers = nil // No pod is created with any.
		defaulted := written.DeepCopy()
		// Older versions drop whole volumes, and have no default that this one lacks.
		kinds.DefaultPodTemplate(&defaulted.Template, kinds.Version{Minor: 37})

		unsetDropped(reflect.ValueOf(&written), reflect.ValueOf(defaulted))

		a, b := []v1alpha1.Role{written}, []v1alpha1.Role{*defaulted}
		if hash(t, a) != hash(t, b) {
			t.Fatalf("a default changes the hash (-written +defaulted):\n%s", cmp.Diff(MeaningOf(a), MeaningOf(b)))
		}
	}
}

// unsetDropped takes out of written the fields that the cluster's version lacks.
func unsetDropped(written, stored reflect.Value) {
	switch {
	case written.IsZero():
	case stored.IsZero() && written.CanSet():
		written.SetZero()
	case written.Kind() == reflect.Pointer:
		unsetDropped(written.Elem(), stored.Elem())
	case written.Kind() == reflect.Struct:
		for i := range written.NumField() {
			unsetDropped(written.Field(i), stored.Field(i))
		}
	case written.Kind() == reflect.Slice:
		for i := range written.Len() {
			unsetDropped(written.Index(i), stored.Index(i))
		}
	}
}
