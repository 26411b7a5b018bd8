package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
	"github.com/rollcheck/rollcheck/internal/judge/evidence"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// judge holds what the checks share, each part worked out when first needed.
type judge struct {
	// Timeline is of the scenario alone, and withProbing is the whole history.
	*timeline.Timeline
	withProbing history.History
	Config
	legs []evidence.Leg

	// These go to the Report.
	doubts, notSet, cannotTell, excused, notes []string
	undeclared                                 []omission
	// found has what the checks have found so far, and heldBack what the pods' answers explain.
	found, heldBack []violation

	twinFailed bool
	twins      map[twinKey]*twin.Twin
	// rejected has the refusal of an input, for a twin that failed by one.
	rejected map[twinKey]*kube.Refusal

	effects      map[effectKey]*effect
	views        map[viewKey]*effective.Pod
	regular      map[restKey]bool
	whole        map[restKey]bool
	familySizes  map[*twin.Family]map[string]int
	declarations map[schema.GroupKind]declare.Declaration
	spent        spending
	// restarts and habits are findings as they were before any were merged: the
	// spurious restarts that count against a release, and the old release's habits.
	restarts, habits []violation

	withdrawals func() []disruption
	disruptions func() []disruption
	renewals    func() []renewal
	groups      func() map[group][]*timeline.Life
	breaks      func() map[group][]breakage
	written     func() authored
	// calls has those to pods that got no real answer, and replies the others.
	calls, replies func() []podCall
	// places has the names of nodes and zones.
	places func() sets.Set[string]
}

type twinKey struct {
	history.Setting
	*timeline.Inputs
}

// restKey is a top-level object at a rest.
type restKey struct {
	root kube.Key
	rest int
}

func newJudge(h history.History, config Config) *judge {
	j := judgeOf(h.Scenario(), config)
	j.withProbing = h
	for _, e := range j.History {
		if d, ok := e.Fact.(history.Doubt); ok {
			j.doubt("%s", d.Text)
		}
	}
	return j
}

// judgeOf takes all of a history as its timeline, any probing included.
func judgeOf(h history.History, config Config) *judge {
	j := &judge{
		Timeline:     timeline.New(h),
		Config:       config,
		twinFailed:   config.Twins == nil,
		twins:        map[twinKey]*twin.Twin{},
		rejected:     map[twinKey]*kube.Refusal{},
		effects:      map[effectKey]*effect{},
		views:        map[viewKey]*effective.Pod{},
		regular:      map[restKey]bool{},
		whole:        map[restKey]bool{},
		familySizes:  map[*twin.Family]map[string]int{},
		declarations: map[schema.GroupKind]declare.Declaration{},
		spent:        newSpending(),
	}
	j.legs = evidence.Legs(j.Timeline)
	j.withdrawals = sync.OnceValue(j.findWithdrawals)
	j.renewals = sync.OnceValue(j.findRenewals)
	j.disruptions = sync.OnceValue(j.findDisruptions)
	j.groups = sync.OnceValue(j.findGroups)
	j.breaks = sync.OnceValue(j.findBreaks)
	j.written = sync.OnceValue(j.findWritten)
	j.calls = sync.OnceValue(j.findCalls)
	j.replies = sync.OnceValue(j.findReplies)
	j.places = sync.OnceValue(j.findPlaces)
	return j
}

func appendNew(lines []string, line string) []string {
	if slices.Contains(lines, line) {
		return lines
	}
	return append(lines, line)
}

func (j *judge) doubt(format string, args ...any) {
	j.doubts = appendNew(j.doubts, fmt.Sprintf(format, args...))
}

// twin is empty once any twin has failed.
func (j *judge) twin(setting history.Setting, inputs *timeline.Inputs) *twin.Twin {
	key := twinKey{setting, inputs}
	if j.twins[key] != nil {
		return j.twins[key]
	}
	j.twins[key] = &twin.Twin{}
	if j.twinFailed || len(inputs.Keys()) == 0 {
		return j.twins[key]
	}
	made, err := j.Twins(setting, inputs)
	if err == nil {
		j.twins[key] = made
		return made
	}
	j.twinFailed = true
	j.doubt("a fresh install, needed for comparison, failed: %v", err)
	if failure, ok := errors.AsType[*twin.Failure](err); ok {
		j.rejected[key] = failure.Rejected
	}
	return j.twins[key]
}

// twinAt returns the twin of a moment's inputs and setting.
func (j *judge) twinAt(at int) *twin.Twin { return j.twin(j.SettingAt(at), j.InputsAt(at)) }

func (j *judge) declaration(key kube.Key) declare.Declaration {
	d, known := j.declarations[key.GroupKind]
	if !known {
		d = declare.For(key.GroupKind, j.Declarations)
		j.declarations[key.GroupKind] = d
	}
	return d
}

// legAt returns the leg that a moment is in.
func (j *judge) legAt(at int) evidence.Leg {
	for _, leg := range j.legs {
		if at < leg.To {
			return leg
		}
	}
	return j.legs[len(j.legs)-1]
}

// restsIn returns the rests after one moment and before another.
func (j *judge) restsIn(from, to int) []int {
	first, _ := slices.BinarySearch(j.Rests, from+1)
	end, _ := slices.BinarySearch(j.Rests, to)
	return j.Rests[first:max(first, end)]
}

// lastComplaint returns a note with the operator's last logged error since the
// rest before a moment, if it logged one.
func (j *judge) lastComplaint(at int) []string {
	for _, e := range slices.Backward(j.History[j.LastRest(at)+1 : at]) {
		if c, ok := e.Fact.(history.Complaint); ok {
			return []string{"the operator last logged: " + strings.TrimSpace(c.Text)}
		}
	}
	return nil
}
