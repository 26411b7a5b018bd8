package generate

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	gofuzz "github.com/google/gofuzz"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/search/coverage"
	"github.com/rollcheck/rollcheck/internal/search/draft"
)

// story is a scenario being written, and what its steps have done so far.
type story struct {
	*Space
	*choice.Stream
	draft.Draft
	fuzzer *gofuzz.Fuzzer
	// on has the features that this story may use.
	on      []feature
	noEdits bool

	release *release
	version string
	// objects are the user's, as last written, and past their earlier forms.
	objects []tree.Map
	past    map[string][]tree.Map
	// mends would end the faults that are in force.
	mends []draft.Step
	// claims are known only from a run of the steps so far.
	claims []coverage.Claim
}

func (s *Space) newStory(c *choice.Stream) *story {
	return &story{Space: s, Stream: c, Draft: draft.Draft{Nodes: s.nodes}, fuzzer: newFuzzer(c), release: s.newest(), past: map[string][]tree.Map{}}
}

// Generate writes a scenario from nothing.
func (s *Space) Generate(c *choice.Stream) draft.Draft {
	t := s.newStory(c)
	t.chooseFeatures()
	t.open()
	if acts := c.Weighted(1, 4, 7, 7, 5, 2, 1); t.Large() {
		t.act(acts % 2)
	} else {
		t.act(acts)
	}
	return t.Draft
}

// chooseObjects takes one of each sample's alternatives, mostly with fewer pods.
func (s *story) chooseObjects() {
	for _, alternatives := range s.samples {
		s.objects = append(s.objects, choice.Of(s.Stream, alternatives...))
	}
	s.reduce()
}

func (s *story) open() {
	s.chooseObjects()
	for _, f := range s.on {
		if f.opens != nil {
			f.opens(s)
		}
	}
	s.install()
}

// install writes the first steps. Until then, edits only shape the objects.
func (s *story) install() {
	objects := s.objects
	s.objects, s.past = nil, map[string][]tree.Map{}
	if s.release.name != "" {
		s.do("release", s.release.name)
	}
	s.add(draft.Apply(objects...))
}

func (s *story) installed() bool { return s.Install() >= 0 }

// act adds so many acts, each a step or a few that belong together.
func (s *story) act(n int) {
	for tries := 4 * n; n > 0 && tries > 0; tries-- {
		if !s.actOnce(func(feature) bool { return true }) {
			continue
		}
		n--
		if n > 0 && s.hurries() && s.OneIn(2) {
			s.hurry()
		}
		if len(s.mends) > 0 && s.OneIn(4) {
			s.add(choice.Of(s.Stream, s.mends...))
		}
	}
}

// actOnce is false if the act that it drew does not fit the story.
func (s *story) actOnce(among func(feature) bool) bool {
	weights := make([]int, len(s.on))
	for i, f := range s.on {
		if among(f) {
			weights[i] = f.weight
		}
	}
	i, before := s.Weighted(weights...), len(s.Steps)
	if i >= 0 {
		s.on[i].acts(s)
	}
	return len(s.Steps) > before
}

// interrupt starts a rollout, and has something other than an edit happen in it.
func (s *story) interrupt() {
	before := len(s.Steps)
	s.rollImages()
	if len(s.Steps) == before {
		return
	}
	s.hurry()
	s.actOnce(func(f feature) bool { return !f.edits })
}

// hurry lets the next step land before the last has settled.
func (s *story) hurry() {
	s.Steps[len(s.Steps)-1].Hurried = true
	if pause := choice.Of(s.Stream, 1, 0, 0.1, 0.5, 2, 3, 5, 12); pause > 0 {
		s.add(draft.Step{Kind: "advance", Value: s.seconds(pause), Hurried: true})
	}
}

// seconds writes a time that is to be measured against the start of a pod.
func (s *Space) seconds(n float64) string {
	return (time.Duration(n*float64(time.Second)) / time.Duration(max(s.Speed, 1))).Round(time.Millisecond).String()
}

func (s *story) do(kind string, value any) { s.add(draft.Step{Kind: kind, Value: value}) }

func (s *story) add(step draft.Step) {
	s.Steps = append(s.Steps, step)
	s.follow(step)
}

// follow keeps track of what a step does.
func (s *story) follow(step draft.Step) {
	s.mends = slices.DeleteFunc(s.mends, func(m draft.Step) bool { return m.Kind == step.Kind && reflect.DeepEqual(m.Value, step.Value) })
	o := s.object(step.Field("object"))
	switch step.Kind {
	case "release":
		s.release = s.releases[max(0, slices.IndexFunc(s.releases, func(r *release) bool { return r.name == step.Field("name") }))]
	case "cluster":
		s.version = step.Field("version")
	case "hold":
		s.mends = append(s.mends, draft.Step{Kind: "unhold", Value: step.Value})
	case "drain", "lose":
		s.mends = append(s.mends, draft.Step{Kind: "restore", Value: step.Value})
	case "apply":
		for _, applied := range step.Objects() {
			s.put(applied)
		}
	case "delete":
		s.objects = slices.DeleteFunc(slices.Clone(s.objects), func(o tree.Map) bool { return draft.Ref(o) == step.Field("object") })
	case "patch", "scale", "restart":
		if o != nil {
			s.put(s.edited(o, step))
		}
	}
}

func (s *story) edited(o tree.Map, step draft.Step) tree.Map {
	o = tree.Patched(o, step.Patch())
	switch step.Kind {
	case "scale":
		if path := s.release.kinds[typeOf(o)].replicas; path != nil {
			tree.Set(o, path, tree.Get(step.Value, "replicas"))
		}
	case "restart":
		template, _ := tree.ParsePattern(cmp.Or(step.Field("template"), ".spec.template")) // It was written from a Path.
		s.stamp(o, tree.Path(template))
	}
	return o
}

func (s *story) object(ref string) tree.Map {
	if i := slices.IndexFunc(s.objects, func(o tree.Map) bool { return draft.Ref(o) == ref }); i >= 0 {
		return s.objects[i]
	}
	return nil
}

func (s *story) put(o tree.Map) {
	ref := draft.Ref(o)
	i := slices.IndexFunc(s.objects, func(o tree.Map) bool { return draft.Ref(o) == ref })
	if i < 0 {
		s.objects = append(s.objects, o)
		return
	}
	s.past[ref], s.objects[i] = append(s.past[ref], s.objects[i]), o
}

func (s *story) subjects() []tree.Map {
	return slices.DeleteFunc(slices.Clone(s.objects), func(o tree.Map) bool { return !s.isSubject(o) })
}

// withSubject does something to one of the subjects, if any is left.
func (s *story) withSubject(do func(tree.Map)) {
	if subjects := s.subjects(); len(subjects) > 0 {
		do(choice.Of(s.Stream, subjects...))
	}
}

// edit is a change to a copy of an object.
type edit func(*story, tree.Map)

// editing returns the act of making an edit to one of the subjects.
func editing(e edit) func(*story) {
	return func(s *story) { s.withSubject(func(o tree.Map) { s.change(o, e) }) }
}

// change makes an edit, unless the user's rules forbid it.
func (s *story) change(o tree.Map, e edit) {
	after := tree.Clone(o)
	e(s, after)
	if s.Allows(o, after) {
		s.write(o, after)
	}
}

func (s *story) write(before, after tree.Map) {
	patch := tree.Diff(before, after)
	if len(patch) == 0 {
		return
	}
	s.provideFor(after)
	if s.installed() {
		s.do("patch", tree.Map{"object": draft.Ref(before), "json": patch})
	} else {
		s.put(after)
	}
}

// create applies objects, or adds them to the install.
func (s *story) create(objects ...tree.Map) {
	if s.installed() {
		s.add(draft.Apply(objects...))
	} else {
		s.objects = slices.Concat(objects, s.objects)
	}
}

// seed is never 0, which would choose nothing.
func (s *story) seed() uint64 { return uint64(1 + s.Pick(256) + 256*s.Pick(256)) }

// fresh returns a number that no earlier step has used.
func (s *story) fresh() int { return len(s.Steps) + 2 }
