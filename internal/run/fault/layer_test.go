package fault_test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/memwire"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/redact"
	"github.com/rollcheck/rollcheck/internal/run/fault"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
)

type rig struct {
	*testing.T
	*fault.Layer
	link   *fault.Link
	record *history.Recorder
	maps   typedcorev1.ConfigMapInterface
}

func inBothFormats(t *testing.T, test func(rig)) {
	for _, format := range []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf} {
		synctest.Test(t, func(t *testing.T) {
			r := rig{T: t, record: history.NewRecorder(&redact.Secrets{})}
			r.Layer = fault.NewLayer(apiserver.New(apiserver.Options{Observer: r.record}), r.record, func() {})
			r.link = r.Connect("operator", "")
			r.maps = typedcorev1.NewForConfigOrDie(&rest.Config{
				Transport: memwire.Transport(r.link), QPS: -1, ContentConfig: rest.ContentConfig{ContentType: format},
			}).ConfigMaps("default")
			test(r)
		})
	}
}

// answered makes a call, and lets its requests pass.
func (r rig) answered(call func() error) (err error) {
	go func() { err = call() }()
	for synctest.Wait(); len(r.Requests()) > 0; synctest.Wait() {
		r.Requests()[0].Release(fault.Answer)
	}
	return err
}

func (r rig) create(name string) error {
	return r.answered(func() error {
		_, err := r.maps.Create(r.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
		return err
	})
}

func TestRules(t *testing.T) {
	for as, lands := range map[fault.Outcome]bool{fault.Error: false, fault.LostReply: true, fault.Crash: true} {
		inBothFormats(t, func(r rig) {
			r.Fail(fault.Rule{Verb: "create", Resource: "configmaps", Name: "b", As: as})
			if err := r.create("a"); err != nil {
				r.Errorf("%s: a request that does not match failed: %v", as, err)
			}
			err := r.create("b")
			stored := len(r.record.Live(func(key kube.Key) bool { return key.Name == "b" })) == 1
			if err == nil || stored != lands || r.link.Severed() != (as == fault.Crash) || r.Faulty() {
				r.Errorf("%s: error %v, stored %t, severed %t, still faulty %t", as, err, stored, r.link.Severed(), r.Faulty())
			}
		})
	}
}

func TestAClientKnowsEachRefusalForWhatItIs(t *testing.T) {
	for as, is := range map[fault.Outcome]func(error) bool{
		fault.Conflict: apierrors.IsConflict, fault.Timeout: apierrors.IsTimeout, fault.Error: apierrors.IsInternalError,
	} {
		inBothFormats(t, func(r rig) {
			r.Fail(fault.Rule{Verb: "create", As: as})
			if err := r.create("a"); !is(err) || len(r.record.Live(func(key kube.Key) bool { return key.Name == "a" })) > 0 {
				r.Errorf("%s: %v", as, err)
			}
		})
	}
}

func TestAWatchIsBehindWhileItLagsOrHasYetToReopen(t *testing.T) {
	inBothFormats(t, func(r rig) {
		open := func() (w watch.Interface) {
			if err := r.answered(func() (err error) { w, err = r.maps.Watch(r.Context(), metav1.ListOptions{}); return err }); err != nil {
				r.Fatal(err)
			}
			r.Cleanup(w.Stop)
			return w
		}
		want := func(when string, behind time.Duration) {
			synctest.Wait()
			if got := r.Behind(time.Minute); got != behind {
				r.Errorf("%s: got %v, want %v", when, got, behind)
			}
		}
		first := open()
		open()
		want("at first", 0)
		r.Streams(fault.All)[0].Lag(3 * time.Second)
		want("lagging", 3*time.Second)
		first.Stop()
		want("ended", time.Minute)
		open()
		want("reopened", 0)
	})
}

func TestWatches(t *testing.T) {
	inBothFormats(t, func(r rig) {
		var w watch.Interface
		if err := r.answered(func() (err error) { w, err = r.maps.Watch(r.Context(), metav1.ListOptions{}); return err }); err != nil {
			r.Fatal(err)
		}
		defer w.Stop()
		want := func(when string, names ...string) {
			var got []string
			for due, _ := r.Deliverable(); len(due) > 0; due, _ = r.Deliverable() {
				due[0].Deliver()
				got = append(got, (<-w.ResultChan()).Object.(*corev1.ConfigMap).Name)
			}
			if !slices.Equal(got, names) {
				r.Errorf("%s: got %v, want %v", when, got, names)
			}
		}
		r.Hold("configmaps")
		_, _ = r.create("a"), r.create("b")
		want("held")
		r.Unhold("configmaps")
		want("released", "a", "b")

		h := r.record.History()
		written := h[len(h)-3].Fact.(history.Write)
		if got := h[len(h)-1].Fact; got != (history.Delivery{Actor: "operator", Resource: "configmaps", ResourceVersion: written.ResourceVersion}) {
			r.Errorf("after %v, the history ends with %v", written, got)
		}

		r.Delay("configmaps", time.Minute)
		_ = r.create("c")
		want("delayed")
		time.Sleep(time.Minute)
		want("due", "c")

		r.Streams(fault.All)[0].Expire()
		if event := <-w.ResultChan(); !apierrors.IsResourceExpired(apierrors.FromObject(event.Object)) {
			r.Errorf("expiry gave %v", event)
		}
	})
}
