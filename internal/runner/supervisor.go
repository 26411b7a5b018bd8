package runner

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/fault"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/host"
	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/memwire"
)

// A kubelet's timings, for the operator's pod.
const (
	gracePeriod    = 30 * time.Second
	restartBackOff = 10 * time.Second
	longestBackOff = 5 * time.Minute
	// startLimit outlasts the two minutes that a controller waits for its cache.
	startLimit = 5 * time.Minute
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
	lastExit  error
	started   map[string]int
}

type process struct {
	*host.Process
	link *fault.Link
	// stopAt is when it is to be asked to stop, and killAt when it will be killed.
	stopAt, killAt time.Time
}

func (s *supervisor) Switch(name string, overlap time.Duration) error {
	old, release := s.release, named(s.Releases, name)
	if release == nil {
		return fmt.Errorf("there is no release %q", name)
	}
	s.retire(overlap)
	s.release = nil
	if overlap == 0 {
		s.scheduler.RunUntil(2*gracePeriod, func() bool { return len(s.processes) == 0 })
	}
	s.change(func(setting *history.Setting) { setting.Release = name })
	if err := s.install(old, release); err != nil {
		return err
	}
	s.release, s.exits, s.startAt = release, 0, time.Time{}
	const attempts = 3
	s.scheduler.RunUntil(startLimit, func() bool { return s.running() || s.exits >= attempts })
	switch {
	case s.running() || s.wire.Faulty():
		return nil
	case s.exits > 0:
		return fmt.Errorf("the operator does not start: %w", s.lastExit)
	}
	return fmt.Errorf("the operator's manager has not started after %v", startLimit)
}

func (s *supervisor) install(old, release *Release) (err error) {
	ctx := kube.WithActor(s.world.Context, history.Installer)
	if old != nil {
		for _, key := range old.webhooks {
			if slices.Contains(release.webhooks, key) {
				continue
			}
			if err := s.machines.API.Delete(ctx, key, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
				return err
			}
		}
	}
	if !s.scheduler.await(func() { err = s.machines.API.Install(ctx, release.bundle) }) {
		return errors.New("the install manifests were never accepted")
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
	if !s.scheduler.RunUntil(startLimit, func() bool { return s.current != nil }) {
		return errors.New("the operator is not running")
	}
	how()
	s.scheduler.RunUntil(startLimit, s.running)
	return nil
}

func (s *supervisor) crash() {
	s.record.Record(history.Fault{Text: s.current.Actor + " is killed"})
	s.current.link.Sever()
}

func (s *supervisor) restart() {
	s.record.Record(history.Fault{Text: s.current.Actor + " is restarted"})
	s.retire(0)
}

func (s *supervisor) resync() {
	s.record.Record(history.Fault{Text: s.current.Actor + " resyncs"})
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
			p.stopAt, p.killAt = time.Time{}, now.Add(gracePeriod)
			p.Stop()
			return true, next
		}
		next = earliest(next, p.stopAt, p.killAt)
	}
	if s.current != nil || s.release == nil {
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
	actor := history.Operator(s.release.Name, s.started[s.release.Name])
	s.record.Record(history.Started{Actor: actor, Release: s.release.Name})
	link := s.wire.Connect(actor)
	s.current = &process{link: link, Process: host.Start(s.release.program, host.Surroundings{
		Actor: actor, Cluster: memwire.Transport(link), Record: s.record, Wake: s.scheduler.wake, Log: s.Log,
	})}
	s.processes = append(s.processes, s.current)
}

func (s *supervisor) bury(p *process) {
	if p == s.current {
		s.current = nil
		if !p.link.Severed() {
			s.lastExit = p.Exit()
			s.record.Record(history.Exited{Actor: p.Actor, Reason: s.lastExit.Error()})
			s.startAt = time.Now().Add(min(restartBackOff<<min(s.exits, 8), longestBackOff))
			s.exits++
		}
	}
	p.link.Sever()
	p.Stop()
	s.processes = slices.DeleteFunc(s.processes, func(o *process) bool { return o == p })
}

// shutDown ends every process, and gives their goroutines time to return.
func (s *supervisor) shutDown() {
	s.record.Close()
	for _, p := range s.processes {
		p.link.Sever()
		p.Stop()
	}
	time.Sleep(2 * gracePeriod)
	host.Forget()
}

// dialWebhook leads every webhook to the newest process that is listening.
func (s *supervisor) dialWebhook(admissionregistrationv1.WebhookClientConfig) (http.RoundTripper, error) {
	for _, p := range slices.Backward(s.processes) {
		if webhooks := p.Webhooks(); webhooks != nil && !p.link.Severed() {
			return memwire.Transport(webhooks), nil
		}
	}
	return nil, errors.New("connection refused: no process of the operator serves webhooks")
}
