package runner

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/memwire"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/operator/command"
	"github.com/rollcheck/rollcheck/internal/operator/inprocess"
)

// supervisor stands in for the operator's Deployment: it keeps one process of
// the current release running, and ends the others.
type supervisor struct {
	*run
	release   *Release
	processes []*process // oldest first
	current   *process   // nil while it waits to be restarted
	startAt   time.Time
	exits     int // of the current release
	lastExit  *process
	started   map[string]int
	// serving is a copy of processes, for the goroutines that call webhooks.
	serving atomic.Pointer[[]*process]
}

func (s *supervisor) Switch(name string, overlap time.Duration) error {
	old, release := s.release, named(s.Releases, name)
	if release == nil {
		return fmt.Errorf("there is no release %q", name)
	}
	leaving := s.current
	s.retire(overlap)
	s.release = nil
	if overlap == 0 && leaving != nil && s.onWall() {
		// As in a cluster, the old webhooks answer while the manifests are applied.
		leaving.stopAt = time.Time{}
	} else if overlap == 0 {
		s.scheduler.RunUntil(2*s.gracePeriod, func() bool { return len(s.processes) == 0 })
	}
	s.change(func(setting *history.Setting) { setting.Release = name })
	if err := s.install(old, release); err != nil {
		return err
	}
	if leaving != nil && leaving.stopAt.IsZero() && leaving.killAt.IsZero() {
		leaving.stopAt = time.Now()
	}
	if old == nil && s.state != nil {
		if s.unfit = s.restore(s.state); s.unfit != nil {
			return s.unfit
		}
	}
	s.release, s.exits, s.startAt = release, 0, time.Time{}
	return s.awaitStart(overlap)
}

// awaitStart fails if the operator does not come up, and no fault explains it.
func (s *supervisor) awaitStart(overlap time.Duration) error {
	attempts := s.exits + s.startAttempts
	s.scheduler.RunUntil(s.startLimit+overlap, func() bool {
		return s.running() || s.exits >= attempts || s.current != nil && len(s.processes) == 1 && s.current.Stalled()
	})
	switch {
	case s.running() || s.wire.Faulty():
		return nil
	case s.current != nil && s.exits < attempts:
		return fmt.Errorf("the operator does not start: %s", s.current.Diagnose())
	case s.lastExit != nil:
		return fmt.Errorf("the operator does not start: %s", s.lastExit.Diagnose())
	}
	return errors.New("the operator does not start")
}

func (s *supervisor) install(old, release *Release) (err error) {
	ctx := kube.WithActor(s.world.Context, history.Installer)
	api := s.machines.Target()
	var remarks []string
	apply := func() { err = release.bundle.Install(ctx, api) }
	if old != nil {
		apply = func() { remarks, err = release.bundle.Replace(ctx, api, old.bundle) }
		for _, key := range old.webhooks {
			if slices.Contains(release.webhooks, key) {
				continue
			}
			if err := api.Delete(ctx, key, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
				return err
			}
		}
	}
	if !s.scheduler.await(apply) {
		return errors.New("the install manifests were never accepted")
	}
	for _, remark := range remarks {
		s.record.Record(history.Remark{Text: fmt.Sprintf("from %s to %s, %s", old.Name, release.Name, remark)})
	}
	return err
}

func (s *supervisor) running() bool {
	return s.current != nil && s.current.Running() && !s.current.link.Severed()
}

// retire has the current process stop cleanly after a while.
func (s *supervisor) retire(after time.Duration) {
	if s.current != nil {
		s.current.stopAt, s.current = time.Now().Add(after), nil
	}
}

func (s *supervisor) Crash() error   { return s.disturb(s.crash) }
func (s *supervisor) Restart() error { return s.disturb(s.restart) }
func (s *supervisor) Resync() error  { return s.disturb(s.resync) }

func (s *supervisor) disturb(how func()) error {
	if s.release == nil {
		return errors.New("no operator is installed; a release step must come first")
	}
	if !s.scheduler.RunUntil(s.startLimit, func() bool { return s.current != nil }) {
		return errors.New("the operator is not running")
	}
	how()
	// If it does not come back, the checks will say what came of that.
	_ = s.awaitStart(0)
	return nil
}

func (s *supervisor) crash() {
	s.record.Record(history.Fault{Text: s.current.actor + " is killed"})
	s.current.link.Sever()
}

func (s *supervisor) restart() {
	s.record.Record(history.Fault{Text: s.current.actor + " is restarted"})
	s.retire(0)
}

func (s *supervisor) resync() {
	s.record.Record(history.Fault{Text: s.current.actor + " resyncs"})
	s.current.Resync()
}

// tend does one thing that is due to a process. If nothing is, it returns when
// something will be.
func (s *supervisor) tend() (acted bool, next time.Time) {
	now := time.Now()
	due := func(at time.Time) bool { return !at.IsZero() && !at.After(now) }
	for _, p := range s.processes {
		switch {
		case p.link.Severed() || p.Exit() != nil || due(p.killAt):
			s.bury(p)
			return true, next
		case due(p.stopAt):
			p.stopAt, p.killAt = time.Time{}, now.Add(s.gracePeriod)
			p.Stop()
			return true, next
		}
		next = earliest(next, p.stopAt, p.killAt)
	}
	// A command that is on its way out still has its lease, and maybe its ports.
	leaving := s.onWall() && slices.ContainsFunc(s.processes, func(p *process) bool { return !p.killAt.IsZero() })
	if s.current != nil || s.release == nil || leaving {
		return false, next
	}
	if s.startAt.After(now) {
		return false, earliest(next, s.startAt)
	}
	s.start()
	return true, next
}

func (s *supervisor) start() {
	s.started[s.release.Name]++
	p := &process{actor: history.Operator(s.release.Name, s.started[s.release.Name])}
	s.record.Record(history.Started{Actor: p.actor, Release: s.release.Name})
	p.link = s.wire.Connect(p.actor)
	in := inprocess.Surroundings{Actor: p.actor, Cluster: memwire.Transport(p.link), Record: s.record, Wake: s.scheduler.wake, Log: s.Log}
	if s.release.isCommand() {
		p.instance = executable{command.Start(s.release.command, in), s.wire, s.Quiet}
	} else {
		p.instance = manager{inprocess.Start(s.release.program, in)}
	}
	s.current = p
	s.setProcesses(append(s.processes, p))
}

func (s *supervisor) setProcesses(processes []*process) {
	s.processes = processes
	s.serving.Store(new(slices.Clone(processes)))
}

func (s *supervisor) bury(p *process) {
	if p == s.current {
		s.current = nil
		if !p.link.Severed() {
			s.lastExit = p
			s.record.Record(history.Exited{Actor: p.actor, Reason: p.Exit().Error()})
			s.startAt = time.Now().Add(min(s.restartBackOff<<min(s.exits, 8), s.longestBackOff))
			s.exits++
		}
	}
	p.link.Sever()
	p.Kill()
	s.setProcesses(slices.DeleteFunc(s.processes, func(o *process) bool { return o == p }))
	if s.onWall() {
		s.releaseLeases(p.actor)
	}
}

// releaseLeases spares the next process the wait for a dead one's leases to
// expire, during which it would look as if it restarted nothing.
func (s *supervisor) releaseLeases(actor string) {
	seen := map[kube.Key]bool{}
	for _, e := range slices.Backward(s.record.History()) {
		w, _ := e.Fact.(history.Write)
		lease, ok := w.After.(*coordinationv1.Lease)
		if !ok || seen[w.Key] {
			continue
		}
		if seen[w.Key] = true; w.Actor == actor {
			lease = lease.DeepCopy()
			lease.Spec.HolderIdentity, lease.Spec.LeaseDurationSeconds = new(""), new(int32(1))
			// It fails only if another has taken the lease meanwhile.
			_, _ = s.machines.Target().Update(kube.WithActor(s.world.Context, history.Installer), lease)
		}
	}
}

// shutDown ends every process, and gives their goroutines time to return.
func (s *supervisor) shutDown() {
	s.record.Close()
	for _, p := range s.processes {
		p.link.Sever()
		p.Kill()
	}
	if !s.onWall() {
		time.Sleep(2 * s.gracePeriod)
		inprocess.Forget()
	}
}

// dialWebhook leads every webhook to the newest process that is listening.
func (s *supervisor) dialWebhook(config admissionregistrationv1.WebhookClientConfig) (http.RoundTripper, error) {
	for _, p := range slices.Backward(*cmp.Or(s.serving.Load(), new([]*process))) {
		transport, err := p.Webhook(config)
		if elsewhere, ok := errors.AsType[command.Elsewhere](err); ok {
			s.record.Unmodelled("the API server", elsewhere.Error())
		}
		if err == nil && !p.link.Severed() {
			return transport, nil
		}
	}
	return nil, errNoWebhooks
}
