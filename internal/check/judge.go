package check

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/declare"
	"github.com/rollcheck/rollcheck/internal/effective"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/timeline"
	"github.com/rollcheck/rollcheck/internal/twin"
)

// judge holds what the checks share, each part worked out when first needed.
type judge struct {
	*timeline.Timeline
	Config

	doubts, notChecked []string
	twinFailed         bool

	twins        map[twinKey]*twin.Twin
	effects      map[effectKey]*effect
	views        map[viewKey]*effective.Pod
	regular      map[restKey]bool
	familySizes  map[*twin.Family]map[string]int
	declarations map[schema.GroupKind]declare.Declaration
	disruptions  func() []disruption
	groups       func() map[group][]*timeline.Life
	breaks       func() map[group][]breakage
	// written has every string in the user's inputs, and places the names of
	// nodes and zones.
	written, places func() sets.Set[string]
}

type twinKey struct {
	history.Setting
	*timeline.Inputs
}

func newJudge(h history.History, config Config) *judge {
	j := &judge{
		Timeline: timeline.New(h), Config: config,
		twins: map[twinKey]*twin.Twin{}, effects: map[effectKey]*effect{}, views: map[viewKey]*effective.Pod{},
		regular: map[restKey]bool{}, familySizes: map[*twin.Family]map[string]int{}, declarations: map[schema.GroupKind]declare.Declaration{},
		twinFailed: config.Twins == nil,
	}
	j.disruptions = sync.OnceValue(j.findDisruptions)
	j.groups = sync.OnceValue(j.findGroups)
	j.breaks = sync.OnceValue(j.findBreaks)
	j.written = sync.OnceValue(j.findWritten)
	j.places = sync.OnceValue(j.findPlaces)
	for _, e := range h {
		if d, ok := e.Fact.(history.Doubt); ok {
			j.doubt("%s", d.Text)
		}
	}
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

func (j *judge) skip(check string, root kube.Key, why string) {
	if root.Kind != "" {
		j.notChecked = appendNew(j.notChecked, fmt.Sprintf("%s, for %s: %s", check, root.Kind, why))
	}
}

func (j *judge) twin(setting history.Setting, inputs *timeline.Inputs) *twin.Twin {
	key := twinKey{setting, inputs}
	if j.twins[key] != nil {
		return j.twins[key]
	}
	t := &twin.Twin{}
	if !j.twinFailed && len(inputs.Keys()) > 0 {
		made, err := j.Twins(setting, inputs)
		if j.twinFailed = err != nil; j.twinFailed {
			j.doubt("a fresh install, needed for comparison, failed: %v", err)
		} else {
			t = made
		}
	}
	j.twins[key] = t
	return t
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

func (j *judge) releasesAt(at int) (from, to string) {
	to = j.SettingAt(at).Release
	for _, e := range j.History[:at] {
		if s, ok := e.Fact.(history.Setting); ok && s.Release != to {
			from = s.Release
		}
	}
	return from, to
}

// lastComplaint returns a note with the operator's last logged error since the
// rest before a moment, if it logged one.
func (j *judge) lastComplaint(at int) []string {
	for _, e := range slices.Backward(j.History[j.LastRest(at)+1 : at]) {
		if c, ok := e.Fact.(history.Complaint); ok {
			return []string{fmt.Sprintf("the operator last logged: %.400s", strings.TrimSpace(c.Text))}
		}
	}
	return nil
}
