//go:build e2e

package bench

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/go-logr/logr/testr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/rollcheck/rollcheck/internal/base/memwire"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
)

// lifecycle returns the pod as it was read.
func lifecycle(ctx context.Context, c client.Client) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "a", Labels: map[string]string{"revision": "1"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "example.com/app:1"}}},
	}
	created := c.Create(ctx, pod)
	pod.Labels["revision"] = "2"
	read := &corev1.Pod{}
	return must(read, errors.Join(created, c.Update(ctx, pod), c.Get(ctx, client.ObjectKeyFromObject(pod), read), c.Delete(ctx, pod)))
}

// Both are driven by controller-runtime's client interface, so the simulator's
// side includes the real client and the wire format.
func BenchmarkAgainstTheFakeClient(b *testing.B) {
	api := apiserver.New(apiserver.Options{})
	must(api.Create(b.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "default"}}))
	simulated := must(client.New(&rest.Config{Host: "http://cluster.invalid", Transport: memwire.Transport(api), QPS: -1}, client.Options{Log: testr.NewWithInterface(b, testr.Options{})}))
	faked := fake.NewClientBuilder().WithReturnManagedFields().Build()
	if pod := lifecycle(b.Context(), simulated); len(pod.ManagedFields) == 0 || pod.Spec.DNSPolicy == "" {
		b.Fatal("the pod lacks owners or defaults: ", pod)
	}
	lifecycle(b.Context(), faked)

	// In turns, so that a busy moment of the machine's falls on both.
	const turns = 10
	var slow, fast time.Duration
	for range turns {
		slow += timed(20, func() { lifecycle(b.Context(), faked) }) / turns
		fast += timed(200, func() { lifecycle(b.Context(), simulated) }) / turns
	}
	goal{atLeast: 10}.judgeTimes(b, "a pod's life on the fake client / simulated", slow, fast)
}
