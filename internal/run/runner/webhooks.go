package runner

import (
	"errors"
	"net/http"
	"slices"
	"sync/atomic"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/operator/command"
)

// webhookRouter stands in for the operator's webhook Service. The API server's
// goroutines call it while the supervisor changes the processes behind it.
type webhookRouter struct {
	record    *history.Recorder
	processes atomic.Pointer[[]*process]
}

// route takes the processes, oldest first.
func (w *webhookRouter) route(processes []*process) { w.processes.Store(new(slices.Clone(processes))) }

// dial leads a webhook to the newest process that is listening.
func (w *webhookRouter) dial(config admissionregistrationv1.WebhookClientConfig) (http.RoundTripper, error) {
	processes := w.processes.Load()
	if processes == nil {
		return nil, errNoWebhooks
	}
	for _, p := range slices.Backward(*processes) {
		transport, err := p.Webhook(config)
		if elsewhere, ok := errors.AsType[command.Elsewhere](err); ok {
			w.record.Unmodelled("the API server", elsewhere.Error())
		}
		if err == nil && !p.link.Severed() {
			return transport, nil
		}
	}
	return nil, errNoWebhooks
}
