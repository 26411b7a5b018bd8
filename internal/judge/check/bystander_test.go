package check

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/history/historytest"
)

// selectFromNeighbour gives the App a selector, and edits a neighbour. For that edit, the
// operator may make a Rule.
func (s *story) selectFromNeighbour(selector string, makesRule bool) {
	s.spec()[selector] = tree.Map{}
	neighbour := s.withNeighbour(nil)
	neighbour.edit("tuning", "fast")
	if makesRule {
		rule := newApp("alerts", tree.Map{})
		rule.SetKind("Rule")
		rule.SetOwnerReferences(historytest.Meta("alerts", historytest.Get(s.Builder, neighbour.app)).OwnerReferences)
		s.Put(s.Operator(), rule)
	}
}

func (s *story) putOwnConfig() {
	meta := historytest.Meta("rules", historytest.Get(s.Builder, s.app))
	s.Put(s.Operator(), &corev1.ConfigMap{ObjectMeta: meta, Data: map[string]string{"alerts": "on"}})
}

func TestASelectorExplainsOnlyConfigurationThatFollowsACustomObject(t *testing.T) {
	for name, tell := range map[string]func(*story){
		"a Service is written": func(s *story) {
			s.selectFromNeighbour("ruleSelector", true)
			s.putService()
		},
		"there is nothing new to select": func(s *story) {
			s.selectFromNeighbour("ruleSelector", false)
			s.putOwnConfig()
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory()
			s.Only, s.Sampling = []string{Bystander}, true
			tell(s)
			wantFinding(t, s.judge(), "what an untouched object owns")
		})
	}
}
