package inprocess

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	"sigs.k8s.io/controller-runtime/pkg/healthz"
)

// webhookMux is a webhook.Server that opens no socket.
type webhookMux struct {
	mux       *http.ServeMux
	listening atomic.Bool
}

func newWebhookMux() *webhookMux { return &webhookMux{mux: http.NewServeMux()} }

func (w *webhookMux) NeedLeaderElection() bool                { return false }
func (w *webhookMux) Register(path string, hook http.Handler) { w.mux.Handle(path, hook) }
func (w *webhookMux) WebhookMux() *http.ServeMux              { return w.mux }

func (w *webhookMux) Start(ctx context.Context) error {
	w.listening.Store(true)
	defer w.listening.Store(false)
	<-ctx.Done()
	return nil
}

func (w *webhookMux) StartedChecker() healthz.Checker {
	return func(*http.Request) error {
		if !w.listening.Load() {
			return errors.New("the webhook server has not started")
		}
		return nil
	}
}
