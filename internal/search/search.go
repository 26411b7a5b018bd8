package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/run/runner"
	"github.com/rollcheck/rollcheck/internal/search/coverage"
	"github.com/rollcheck/rollcheck/internal/search/draft"
	"github.com/rollcheck/rollcheck/internal/search/workers"
)

// heartbeat is how often a search saves its record. A finding is saved at once.
const heartbeat = 3 * time.Second

// Search tries scenarios until the plan is carried out, and shrinks and saves those
// that have findings. If ctx ends first, the report is of what was done by then.
// The error is for bad input, or for results that cannot be saved.
func Search(ctx context.Context, o Options, p Plan) (*Report, error) {
	mustFinishTour := p.unlimited()
	p, err := p.complete(slices.ContainsFunc(o.Engine.Releases, func(r *engine.Release) bool { return r.Command != "" }))
	if err != nil {
		return nil, err
	}
	subject, err := newSubject(ctx, o)
	if err != nil {
		return nil, err
	}
	if workers.Serving() {
		return nil, serve(ctx, subject)
	}
	s := &search{Plan: p, pool: newPool(subject, p.Workers, p.Worker), start: time.Now(), mustFinishTour: mustFinishTour}
	defer s.pool.close()
	if err := s.open(ctx); err != nil {
		return nil, err
	}
	err = s.run(ctx)
	if err != nil && ctx.Err() == nil {
		if len(s.record.Leads) == 0 {
			return nil, err
		}
		s.say("stopped: %v", err)
	}
	s.record.Finished = err == nil && ctx.Err() == nil
	if s.record.Finished {
		s.record.Corpus, s.record.Crashes = nil, nil
	}
	if _, now, err := subject.build(context.WithoutCancel(ctx)); err != nil || now != s.record.Build {
		s.record.Rebuilt = true
	}
	return newReport([]*record{s.record}, nil), s.save()
}

// ErrWorkerDone is what Search returns in a worker process, once the search that it worked
// for has no more for it to do.
var ErrWorkerDone = errors.New("this process was a search's worker, and its work is done")

func serve(ctx context.Context, s *subject) error {
	// A run's goroutines take turns, and the other cores have workers of their own.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	return errors.Join(ErrWorkerDone, workers.Serve(ctx, s.perform))
}

// search is one shard of a Search under way.
type search struct {
	Plan
	pool *pool
	// mustFinishTour is set if the Duration is only the default, and gives way to the tour.
	mustFinishTour bool

	mu     sync.Mutex
	record *record
	corpus *corpus
	tour   *tour
	// start is when it would have begun, had it never been interrupted.
	start time.Time
	// busy counts the runs in flight.
	busy int
}

// open resumes the record of this same search, unless that has finished. If the operator
// has changed since, only the findings are taken over, and must show again.
func (s *search) open(ctx context.Context) (err error) {
	s.record = &record{Version: recordVersion, Subject: digest(s.pool.id, s.Name), Seed: s.Seed, Shard: s.Shard, Shards: s.Shards, StandIns: s.pool.standIns}
	if s.record.Programs, s.record.Build, err = s.pool.build(ctx); err != nil {
		return err
	}
	switch old, err := loadRecord(s.record.path(s.Dir)); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case old.Finished:
	case old.Build != s.record.Build || old.Rebuilt:
		s.record.Leads = old.Leads
		s.say("starting afresh, since the %s so far were of another build", plural(old.Tally.Runs, "run"))
	default:
		s.record, s.start = old, s.start.Add(-time.Duration(old.Seconds*float64(time.Second)))
		s.say("resuming after %s, with %s", plural(old.Tally.Runs, "run"), plural(len(old.Leads), "finding"))
	}
	return nil
}

func (s *search) run(ctx context.Context) error {
	inTime, cancel := s.withinDuration(ctx)
	defer cancel()
	surveys, outcomes, err := s.pool.survey(inTime)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return fmt.Errorf("the duration of %v is over before the samples have been installed once; give the search more time", s.Duration)
	}
	if err != nil {
		return err
	}
	if slices.ContainsFunc(outcomes, func(o outcome) bool { return o.Clock == engine.WallClock }) {
		s.pool.Speed = runner.WallSpeed
	}
	newest := surveys[len(surveys)-1]
	s.corpus, s.tour = newCorpus(s.pool.Space, s.record, newest), newTour(s.pool.Tour(newest), s.record)
	// A folder that cannot be written must show before the time is spent.
	if err := cmp.Or(s.save(), s.resumeLeads(ctx)); err != nil {
		return err
	}
	team, ctx := errgroup.WithContext(ctx)
	done := make(chan struct{})
	team.Go(func() error { return s.beat(ctx, done) })
	team.Go(func() error {
		defer close(done)
		// The surveys are the first runs, newest release first.
		for n := s.record.Begun; n < len(surveys); n++ {
			if n > 0 && !s.goesOn() {
				break
			}
			s.locked(func() { s.record.Begun++; s.busy++ })
			if err := s.judge(ctx, surveys[len(surveys)-1-n].Draft, outcomes[len(surveys)-1-n]); err != nil {
				return err
			}
		}
		hunters, ctx := errgroup.WithContext(ctx)
		for range s.Workers {
			hunters.Go(func() error { return s.hunt(ctx) })
		}
		return hunters.Wait()
	})
	return team.Wait()
}

// resumeLeads finishes the shrinking that an interrupt cut short. The operator may
// have been fixed since, so a finding that never failed to replay must do so still.
func (s *search) resumeLeads(ctx context.Context) error {
	for _, l := range slices.Clone(s.record.Leads) {
		if l.Replay.Reproduced == l.Replay.Runs && s.pool.replay(ctx, l, 0) == (engine.Replay{Runs: fewestReplays}) {
			s.say("%s no longer has its finding", l.Scenario)
			s.record.Leads = slices.DeleteFunc(s.record.Leads, func(o *lead) bool { return o == l })
		} else if !l.Shrunk && s.shrinks(l) {
			if err := s.pursue(ctx, l); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *search) hunt(ctx context.Context) error {
	for {
		next, ok := s.begin()
		if !ok {
			return nil
		}
		inTime, cancel := s.withinDuration(ctx)
		d, o, err := s.pool.try(inTime, next.Draft, next.feature != "")
		cancel()
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			s.locked(func() { s.busy-- })
			return nil
		}
		if err != nil {
			return err
		}
		s.locked(func() {
			if next.feature != "" {
				s.tour.note(next.feature, o, len(d.Steps) < len(next.Steps))
			}
			if next.plain {
				s.corpus.followUp(d, o)
			}
		})
		if err := s.judge(ctx, d, o); err != nil {
			return err
		}
	}
}

// withinDuration ends a run that is still going when the time is up.
func (s *search) withinDuration(ctx context.Context) (context.Context, context.CancelFunc) {
	if s.Duration == 0 || s.mustFinishTour {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, s.start.Add(s.Duration))
}

func (s *search) goesOn() bool {
	switch {
	case len(s.record.Leads) > 0 && !s.KeepGoing:
		return false
	case s.Runs > 0 && s.runsLeft() <= 0:
		return false
	case s.overTime():
		return s.mustFinishTour && len(s.tour.due()) > 0
	}
	return true
}

func (s *search) runsLeft() int { return s.Runs - s.record.Tally.Runs - s.busy }

func (s *search) overTime() bool { return s.Duration > 0 && time.Since(s.start) >= s.Duration }

// begin returns the next scenario. The tour has two runs of three, and every run if it would
// otherwise not be finished.
func (s *search) begin() (next planned, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.goesOn() {
		return next, false
	}
	due := len(s.tour.due())
	fewRunsLeft := s.Runs > 0 && s.runsLeft() <= 2*due
	pressed := s.overTime() || fewRunsLeft
	toursTurn := pressed || s.record.Begun%3 != 0
	if due > 0 && toursTurn {
		next = s.tour.next()
	} else {
		next = s.corpus.next(s.record.Begun)
	}
	s.record.Begun++
	s.busy++
	return next, true
}

// judge counts a run, saves each of its findings that is news, and shrinks them.
func (s *search) judge(ctx context.Context, d draft.Draft, o outcome) (err error) {
	var pursued []*lead
	s.locked(func() {
		s.busy--
		s.record.Tally.add(tallyOf(o))
		s.corpus.consider(d, o)
		for _, f := range o.Findings {
			if s.leadFor(signature(f), nil) != nil {
				continue
			}
			l := newLead(f, d, o, s.Dir, s.Rerun)
			l.Run, l.Seconds = s.record.Tally.Runs, s.seconds()
			s.record.Leads = append(s.record.Leads, l)
			err = cmp.Or(err, l.save(), s.save())
			doing := "saved"
			if s.shrinks(l) {
				doing, pursued = "shrinking", append(pursued, l)
			}
			s.say("run %d: %s: %s; %s %s", l.Run, l.Check, l.Summary, doing, l.Scenario)
		}
	})
	for _, l := range pursued {
		if err == nil {
			err = s.pursue(ctx, l)
		}
	}
	return err
}

// shrinks is false of the further findings of a search that is to stop at its first.
func (s *search) shrinks(l *lead) bool { return s.KeepGoing || s.record.Leads[0] == l }

func (s *search) leadFor(signature string, except *lead) *lead {
	for _, l := range s.record.Leads {
		if l != except && slices.Contains(l.Signatures, signature) {
			return l
		}
	}
	return nil
}

// pursue shrinks a lead. If it then turns out to be a known one, the shorter stays.
func (s *search) pursue(ctx context.Context, l *lead) (err error) {
	var refined lead
	s.locked(func() { refined = *l })
	refined = s.pool.refine(ctx, refined, s.shrinkTime())
	s.locked(func() {
		l.Finding, l.Draft = refined.Finding, refined.Draft
		shrunk := signature(l.Finding.Finding)
		known := s.leadFor(shrunk, l)
		l.Signatures = append(l.Signatures, shrunk)
		if known == nil || !known.Shrunk || !l.Shrunk {
			err = cmp.Or(l.save(), s.save())
			return
		}
		if l.Steps < known.Steps && l.Replay.Reproduced == l.Replay.Runs {
			l.Run, l.Seconds = known.Run, known.Seconds
			l, known = known, l
		}
		known.Signatures = append(known.Signatures, l.Signatures...)
		s.record.Leads = slices.DeleteFunc(s.record.Leads, func(o *lead) bool { return o == l })
		s.say("%s shows what %s does, and is dropped", l.Scenario, known.Scenario)
		if err = cmp.Or(known.save(), s.save()); err == nil {
			err = os.Remove(l.Scenario)
		}
	})
	return err
}

func (s *search) beat(ctx context.Context, done <-chan struct{}) (err error) {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for told := time.Now(); err == nil; {
		select {
		case <-ctx.Done():
			return nil
		case <-done:
			return nil
		case <-ticker.C:
		}
		s.locked(func() {
			// Lines come less often as the search goes on, but at least once a minute.
			if t := s.record.Tally; time.Since(told) >= min(time.Since(s.start)/10, time.Minute) {
				told = time.Now()
				s.say("%s (%.1f/s), %d rolled, %d of %d situations, %d kept, %s", plural(t.Runs, "run"), float64(t.Runs)/s.seconds(),
					t.Reached[coverage.Rollout], len(t.Reached), len(coverage.Situations()), len(s.record.Corpus), plural(len(s.record.Leads), "finding"))
			}
			err = s.save()
		})
	}
	return err
}

func (s *search) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

func (s *search) seconds() float64 { return time.Since(s.start).Round(time.Millisecond).Seconds() }

func (s *search) save() error {
	s.record.Seconds = s.seconds()
	return s.record.save(s.Dir)
}

func (s *search) say(format string, args ...any) {
	if s.Progress != nil {
		fmt.Fprintf(s.Progress, "%6s  %s\n", time.Since(s.start).Round(time.Second), fmt.Sprintf(format, args...))
	}
}
