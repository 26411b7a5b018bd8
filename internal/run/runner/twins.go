package runner

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/run/podnet"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
)

type twinKey struct {
	release         *Release
	cluster, inputs [sha256.Size]byte
	quiet           time.Duration
	alike           bool
}

// surroundings are all that decides a twin but its release and its inputs.
type surroundings struct {
	Cluster scenario.Scenario
	Answers []podnet.Rule
}

// Twins makes the twins of one run.
type Twins struct {
	// Alike says that all inputs are of one shape. The first is installed twice, and is the
	// model for the rest, which are installed once if it shows how their pods vary.
	Alike bool
	// Screen does the same with the release's first twin in any run.
	Screen bool
	// OnDisk keeps the twins of commands for later processes. Fresh uses none from any earlier
	// run, if the releases are commands.
	OnDisk, Fresh bool

	ctx      context.Context
	cancel   context.CancelFunc
	scenario *scenario.Scenario
	config   Config

	ahead sync.WaitGroup
	// slots bounds the twins of commands that are being made at once, to leave the run a core.
	slots  chan struct{}
	mu     sync.Mutex
	making map[twinKey]making
	// sideBySide is set if there is time to gain by making installs at once.
	sideBySide bool
	// first has the first twin under each setting.
	first map[history.Setting]making
}

// making returns a twin once it is made.
type making func() (*twin.Twin, error)

// NewTwins returns the maker of a scenario's twins, which must be closed.
func NewTwins(ctx context.Context, s *scenario.Scenario, run Config) *Twins {
	ctx, cancel := context.WithCancel(ctx)
	atOnce := max(1, runtime.NumCPU()-1)
	if run.OnWallClock() {
		// They mostly wait.
		atOnce = runtime.NumCPU() + 1
	}
	return &Twins{
		ctx: ctx, cancel: cancel, scenario: s,
		config: Config{Releases: run.Releases, Patience: run.Patience, Quiet: run.Quiet, Secrets: run.Secrets, Answers: run.Answers},
		slots:  make(chan struct{}, atOnce), making: map[twinKey]making{}, first: map[history.Setting]making{},
	}
}

// Close gives up the twins that were begun and not asked for.
func (t *Twins) Close() {
	t.cancel()
	t.ahead.Wait()
}

// Of returns the twin of some inputs under a setting.
func (t *Twins) Of(setting history.Setting, inputs *timeline.Inputs) (*twin.Twin, error) {
	made, err := t.findOrMake(setting, inputs)
	if err == nil && t.config.Secrets != nil {
		for _, secret := range made.Secrets {
			t.config.Secrets.Learn(secret)
		}
	}
	return made, err
}

func (t *Twins) findOrMake(setting history.Setting, inputs *timeline.Inputs) (*twin.Twin, error) {
	fresh := prepared(t.scenario, setting)
	cluster, err := json.Marshal(surroundings{fresh, t.config.Answers})
	if err != nil {
		return nil, err
	}
	release := named(t.config.Releases, setting.Release)
	var model *twin.Twin
	if t.Screen && release != nil {
		model = release.model.Load()
	}
	key := twinKey{release, sha256.Sum256(cluster), inputs.Digest(), t.config.Quiet, t.Alike || model != nil}
	fresh.Steps = append(fresh.Steps, scenario.Step{Action: step.Install(inputs.Objects()), Settle: true})
	t.mu.Lock()
	if t.making[key] == nil {
		first := t.first[setting]
		t.making[key] = sync.OnceValues(func() (*twin.Twin, error) {
			if made := t.recall(key); made != nil {
				return made, nil
			}
			if t.Alike && model == nil && first != nil {
				model, _ = first() // If it failed, there is no model.
			}
			return t.make(key, fresh, model)
		})
		if first == nil {
			t.first[setting] = t.making[key]
		}
	}
	result := t.making[key]
	t.mu.Unlock()
	return result()
}

// recall returns the twin that an earlier run made, or nil.
func (t *Twins) recall(key twinKey) *twin.Twin {
	if t.Fresh && t.config.hasCommands() {
		return nil
	}
	made := remembered.get(key)
	if made == nil && t.usesDisk(key) {
		// One that cannot be read is made again.
		made, _ = load(key)
	}
	return made
}

// usesDisk is false on the wall clock, where a twin may have been taken for settled too soon.
func (t *Twins) usesDisk(key twinKey) bool {
	return t.OnDisk && key.release != nil && key.release.isCommand() && !t.config.OnWallClock()
}

// make installs a twin, and remembers it and what it shows of its release.
func (t *Twins) make(key twinKey, fresh scenario.Scenario, model *twin.Twin) (*twin.Twin, error) {
	made, err := t.install(fresh, model)
	if err != nil {
		return nil, err
	}
	remembered.add(key, made)
	if t.usesDisk(key) {
		// If it cannot be kept, it is made again next time.
		_ = store(key, made)
	}
	if key.release != nil && !key.alike && made.HasPods() {
		key.release.model.CompareAndSwap(nil, made)
	}
	return made, nil
}

// prepared returns the steps that bring a scenario's cluster to a setting.
func prepared(s *scenario.Scenario, setting history.Setting) scenario.Scenario {
	fresh := scenario.Scenario{Cluster: s.Cluster}
	fresh.Cluster.Version = setting.Kubernetes
	for _, next := range s.Steps {
		if _, injects := next.Action.(*step.Inject); injects && len(fresh.Steps) < setting.Injections {
			fresh.Steps = append(fresh.Steps, scenario.Step{Action: next.Action})
		}
	}
	if setting.Release != "" {
		fresh.Steps = append(fresh.Steps, scenario.Step{Action: &step.Release{Name: setting.Release}})
	}
	return fresh
}

// install changes seed, schedule, start time and the order of nodes for a second
// install: whatever differs then is not decided by the inputs. A model, if
// there is one, may spare that.
func (t *Twins) install(s scenario.Scenario, model *twin.Twin) (*twin.Twin, error) {
	options, err := s.Cluster.Options()
	if err != nil {
		return nil, err
	}
	config, other, reordered := t.config, t.config, s
	config.Choices, other.Choices, other.Seed = choice.FromSeed(0), choice.FromSeed(1), 1
	reordered.Cluster.Nodes = slices.Clone(options.Nodes)
	slices.Reverse(reordered.Cluster.Nodes)
	// Every part of the date and of the time of day differs.
	other.Start = 400*24*time.Hour + time.Hour + time.Minute + time.Second + time.Millisecond
	again := sync.OnceValues(func() (history.History, error) { return Run(t.ctx, &reordered, other) })
	if t.config.hasCommands() {
		t.slots <- struct{}{}
		defer func() { <-t.slots }()
	}
	if other.OnWallClock() {
		// At least the second of the clock differs.
		other.Start = time.Second + time.Second/10
	}
	if model == nil && t.sideBySide {
		t.ahead.Go(func() { _, _ = again() })
	}
	first, err := Run(t.ctx, &s, config)
	if err != nil {
		return nil, err
	}
	if last, _ := first[len(first)-1].Fact.(history.Settled); !last.Quiet {
		// If it failed or never settled, there is nothing to compare.
		return twin.New(first, first)
	}
	if model != nil {
		if made := twin.Like(model, first); made != nil {
			return made, nil
		}
	}
	second, err := again()
	if err != nil {
		return nil, err
	}
	return twin.New(first, second)
}
