package check

import (
	"testing"
	"time"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
)

// An upgrade goes without twins where the run itself says enough. These are just beyond that.
func TestAnUpgradesShortcutsHideNothing(t *testing.T) {
	for name, c := range map[string]struct {
		check, want string
		tell        func(*story)
	}{
		"a pod is lost, with no edit": {Unsettled, "pods", func(s *story) {
			s.Step("write each object unchanged")
			s.drop("db-2")
		}},
		"a scale is left undone": {Unsettled, "pods", func(s *story) { s.edit("replicas", int64(4)) }},
		"an edit that is no count or mark is missed": {MissedRollout, "an edit never reached the pods", func(s *story) {
			s.edit("image", "db:2")
		}},
		"a mark is followed by a restart": {SpuriousRollout, "though nothing asked for it", func(s *story) {
			s.Step("annotate each object")
			s.app.SetAnnotations(map[string]string{timeline.Mark: "release v2"})
			s.Put(history.User, s.app)
			s.replace("db-0")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory()
			s.Only, s.Sampling, s.Upgrade = []string{c.check}, true, true
			s.install()
			s.Release("v2")
			s.Rest()
			c.tell(s)
			s.Rest()
			wantFinding(t, s.judge(), c.want)
		})
	}
}

func TestAnUpgradesShortcutsHideNothingOfGroups(t *testing.T) {
	for name, c := range map[string]struct {
		check, want string
		tell        func(*story)
	}{
		"one member gets an edit": {MixedRevision, "members of different revisions", func(s *story) {
			s.edit("image", "db:2")
			s.replace("db-0")
		}},
		"an edit takes two groups down": {Unavailable, "left 1 of 3 groups", func(s *story) {
			s.edit("image", "db:2")
			s.drop("db-0")
			s.drop("db-1")
			s.add("db-0")
			s.add("db-1")
		}},
		"a pod is lost, and another object is made later": {Unsettled, "pods", func(s *story) {
			s.Step("write each object unchanged")
			s.drop("db-2")
			s.Rest()
			s.add("db-2")
			s.app = newApp("later", s.spec())
			s.install()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory()
			s.Only, s.Sampling, s.Upgrade, s.paired = []string{c.check}, true, true, true
			s.declare(declare.Declaration{GroupLabel: "group", Atomic: true, MaxUnavailable: "1"})
			s.install()
			s.Release("v2")
			s.Rest()
			c.tell(s)
			s.Rest()
			wantFinding(t, s.judge(), c.want)
		})
	}
}

func TestOnlyFiveStillMinutesMakeAWriteATimers(t *testing.T) {
	for still, findings := range map[time.Duration]int{timerLull - time.Second: 1, timerLull: 0} {
		s := newStory()
		s.Only, s.Sampling = []string{Bystander}, true
		s.withNeighbour(nil).edit("tuning", "fast")
		s.Wait(still)
		s.putService()
		s.Rest()
		if r := s.judge(); len(r.Findings) != findings {
			t.Errorf("after %v, want %d findings, got %q", still, findings, summaries(r.Findings))
		}
	}
}
