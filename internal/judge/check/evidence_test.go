package check

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/historytest"
	"github.com/rollcheck/rollcheck/internal/judge/evidence"
)

// complain has the release log an error about the App, at doubling intervals.
func (s *story) complain(times int) {
	for i := range times {
		s.Wait(5 * time.Millisecond << i)
		s.Record(history.Complaint{Actor: s.Operator(), Text: `Reconciler error {"name":"demo","error":"no licence"}`})
	}
}

// backOffOfARest is how many retries fit into the twenty minutes of a rest.
const backOffOfARest = 18

func TestEvidenceUnderANewRelease(t *testing.T) {
	scaleUp := func(s *story) {
		s.edit("replicas", int64(4))
		s.add("db-3")
	}
	for name, c := range map[string]struct {
		// probing is what happens after the scenario's last step.
		before, probing func(*story)
		proof           evidence.Proof
		notTested       string
	}{
		"it scales the object": {probing: scaleUp, proof: evidence.Edited},
		"it repairs the object": {proof: evidence.Repaired, probing: func(s *story) {
			s.Delete(history.User, s.workload("web"))
			s.putWorkloads()
		}},
		"it scales the object while another is edited": {proof: evidence.Edited, probing: func(s *story) {
			s.edit("replicas", int64(4))
			s.putWorkloads()
			s.putConfig("debug")
			s.Put(historytest.Kubernetes, s.pod("db-3"))
		}},
		"it does nothing": {notTested: "did not act on it", probing: func(s *story) { s.edit("replicas", int64(4)) }},
		"it acts only on a sibling": {notTested: "did not act on it", probing: func(s *story) {
			(&story{Builder: s.Builder, app: newApp("sibling", s.spec())}).install()
		}},
		"Kubernetes alone replaces a pod": {notTested: "did not act on it", probing: func(s *story) {
			s.kill("db-0")
			s.Put(historytest.Kubernetes, s.pod("db-0"))
		}},
		"it scales the object by half": {notTested: "it had 5 pods, where a fresh install has 6", probing: func(s *story) {
			s.edit("replicas", int64(5))
			s.add("db-3")
		}},
		"the object is stalled at its first pod": {notTested: "2 of the 3 pods that .spec.replicas asks for", probing: scaleUp, before: func(s *story) {
			s.kill("db-1")
			s.kill("db-2")
		}},
		"a pod is pending": {notTested: "db-0 is not ready (unschedulable", probing: scaleUp, before: func(s *story) {
			s.kill("db-0")
			s.add("db-0", unschedulableFor(clusterIsFull))
		}},
		"every pod has finished": {notTested: "have all finished", probing: scaleUp, before: func(s *story) {
			for _, name := range []string{"db-0", "db-1", "db-2", "web-0"} {
				pod := s.pod(name)
				pod.Status = corev1.PodStatus{Phase: corev1.PodSucceeded}
				s.PutStatus(historytest.Kubernetes, pod)
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory()
			s.Only, s.Upgrade = []string{SpuriousRollout}, true
			s.install()
			if c.before != nil {
				c.before(s)
				s.Rest()
			}
			s.Release("v2")
			s.Rest()
			s.Record(history.Probing{})
			c.probing(s)
			s.Rest()

			r := s.judge()
			v := r.Legs[1].Objects[0]
			if v.Proof != c.proof || !strings.Contains(v.NotTested, c.notTested) || v.NotTested != "" != (c.notTested != "") {
				t.Errorf("got %+v", v)
			}
			if mentions(r.Doubts, "App default/demo was not tested under v2") != (c.notTested != "") {
				t.Errorf("got the doubts %q", r.Doubts)
			}
		})
	}
}

func TestAnEarlierReleaseIsProbedInARunOfItsOwn(t *testing.T) {
	begin := func(s *story) {
		s.install()
		s.Release("v2")
		s.Rest()
	}
	s := newStory()
	begin(s)
	s.Release("v3")
	s.edit("replicas", int64(2))
	s.drop("db-2")
	s.Rest()
	if r := s.judge(); !mentions(r.Doubts, "not tested under v2") || len(r.Doubts) != 1 {
		t.Errorf("with no probing, got %q", r.Doubts)
	}
	s.Probe = func(lastStep int) (history.History, error) {
		if lastStep != 3 {
			t.Errorf("v2 is installed by step 3, not %d", lastStep)
		}
		again := newStory()
		begin(again)
		again.edit("replicas", int64(4))
		again.add("db-3")
		again.Rest()
		return again.History(), nil
	}
	if r := s.judge(); len(r.Doubts) > 0 {
		t.Error(r.Doubts)
	}
}

func TestOnlyAnInventedObjectMayGoUntested(t *testing.T) {
	for name, c := range map[string]struct {
		// madeByNew has the object made under a new release, which is then rolled back.
		invented, madeByNew bool
		stuck               func(*corev1.Pod)
		passes              bool
	}{
		"a copy has no node":   {true, true, unschedulableFor(clusterIsFull), true},
		"a copy is not ready":  {true, true, historytest.Unready, false},
		"a variant never ran":  {true, false, historytest.Unready, true},
		"a sample has no node": {false, false, unschedulableFor(clusterIsFull), false},
	} {
		s := newStory()
		s.Only, s.Upgrade = []string{SpuriousRollout}, true
		if c.madeByNew {
			s.Release("v2")
		}
		s.create()
		second := &story{Builder: s.Builder, app: newApp("second", s.spec())}
		second.shape = func(_ tree.Map, pod *corev1.Pod) { c.stuck(pod) }
		second.create()
		if c.invented {
			s.Record(history.Invented{Key: kube.KeyOf(second.app)})
		}
		s.Rest()
		if c.madeByNew {
			s.Release("v1")
			s.Rest()
		}
		if r := s.judge(); mentions(r.Doubts, "second") == c.passes || r.Legs[len(r.Legs)-1].Objects[1].NotTested == "" {
			t.Errorf("%s: got %q, %+v", name, r.Doubts, r.Legs)
		}
	}
}

func TestAReasonIsGivenOnceThoughTheLogsTimeDiffers(t *testing.T) {
	const underV1 = "10:00:01 ERROR key=default/demo no licence"
	for underV2, doubts := range map[string]int{
		"10:25:07 ERROR key=default/demo no licence": 1,
		"10:25:07 ERROR key=default/demo no quota":   2,
	} {
		s := newStory()
		s.Only, s.Upgrade = []string{SpuriousRollout}, true
		s.shape = func(_ tree.Map, pod *corev1.Pod) { historytest.Unready(pod) }
		s.create()
		s.Record(history.Complaint{Actor: s.Operator(), Text: underV1})
		s.Rest()
		s.Release("v2")
		s.Record(history.Complaint{Actor: s.Operator(), Text: underV2})
		s.Rest()
		s.Release("v3")
		s.Rest()
		if r := s.judge(); len(r.Doubts) != doubts {
			t.Errorf("%s: want %d doubts, got %q", underV2, doubts, r.Doubts)
		}
	}
}

func TestAComplaintIsAboutTheObjectThatItNames(t *testing.T) {
	for text, about := range map[string]bool{
		`{"name":"large","error":"no"}`:                           true,
		`sync "default/large" failed`:                             true,
		`level=error key=default/large err=no`:                    true,
		`{"error":"Store \"large\" is invalid"}`:                  true,
		`{"name":"large-2","error":"a large cache"}`:              false,
		`{"name":"large","error":"the object has been modified"}`: false,
	} {
		if isAbout(history.Complaint{Text: text}, kube.Key{Name: "large"}) != about {
			t.Errorf("%s: want %t", text, about)
		}
	}
}

func TestAReleaseThatKeepsFailing(t *testing.T) {
	for name, c := range map[string]struct {
		old, new            int
		stranded, notTested bool
		// fault comes after the old release's complaints.
		fault bool
	}{
		"where the last one worked":       {0, backOffOfARest, true, true, false},
		"where the last one stumbled":     {2, backOffOfARest, true, true, true},
		"as the last one did":             {backOffOfARest, backOffOfARest, false, true, false},
		"as the last one did, till a lag": {backOffOfARest, backOffOfARest, false, true, true},
		"and then recovers":               {0, 6, false, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory()
			s.Upgrade = true
			s.Step("apply App/demo")
			s.create()
			s.complain(c.old)
			s.Rest()
			if c.fault {
				s.Record(history.Fault{Kind: history.WatchLagged})
				s.Rest()
			}
			s.Release("v2")
			s.complain(c.new)
			s.Rest()
			r := s.judge()
			if mentions(summaries(r.Findings), "stranded: the release keeps failing") != c.stranded {
				t.Errorf("got %q", summaries(r.Findings))
			}
			if mentions(r.Doubts, "v2: the release was left failing on it; it last logged: Reconciler error") != c.notTested {
				t.Errorf("got %q", r.Doubts)
			}
		})
	}
}

func TestAnObjectThatCannotBeWrittenIsStranded(t *testing.T) {
	for release, fires := range map[string]bool{"v2": true, "": false} {
		s := newStory()
		s.install()
		if release != "" {
			s.Release(release)
		}
		s.Record(history.Unwritable{Key: kube.KeyOf(s.app), Message: "the field is immutable"})
		if got := summaries(s.judge().Findings); mentions(got, "stranded: an object from before the release can no longer be written") != fires {
			t.Errorf("after the release %q, got %q", release, got)
		}
	}
}

func TestChecksThatCannotFireDoNotPass(t *testing.T) {
	for _, c := range checks {
		s := newStory()
		s.Only = []string{c.name}
		s.spec()["replicas"] = int64(1)
		s.install()
		if r := s.judge(); mentions(r.Doubts, c.name+" cannot fire") != (c.idle != nil) {
			t.Errorf("with only %s, got %q", c.name, r.Doubts)
		}
		s.Only = append(s.Only, Crash)
		if r := s.judge(); len(r.Doubts) > 0 {
			t.Errorf("with crash beside %s, got %q", c.name, r.Doubts)
		}
	}
}
