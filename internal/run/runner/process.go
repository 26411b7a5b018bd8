package runner

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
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
	// pod is zero for a manager, which has none.
	pod kube.Key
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
	// Pulse is called whenever time is about to pass.
	Pulse()
	Stop()
	Kill()
	Resync()
	Webhook(admissionregistrationv1.WebhookClientConfig) (http.RoundTripper, error)
	// PeriodicResync is called when one would be due.
	PeriodicResync()
	// The rest is for the scheduler, and known only of a manager.
	LastRequeue(least, most time.Duration) time.Time
	Work() ([]inprocess.Work, time.Time)
	Reconciling() []time.Time
}

var errNoWebhooks = errors.New("connection refused: no process of the operator serves webhooks")

// manager is a release that is Go code, in this process.
type manager struct{ *inprocess.Process }

func (m manager) Kill()       { m.Stop() }
func (manager) Stalled() bool { return false }
func (manager) Pulse()        {}

// PeriodicResync takes the place of its informers' own, which are off.
func (m manager) PeriodicResync() { m.Resync() }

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

// executable has what all processes of commands have in common.
type executable struct{ wire *fault.Layer }

func (executable) Work() ([]inprocess.Work, time.Time) { return nil, time.Time{} }
func (executable) Reconciling() []time.Time            { return nil }

func (executable) LastRequeue(_, _ time.Duration) time.Time { return time.Time{} }

// PeriodicResync leaves that to the command's own timers.
func (executable) PeriodicResync() {}

// Resync has it list everything again, which is the nearest that the wire offers.
func (c executable) Resync() {
	for _, stream := range c.wire.Streams(fault.All) {
		stream.Expire()
	}
}

// skippingCommand is a command on a clock that skips. Waiting for it costs next to
// nothing, so nothing is guessed.
type skippingCommand struct {
	executable
	*command.Skipping
}

func (skippingCommand) Stalled() bool { return false }
func (skippingCommand) Busy() bool    { return false }

// wallCommand is a command on the wall clock.
type wallCommand struct {
	executable
	*command.OnWallClock
	quiet time.Duration
}

func (wallCommand) Pulse() {}

func (c wallCommand) Stalled() bool { return time.Since(c.BusyAt()) > whileUnfinished*c.quiet }

func (c wallCommand) Busy() bool { return time.Since(c.BusyAt()) < c.quiet/2 }
