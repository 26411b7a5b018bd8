package runner

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/operator/inprocess"
	"github.com/rollcheck/rollcheck/internal/run/fault"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
)

// turn is how long one reconcile may keep the others waiting. Running one at a
// time lets an operator sleep while it holds a mutex, which would otherwise
// stop the virtual clock; stale caches supply the races that this leaves out.
const turn = time.Minute

// An actor with more items than longQueue works them all off in one move. Otherwise a
// workload's controller would go through all its pods after the change of each.
const longQueue = 32

// scheduler is the only thing that decides what happens next. It waits until
// every goroutine is blocked, lists the possible moves in a stable order, and
// makes the one that the choice stream picks. The first is the ordinary one.
type scheduler struct {
	*run
	ctx     context.Context
	woken   chan struct{}
	errands chan func()
	actors  []*actorState
	meter   meter
	policy  policy
	// faultsLeft is how many more random faults may strike during this step.
	faultsLeft int
	// spins counts the moves made while writes never stop.
	spins   int
	reseeds int64
	// onlyAnswers holds back every move but the answers to requests.
	onlyAnswers bool
	lull        lull
}

type actorState struct {
	*actor.Actor
	// busy is set while a step waits on a webhook.
	busy      atomic.Bool
	lagsUntil time.Time
}

func newScheduler(ctx context.Context, r *run) *scheduler {
	s := &scheduler{run: r, ctx: ctx, woken: make(chan struct{}, 1), errands: make(chan func())}
	s.lull, s.meter.repeatLimit = lull{s, map[types.UID]bool{}}, r.repeats
	return s
}

func (s *scheduler) wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

// RunUntil makes moves until done is true, or for at most limit.
func (s *scheduler) RunUntil(limit time.Duration, done func() bool) bool {
	deadline := time.Now().Add(limit)
	return s.loop(func() time.Time { return deadline }, done)
}

// await runs f, which may need moves to be made, and tells whether it returned.
func (s *scheduler) await(f func()) bool {
	var returned atomic.Bool
	s.beside(func() {
		defer returned.Store(true)
		f()
	})
	return s.RunUntil(s.answerLimit, returned.Load)
}

// beside runs f while the scheduler goes on. It reuses goroutines, since growing a
// stack costs as much as a write does.
func (s *scheduler) beside(f func()) {
	select {
	case s.errands <- f:
		return
	default:
	}
	go func() {
		for {
			f()
			s.wake()
			select {
			case f = <-s.errands:
			case <-s.ctx.Done():
				return
			}
		}
	}()
}

func (s *scheduler) loop(deadline func() time.Time, done func() bool) bool {
	for !s.clock.Interrupted() {
		s.clock.Wait()
		select {
		case <-s.woken:
		default:
		}
		if s.passIncidental() {
			continue
		}
		s.meter.read(s.record.History())
		if done() {
			return true
		}
		until := deadline()
		if !time.Now().Before(until) {
			return false
		}
		acted, next := s.supervisor.tend()
		if acted {
			continue
		}
		moves, later := s.moves()
		switch until = earliest(until, next, later); {
		case len(moves) == 0:
			s.idle(until)
		case s.onWall() || !s.throttle(deadline()):
			s.pick(moves).make()
		}
	}
	return false
}

// idle lets time pass until a deadline, or until there may be a move to make.
func (s *scheduler) idle(until time.Time) {
	if s.onWall() {
		// Nothing wakes the scheduler for an interrupt, or a command that stalls.
		until = earliest(until, time.Now().Add(100*time.Millisecond))
	}
	timer := time.NewTimer(time.Until(until))
	defer timer.Stop()
	select {
	case <-s.woken:
	case <-timer.C:
	}
}

func (s *scheduler) passIncidental() bool {
	requests := s.wire.Requests()
	i := slices.IndexFunc(requests, (*fault.Request).Incidental)
	if i >= 0 {
		requests[i].Release(fault.Answer)
	}
	return i >= 0
}

// unblock answers the oldest request. It runs when a goroutine waits for a
// mutex, whose holder is most likely waiting for that answer.
func (s *scheduler) unblock() bool {
	requests := s.wire.Requests()
	if len(requests) > 0 {
		requests[0].Release(fault.Answer)
	}
	return len(requests) > 0
}

// moves lists what could happen now, and says when something else next could.
func (s *scheduler) moves() (moves []move, next time.Time) {
	streams, next := s.wire.Deliverable()
	for _, stream := range streams {
		moves = append(moves, move{watchLane(stream), func() { s.deliver(stream) }})
	}
	now := time.Now()
	for _, a := range s.actors {
		switch {
		case a.Idle() || a.busy.Load():
		case a.lagsUntil.After(now):
			next = earliest(next, a.lagsUntil)
		case a.Ready() > 0:
			moves = append(moves, move{a.Name(), func() { s.stepActor(a) }})
		default:
			if at, ok := a.NextAt(); ok {
				next = earliest(next, at)
			}
		}
	}
	reconciles, later := s.reconciles()
	if moves = append(moves, reconciles...); s.onlyAnswers || s.meter.excess != "" {
		moves = nil
	}
	for _, request := range s.wire.Requests() {
		moves = append(moves, move{"requests", func() { s.answer(request) }})
	}
	return moves, earliest(next, later)
}

// reconciles lists the reconciles that could start. Controllers take turns, so
// that one that is always busy starves no other.
func (s *scheduler) reconciles() (moves []move, next time.Time) {
	var all []inprocess.Work
	for _, p := range s.supervisor.processes {
		work, due := p.Work()
		if starts := p.Reconciling(); len(starts) > 0 {
			if free := slices.MaxFunc(starts, time.Time.Compare).Add(turn); free.After(time.Now()) {
				work, due = nil, free
			}
		}
		all, next = append(all, work...), earliest(next, due)
	}
	slices.SortStableFunc(all, func(a, b inprocess.Work) int { return a.LastStart().Compare(b.LastStart()) })
	for _, work := range all {
		moves = append(moves, move{"reconciles", func() { s.reconcile(work) }})
	}
	return moves, next
}

func (s *scheduler) deliver(stream *fault.Stream) {
	// A command's reconciles are not moves, so it is upset as it hears of things.
	if !s.fallsBehind(stream) && !s.strikeWatch(stream) && (!s.onWall() || !s.strikeProcess()) {
		stream.Deliver()
	}
}

func (s *scheduler) stepActor(a *actorState) {
	if a.lagsUntil = s.strikeActor(a.Actor); !a.lagsUntil.IsZero() {
		return
	}
	item, steps := 0, a.Ready()
	if steps <= longQueue {
		item, steps = s.Choices.Pick(steps), 1
	}
	a.busy.Store(true)
	s.beside(func() {
		defer a.busy.Store(false)
		defer func() { s.ownUp(recover()) }()
		for range steps {
			a.Step(s.ctx, item)
		}
	})
}

func (s *scheduler) reconcile(work inprocess.Work) {
	if s.strikeProcess() {
		return
	}
	const listOrders = 256
	tick()
	s.clock.Wait()
	work.Start(s.Choices.Pick(work.Len()), uint64(s.Choices.Pick(listOrders)))
}

func (s *scheduler) answer(request *fault.Request) {
	request.Release(s.strikeRequest(request))
}

// tick moves the clock on, so that no two reconciles see the same instant.
func tick() { time.Sleep(time.Microsecond) }

// earliest ignores zero times, which mean never.
func earliest(times ...time.Time) (first time.Time) {
	for _, t := range times {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}
