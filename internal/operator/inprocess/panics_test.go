package inprocess

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	cachetest "k8s.io/client-go/tools/cache/testing"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/redact"
)

// Releases overlap, and on a real cluster a process's handlers can outlive its run.
func TestAPanicIsBlamedOnItsOwnProcess(t *testing.T) {
	Prepare()
	places := map[string]func(*testing.T, *Process){
		"an event handler": func(t *testing.T, p *Process) {
			watchAPod(t, p, cache.ResourceEventHandlerFuncs{AddFunc: func(any) { panic("boom") }})
		},
		"a resync": func(t *testing.T, p *Process) {
			watchAPod(t, p, cache.ResourceEventHandlerFuncs{UpdateFunc: func(_, _ any) { panic("boom") }})
			p.Resync()
		},
		"a webhook": func(t *testing.T, p *Process) {
			p.webhooks.Register("/", &admission.Webhook{Handler: admission.HandlerFunc(
				func(context.Context, admission.Request) admission.Response { panic("boom") },
			)})
			p.webhooks.listening.Store(true)
			review := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(`{"request": {}}`))
			review.Header.Set("Content-Type", "application/json")
			p.Webhooks().ServeHTTP(httptest.NewRecorder(), review)
		},
	}
	for place, provoke := range places {
		for when, since := range map[string]func(){"beside a newer process": func() {}, "after a later run": Forget} {
			t.Run(place+" "+when, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					record := history.NewRecorder(&redact.Secrets{})
					older := &Process{Surroundings: Surroundings{Actor: "older", Record: record}, webhooks: newWebhookMux()}
					newest.Store(&Process{Surroundings: Surroundings{Actor: "newer", Record: record}})
					defer Forget()
					since()

					provoke(t, older)
					synctest.Wait()

					var blamed []string
					for _, e := range record.History() {
						if p, ok := e.Fact.(history.Panic); ok {
							blamed = append(blamed, p.Actor)
						}
					}
					if len(blamed) != 1 || blamed[0] != older.Actor {
						t.Errorf("blamed %q, want only %q", blamed, older.Actor)
					}
				})
			})
		}
	}
}

func watchAPod(t *testing.T, p *Process, h cache.ResourceEventHandler) {
	t.Helper()
	source := cachetest.NewFakeControllerSource()
	t.Cleanup(source.Shutdown)
	source.Add(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "pod"}})
	informer := p.newInformer(nil)(source, &corev1.Pod{}, 0, nil)
	if _, err := informer.AddEventHandler(h); err != nil {
		t.Fatal(err)
	}
	go informer.RunWithContext(t.Context())
	synctest.Wait()
}
