package runner

import (
	"context"
	"io"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/operator/command"
	"github.com/rollcheck/rollcheck/internal/operator/inprocess"
	"github.com/rollcheck/rollcheck/internal/operator/sandbox"
	"github.com/rollcheck/rollcheck/internal/run/fault"
	"github.com/rollcheck/rollcheck/internal/run/podnet"
)

// supervisor stands in for the operator's Deployment and its kubelet: it keeps one
// process of the current release running, and ends the others. It never waits. The
// scheduler calls tend, which does what is due.
type supervisor struct {
	ctx      context.Context
	env      *environment
	cluster  testCluster
	wire     *fault.Layer
	webhooks *webhookRouter
	log      io.Writer
	quiet    time.Duration
	pods     *podnet.Network
	standIns *standIns
	seed     uint64

	// release is nil while none is to run.
	release *Release
	// processes are oldest first. current is nil while it waits for startAt.
	processes []*process
	current   *process
	startAt   time.Time
	// exits counts the release's processes that ended by themselves.
	exits    int
	lastExit *process
	// started counts the processes of each release.
	started map[string]int
	// podFolders has one for each time that an image was installed.
	podFolders []*sandbox.Sandbox
}

// deploy has a release started, and restarted whenever it ends.
func (s *supervisor) deploy(release *Release) {
	s.standIns.start()
	s.release = release
	s.exits, s.startAt = 0, time.Time{}
}

// withdraw starts no more processes. It returns the release and its process, which runs
// on until it is stopped. Either may be nil.
func (s *supervisor) withdraw() (*Release, *process) {
	release, p := s.release, s.current
	s.release, s.current = nil, nil
	return release, p
}

// stop has a process, if there is one, end cleanly after a while.
func (s *supervisor) stop(p *process, after time.Duration) {
	if p != nil {
		p.stopAt = s.env.clock.Now().Add(after)
	}
}

func (s *supervisor) running() bool {
	return s.current != nil && s.current.Running() && !s.current.link.Severed()
}

func (s *supervisor) runsCommand() bool { return s.release != nil && s.release.isCommand() }

// stalled is true if the operator is not going to start, though no older process is in
// its way.
func (s *supervisor) stalled() bool {
	return s.current != nil && len(s.processes) == 1 && s.current.Stalled()
}

// busy is true while the operator is starting, or at work.
func (s *supervisor) busy() bool {
	if s.release == nil {
		return false
	}
	return !s.running() || slices.ContainsFunc(s.processes, (*process).Busy)
}

// steady is true if one process runs, or none is to. Nothing is then waiting for a process
// to start or stop, or for its lease to run out.
func (s *supervisor) steady() bool {
	if s.release == nil {
		return len(s.processes) == 0
	}
	return len(s.processes) == 1 && s.running()
}

func (s *supervisor) pulse() {
	s.pods.HangUpStopped()
	s.standIns.check()
	for _, p := range s.processes {
		p.Pulse()
	}
}

// reconcilingSince is true if a reconcile that began before t has yet to return.
func (s *supervisor) reconcilingSince(t time.Time) bool {
	return slices.ContainsFunc(s.processes, func(p *process) bool {
		return slices.ContainsFunc(p.Reconciling(), t.After)
	})
}

// lastRequeue returns when the last reconcile falls due that was put off for a time within
// some bounds. It is zero if there is none.
func (s *supervisor) lastRequeue(least, most time.Duration) time.Time {
	if s.current == nil {
		return time.Time{}
	}
	return s.current.LastRequeue(least, most)
}

func (s *supervisor) crash() {
	s.recordUpset("is killed")
	s.current.link.Sever()
}

func (s *supervisor) restart() {
	s.recordUpset("is restarted")
	s.stop(s.current, 0)
	s.current = nil
}

func (s *supervisor) resync() {
	s.recordUpset("resyncs")
	s.current.Resync()
}

func (s *supervisor) recordUpset(what string) {
	s.env.record.Record(history.Fault{Kind: history.OperatorUpset, Text: s.current.actor + " " + what})
}

// tend does one thing that is due to a process. If nothing is, it returns when
// something will be.
func (s *supervisor) tend() (acted bool, next time.Time) {
	now := s.env.clock.Now()
	due := func(at time.Time) bool { return !at.IsZero() && !at.After(now) }
	for _, p := range s.processes {
		switch {
		case p.link.Severed() || p.Exit() != nil || due(p.killAt):
			s.remove(p)
			return true, next
		case due(p.stopAt):
			p.stopAt, p.killAt = time.Time{}, now.Add(s.env.mode.gracePeriod)
			p.Stop()
			return true, next
		}
		next = earliest(next, p.stopAt, p.killAt)
	}
	if s.current != nil || s.release == nil || s.predecessorInTheWay() {
		return false, next
	}
	if s.startAt.After(now) {
		return false, earliest(next, s.startAt)
	}
	s.start()
	return true, next
}

// predecessorInTheWay is true while a process on its way out still has its lease, and
// maybe its ports.
func (s *supervisor) predecessorInTheWay() bool {
	stopping := func(p *process) bool { return !p.killAt.IsZero() }
	return s.env.mode.processesHoldResources && slices.ContainsFunc(s.processes, stopping)
}

func (s *supervisor) start() {
	name := s.release.Name
	s.started[name]++
	p := &process{actor: history.Operator(name, s.started[name])}
	s.env.record.Record(history.Started{Actor: p.actor, Release: name, Account: s.release.account})
	p.link = s.wire.Connect(p.actor, s.release.account)
	in := s.surroundings(p.link, s.release.namespace)
	switch {
	case !s.release.isCommand():
		p.instance = manager{inprocess.Start(s.release.program, in)}
	case s.env.commands != nil:
		p.instance = skippingCommand{executable{s.wire}, command.StartSkipping(s.place(p), in, s.env.commands)}
	default:
		p.instance = wallCommand{executable{s.wire}, command.StartOnWallClock(s.place(p), in), s.quiet}
	}
	s.current = p
	s.processes = append(s.processes, p)
	s.webhooks.route(s.processes)
}

func (s *supervisor) surroundings(link *fault.Link, namespace string) inprocess.Surroundings {
	return inprocess.Surroundings{
		Actor: link.Actor(), Cluster: link, Pods: s.pods.Caller(link, namespace), Record: s.env.record, Wake: s.env.wake, Log: s.log,
	}
}

// remove clears away a process that has ended, or is to be killed.
func (s *supervisor) remove(p *process) {
	if p == s.current {
		s.current = nil
		if !p.link.Severed() {
			s.backOff(p)
		}
	}
	p.link.Sever()
	p.Kill()
	s.processes = slices.DeleteFunc(s.processes, func(other *process) bool { return other == p })
	s.webhooks.route(s.processes)
	if s.env.mode.processesHoldResources {
		s.releaseLeaderLease(p.actor)
	}
	if p.pod.Name != "" {
		s.cluster.RemoveOwnPod(kube.WithActor(s.ctx, ownPodActor), p.pod)
	}
}

// backOff delays the successor of a process that ended by itself, as a kubelet does.
func (s *supervisor) backOff(p *process) {
	s.env.record.Record(history.Exited{Actor: p.actor, Reason: p.Exit().Error()})
	delay := min(s.env.mode.restartBackOff<<min(s.exits, 8), s.env.mode.longestBackOff)
	s.startAt = s.env.clock.Now().Add(delay)
	s.lastExit = p
	s.exits++
}

// releaseLeaderLease spares the next process the wait for a dead one's lease to expire, during
// which it would look as if it restarted nothing.
func (s *supervisor) releaseLeaderLease(actor string) {
	held := leaderLease(s.env.record.History(), actor)
	if held == nil {
		return
	}
	lease, exists := s.env.record.Get(kube.KeyOf(held)).(*coordinationv1.Lease)
	if !exists || !ptr.Equal(lease.Spec.HolderIdentity, held.Spec.HolderIdentity) {
		return
	}
	lease = lease.DeepCopy()
	lease.Spec.HolderIdentity, lease.Spec.LeaseDurationSeconds = new(""), new(int32(1))
	// It fails only if another has taken the lease meanwhile.
	_, _ = s.cluster.Target().Update(kube.WithActor(s.ctx, history.Installer), lease)
}

// shutDown ends the history, and every process.
func (s *supervisor) shutDown() {
	s.env.record.Close()
	for _, p := range s.processes {
		p.link.Sever()
		p.Kill()
	}
	s.standIns.kill()
	for _, folder := range s.podFolders {
		folder.Close()
	}
	if !s.env.mode.operatorRunsFree {
		// The managers' goroutines must have returned before the next run begins.
		s.env.clock.Sleep(2 * s.env.mode.gracePeriod)
		inprocess.Forget()
	}
}
