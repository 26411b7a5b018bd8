package runner

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rollcheck/rollcheck/internal/operator/inprocess"
	"github.com/rollcheck/rollcheck/internal/realcluster/live"
	"github.com/rollcheck/rollcheck/internal/run/fault"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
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
// makes the one that its chooser picks. The first is the ordinary one.
type scheduler struct {
	ctx        context.Context
	env        *environment
	actors     []*actorState
	wire       *fault.Layer
	supervisor *supervisor
	// motion says what the parts of a real cluster, which are no actors, have yet to do.
	motion  func() live.Motion
	meter   *meter
	chooser *chooser

	// errands leads to the goroutines that beside has started, and that are free.
	errands         chan func()
	errandsUnderWay atomic.Int64
	// onlyAnswers holds back every move but the answers to requests.
	onlyAnswers bool
	// promptReads counts those that were answered since the last write or pause.
	promptReads int
}

// move is something that could happen next. Its lane is whose move it is: a
// watch, a built-in actor, or the operator.
type move struct {
	lane string
	make func()
}

type actorState struct {
	*actor.Actor
	// busy is set while one of its writes waits on a webhook.
	busy      atomic.Bool
	lagsUntil time.Time
}

func newScheduler(
	ctx context.Context, config Config, env *environment, actors []*actor.Actor, wire *fault.Layer, supervisor *supervisor, motion func() live.Motion,
) *scheduler {
	s := &scheduler{
		ctx: ctx, env: env, wire: wire, supervisor: supervisor, motion: motion,
		meter: &meter{env: env, rhythm: newRhythm()}, chooser: &chooser{stream: config.Choices, seed: config.Seed}, errands: make(chan func()),
	}
	for _, a := range actors {
		s.actors = append(s.actors, &actorState{Actor: a})
	}
	return s
}

func (s *scheduler) beginStep(text string, randomFaults bool) {
	s.meter.beginStep()
	s.chooser.beginStep(text, randomFaults)
}

// Follow changes how moves are picked.
func (s *scheduler) Follow(schedule step.Schedule) { s.chooser.follow(schedule) }

// EndFaults stops random faults and lags.
func (s *scheduler) EndFaults() { s.chooser.endFaults() }

// RunUntil makes moves until done is true, or for at most limit.
func (s *scheduler) RunUntil(limit time.Duration, done func() bool) bool {
	deadline := s.env.clock.Now().Add(limit)
	return s.loop(func() time.Time { return deadline }, done)
}

// loop makes moves until done is true, or until a deadline, which may move. It tells
// whether done came first.
func (s *scheduler) loop(deadline func() time.Time, done func() bool) bool {
	for !s.env.clock.Interrupted() {
		s.awaitIdle()
		select {
		case <-s.env.woken:
		default:
		}
		if s.answerIncidental() {
			continue
		}
		s.meter.catchUp()
		if done() {
			return true
		}
		until := deadline()
		if !s.env.clock.Now().Before(until) {
			return false
		}
		s.advance(until)
	}
	return false
}

// advance does one thing. If there is nothing to do, it lets time pass until there may be.
func (s *scheduler) advance(deadline time.Time) {
	tended, nextTending := s.supervisor.tend()
	if tended {
		return
	}
	moves, nextMove := s.moves()
	if len(moves) == 0 {
		s.meter.rest()
		s.promptReads = 0
		s.supervisor.pulse()
		s.env.clock.SleepUntil(earliest(deadline, nextTending, nextMove, s.backlogEnd()), s.stride(), s.env.woken)
		return
	}
	if s.env.mode.throttles && s.meter.throttle(deadline) {
		return
	}
	s.chooser.pick(moves).make()
}

// await runs f, which may need moves to be made, and tells whether it returned.
func (s *scheduler) await(f func()) bool {
	var returned atomic.Bool
	s.beside(func() {
		defer returned.Store(true)
		f()
	})
	return s.RunUntil(s.env.mode.answerLimit, returned.Load)
}

// awaitUser is await for a request of the user's. An operator that runs free hears of
// nothing meanwhile. A step's writes to several objects then make one edit, and need
// one twin.
func (s *scheduler) awaitUser(request func()) bool {
	s.onlyAnswers = s.env.mode.operatorRunsFree
	defer func() { s.onlyAnswers = false }()
	return s.await(request)
}

// beside runs f while the scheduler goes on. It reuses goroutines, since growing a
// stack costs as much as a write does.
func (s *scheduler) beside(f func()) {
	s.errandsUnderWay.Add(1)
	select {
	case s.errands <- f:
		return
	default:
	}
	go func() {
		for {
			f()
			s.errandsUnderWay.Add(-1)
			s.env.wake()
			select {
			case f = <-s.errands:
			case <-s.ctx.Done():
				return
			}
		}
	}()
}

// answerIncidental answers one request whose order does not matter, if there is one.
func (s *scheduler) answerIncidental() bool {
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
	deliveries, nextDelivery := s.deliveries()
	actorSteps, nextActorStep := s.actorSteps()
	reconciles, nextReconcile := s.reconciles()
	if !s.onlyAnswers && !s.meter.tooLarge() {
		moves = slices.Concat(deliveries, actorSteps, reconciles)
	}
	for _, request := range s.wire.Requests() {
		moves = append(moves, move{"requests", func() { s.answer(request) }})
	}
	return moves, earliest(nextDelivery, nextActorStep, nextReconcile)
}

func (s *scheduler) answer(request *fault.Request) {
	if s.env.commands != nil {
		// A command would otherwise read the same instant before and after, and operators
		// name things by the nanosecond.
		s.env.clock.Sleep(time.Microsecond)
	}
	if request.Writes() {
		s.promptReads = 0
	}
	request.Release(s.strikeRequest(request))
}

// deliveries lists the watches that have an event for the operator.
func (s *scheduler) deliveries() (moves []move, next time.Time) {
	streams, next := s.wire.Deliverable()
	for _, stream := range streams {
		moves = append(moves, move{watchLane(stream), func() { s.deliver(stream) }})
	}
	return moves, next
}

func watchLane(stream *fault.Stream) string { return "watch " + stream.Resource() }

func (s *scheduler) deliver(stream *fault.Stream) {
	if s.strikeWatch(stream) {
		return
	}
	// The reconciles of an operator that runs free are not moves, so a crash or a restart
	// strikes as it hears of something.
	if s.env.mode.operatorRunsFree && s.strikeProcess() {
		return
	}
	stream.Deliver()
}

// actorSteps lists the built-in controllers that have work.
func (s *scheduler) actorSteps() (moves []move, next time.Time) {
	now := s.env.clock.Now()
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
	return moves, next
}

func (s *scheduler) stepActor(a *actorState) {
	if s.strikeActor(a) {
		return
	}
	item, steps := 0, a.Ready()
	if steps <= longQueue {
		item, steps = s.chooser.stream.Pick(steps), 1
	}
	a.busy.Store(true)
	s.beside(func() {
		defer a.busy.Store(false)
		defer func() { s.env.recordSimulatorPanic(recover()) }()
		for range steps {
			a.Step(s.ctx, item)
		}
	})
}

// reconciles lists the reconciles that could start. Controllers take turns, so
// that one that is always busy starves no other.
func (s *scheduler) reconciles() (moves []move, next time.Time) {
	var all []inprocess.Work
	for _, p := range s.supervisor.processes {
		work, due := p.Work()
		if starts := p.Reconciling(); len(starts) > 0 {
			turnEnds := slices.MaxFunc(starts, time.Time.Compare).Add(turn)
			if turnEnds.After(s.env.clock.Now()) {
				work, due = nil, turnEnds
			}
		}
		all = append(all, work...)
		next = earliest(next, due)
	}
	slices.SortStableFunc(all, func(a, b inprocess.Work) int { return a.LastStart().Compare(b.LastStart()) })
	for _, work := range all {
		moves = append(moves, move{"reconciles", func() { s.reconcile(work) }})
	}
	return moves, next
}

func (s *scheduler) reconcile(work inprocess.Work) {
	if s.strikeProcess() {
		return
	}
	// No two reconciles see the same instant.
	s.env.clock.Sleep(time.Microsecond)
	s.env.clock.Idle()
	const listOrders = 256
	item := s.chooser.stream.Pick(work.Len())
	listOrder := s.chooser.stream.Pick(listOrders)
	work.Start(item, uint64(listOrder))
}

// earliest ignores zero times, which mean never.
func earliest(times ...time.Time) (first time.Time) {
	for _, t := range times {
		if t.IsZero() {
			continue
		}
		if first.IsZero() || t.Before(first) {
			first = t
		}
	}
	return first
}
