package check

import (
	"testing"

	"github.com/rollcheck/rollcheck/internal/history"
)

func TestAHabitThatShowsOnlySometimesGetsThreeTries(t *testing.T) {
	scale := func(s *story, release string, panics bool) history.History {
		s.install()
		s.Release(release)
		s.Rest()
		s.edit("replicas", int64(4))
		if panics {
			s.Record(history.Panic{Actor: s.Operator(), Value: "boom"})
		}
		s.add("db-3")
		s.Rest()
		return s.History()
	}
	for name, c := range map[string]struct {
		varies, blamed bool
		showsAt, tries int
	}{
		"it shows at once":        {varies: true, showsAt: 1, tries: 1},
		"it shows at the third":   {varies: true, showsAt: 3, tries: 3},
		"it does not show":        {varies: true, showsAt: 4, tries: 3, blamed: true},
		"each run would be alike": {showsAt: 2, tries: 1, blamed: true},
	} {
		s, tries := newStory(), 0
		scale(s, "v2", true)
		s.Upgrade, s.Varies = true, c.varies
		s.Control = func(int) (history.History, error) {
			tries++
			return scale(newStory(), "v1", tries == c.showsAt), nil
		}
		if r := s.judge(); len(r.Findings) > 0 != c.blamed || tries != c.tries {
			t.Errorf("%s: after %d tries, got %q", name, tries, summaries(r.Findings))
		}
	}
}
