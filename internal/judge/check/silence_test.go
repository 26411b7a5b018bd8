package check

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/historytest"
)

// call has the operator connect to a pod.
func (s *story) call(pod string, outcome history.CallOutcome) {
	s.Record(history.Call{Actor: s.Operator(), Pod: kube.KeyOf(historytest.Get(s.Builder, podNamed(pod))), Port: 7000, Outcome: outcome})
}

func TestSilenceExplainsOnlyWhatItCould(t *testing.T) {
	for name, c := range map[string]struct {
		tell    func(*story)
		finding string
	}{
		"a silent pod is restarted": {tell: func(s *story) {
			s.call("db-0", history.Unanswered)
			s.replace("db-0")
		}},
		"another pod is restarted": {finding: "they came back the same", tell: func(s *story) {
			s.call("db-0", history.Unanswered)
			s.replace("db-1")
		}},
		"a silent pod comes back different": {finding: "they really changed", tell: func(s *story) {
			s.call("db-0", history.Unanswered)
			s.replace("db-0", func(pod *corev1.Pod) { pod.Spec.Containers[0].Args = []string{"--new"} })
		}},
		"the pod was silent before the last rest": {finding: "they came back the same", tell: func(s *story) {
			s.call("db-0", history.Unanswered)
			s.Rest()
			s.replace("db-0")
		}},
		"the operator goes on, and then stops short": {finding: "an edit never reached the pods", tell: func(s *story) {
			s.edit("image", "db:2")
			s.call("db-0", history.Unanswered)
			s.replace("db-0")
		}},
		"the pod was down": {finding: "an edit never reached the pods", tell: func(s *story) {
			s.edit("image", "db:2")
			s.call("db-0", history.PodDown)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory()
			s.Sampling = true
			s.install()
			s.Step("advance 1h")
			c.tell(s)
			s.Rest()
			r := s.judge()
			if c.finding != "" {
				wantFinding(t, r, c.finding)
			} else if len(r.Findings) > 0 || !mentions(r.Doubts, "pods: [{http: [{port: 7000, body: ok}]}]") {
				t.Errorf("want it not tested, with the rule to paste; got %q and %q", summaries(r.Findings), r.Doubts)
			}
		})
	}
}

func TestSilenceOfAnOwnerExplainsWhatBefallsTheObjectThatItRewrites(t *testing.T) {
	for name, c := range map[string]struct {
		adopted, rewritten bool
		outcome            history.CallOutcome
		fires              bool
	}{
		"adopted and rewritten": {adopted: true, rewritten: true, outcome: history.Unanswered},
		"not adopted":           {rewritten: true, outcome: history.Unanswered, fires: true},
		"not rewritten":         {adopted: true, outcome: history.Unanswered, fires: true},
		"answered":              {adopted: true, rewritten: true, outcome: history.Answered, fires: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory()
			s.Sampling = true
			demo, fleet := s.app, newApp("fleet", tree.Map{"replicas": int64(1), "image": "db:1"})
			s.app = fleet
			s.install()
			s.app = demo
			s.install()

			s.Step("advance 1h")
			s.call("fleet-db-0", c.outcome)
			written := demo.DeepCopy()
			if c.adopted {
				written.SetOwnerReferences(historytest.Meta("demo", historytest.Get(s.Builder, fleet)).OwnerReferences)
			}
			if c.rewritten {
				tree.Set(written.Object, tree.Path{"spec", "fleet"}, "fleet")
				written.SetGeneration(2)
			}
			s.Put(s.Operator(), written)
			s.replace("db-0")
			s.Rest()

			r := s.judge()
			if c.fires {
				wantFinding(t, r, "they came back the same")
			} else if len(r.Findings) > 0 || !mentions(r.Doubts, "App default/demo was not tested") {
				t.Errorf("want it not tested; got %q and %q", summaries(r.Findings), r.Doubts)
			}
		})
	}
}

func TestAnOperatorThatAsksAndGoesOnPasses(t *testing.T) {
	s := newStory()
	s.install()
	s.edit("image", "db:2")
	for _, pod := range []string{"db-0", "db-1", "db-2"} {
		s.replace(pod)
		s.call(pod, history.Unanswered)
	}
	s.Rest()
	if r := s.judge(); len(r.Findings)+len(r.Doubts) > 0 {
		t.Errorf("got %q and %q", summaries(r.Findings), r.Doubts)
	}
}

// In each case, a fresh install under v2 has the image db:2, and the pods from v1 keep db:1.
func TestSilenceIsNotBlamedForADefaultThatTheObjectKeeps(t *testing.T) {
	for name, c := range map[string]struct {
		// underV1 and underV2 are what each release writes into a new object's spec.version.
		underV1, underV2 string
		tested           bool
	}{
		"the object keeps the old version":   {underV1: "1", underV2: "2", tested: true},
		"no default is written":              {},
		"only the new release writes one":    {underV2: "2"},
		"both write the same":                {underV1: "1", underV2: "1"},
		"the default is of some other thing": {underV1: "1", underV2: "3"},
	} {
		t.Run(name, func(t *testing.T) {
			writesDefault := func(version string) func(*story) {
				return func(s *story) {
					if version != "" {
						written := s.app.DeepCopy()
						tree.Set(written.Object, tree.Path{"spec", "version"}, version)
						s.Put(s.Operator(), written)
					}
				}
			}
			s := newStory()
			s.Only, s.Upgrade = []string{SpuriousRollout}, true
			s.besides = writesDefault(c.underV1)
			s.install()

			s.Release("v2")
			s.besides = writesDefault(c.underV2)
			s.shape = func(_ tree.Map, pod *corev1.Pod) {
				pod.Spec.Containers[0].Image = strings.Replace(pod.Spec.Containers[0].Image, "db:1", "db:2", 1)
			}
			s.call("db-0", history.Unanswered)
			s.Rest()
			s.Record(history.Probing{})
			s.Delete(history.User, s.workload("web"))
			s.putWorkloads()
			s.Rest()

			v := s.judge().Legs[1].Objects[0]
			if c.tested && v.Proof == "" {
				t.Errorf("want it tested; got %+v", v)
			}
			if !c.tested && !strings.Contains(v.NotTested, "got no answer") {
				t.Errorf("want it not tested, for the silence; got %+v", v)
			}
		})
	}
}
