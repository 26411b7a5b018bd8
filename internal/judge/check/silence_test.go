package check

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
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
