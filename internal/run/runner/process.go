package runner

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"

	"github.com/rollcheck/rollcheck/internal/base/memwire"
	"github.com/rollcheck/rollcheck/internal/operator/command"
	"github.com/rollcheck/rollcheck/internal/operator/inprocess"
	"github.com/rollcheck/rollcheck/internal/run/fault"
)

// process is one process of a release, as its supervisor sees it.
type process struct {
	instance
	actor string
	link  *fault.Link
	// stopAt is when it is to be asked to stop, and killAt when it will be killed.
	stopAt, killAt time.Time
}

// instance is a manager in this process, or a command in another.
type instance interface {
	Running() bool
	// Exit is nil until it has ended.
	Exit() error
	// Diagnose says why it is not running.
	Diagnose() string
	// Stalled tells whether there is no use in waiting for it to start.
	Stalled() bool
	// Busy tells whether it is at work, for a run on the wall clock.
	Busy() bool
	Stop()
	Kill()
	Resync()
	Webhook(admissionregistrationv1.WebhookClientConfig) (http.RoundTripper, error)
	// Work and Reconciling are for the scheduler, and known only of a manager.
	Work() ([]inprocess.Work, time.Time)
	Reconciling() []time.Time
}

var errNoWebhooks = errors.New("connection refused: no process of the operator serves webhooks")

// manager is a release that is Go code, in this process.
type manager struct{ *inprocess.Process }

func (m manager) Kill()       { m.Stop() }
func (manager) Stalled() bool { return false }

func (m manager) Busy() bool { return m.Syncing() || len(m.Reconciling()) > 0 }

func (m manager) Diagnose() string {
	if err := m.Exit(); err != nil {
		return err.Error()
	}
	return fmt.Sprint("its manager has not started after ", virtualStartLimit)
}

func (m manager) Webhook(admissionregistrationv1.WebhookClientConfig) (http.RoundTripper, error) {
	if webhooks := m.Webhooks(); webhooks != nil {
		return memwire.Transport(webhooks), nil
	}
	return nil, errNoWebhooks
}

// executable is a release that is a command.
type executable struct {
	*command.Process
	wire  *fault.Layer
	quiet time.Duration
}

func (executable) Work() ([]inprocess.Work, time.Time) { return nil, time.Time{} }
func (executable) Reconciling() []time.Time            { return nil }

func (c executable) Stalled() bool { return time.Since(c.BusyAt()) > whileUnfinished*c.quiet }

func (c executable) Busy() bool { return time.Since(c.BusyAt()) < c.quiet/2 }

// Resync has it list everything again, which is the nearest that the wire offers.
func (c executable) Resync() {
	for _, stream := range c.wire.Streams(fault.All) {
		stream.Expire()
	}
}
