package check

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// The twins of these stories have no stamp, as they have no digest that differs between installs.
func TestAPodWithNewContentsAndAnOldTemplateStillAwaitsTheEdit(t *testing.T) {
	stamped := func(stamp string) func(*corev1.Pod) {
		return func(pod *corev1.Pod) { pod.Annotations = map[string]string{"reconfigured": stamp} }
	}
	stampTemplate := func(s *story, stamp string) {
		set := s.workload("db")
		set.Spec.Template.Annotations = map[string]string{"reconfigured": stamp}
		s.Put(s.Operator(), set)
	}
	for name, c := range map[string]struct {
		// then begins once db-0 has gone for one edit, and a second has changed the contents.
		then  func(*story)
		fires bool
	}{
		"it is made before the template is written": {then: func(s *story) {
			s.add("db-0", stamped("for an earlier edit"))
			stampTemplate(s, "noon")
			s.replace("db-0", stamped("noon"))
		}},
		"it is made afterwards, from the outgoing template": {then: func(s *story) {
			stampTemplate(s, "noon")
			s.add("db-0")
			s.replace("db-0", stamped("noon"))
		}},
		"the operator makes it from a stale cache": {then: func(s *story) {
			s.add("db-0")
			s.replace("db-0", stamped("noon"))
		}},
		"it is made from the new template": {fires: true, then: func(s *story) {
			stampTemplate(s, "noon")
			s.add("db-0", stamped("noon"))
			stampTemplate(s, "later")
			s.replace("db-0", stamped("later"))
		}},
		"it comes back the same": {fires: true, then: func(s *story) {
			s.add("db-0")
			s.replace("db-0")
		}},
		"it restarts twice": {fires: true, then: func(s *story) {
			s.add("db-0")
			stampTemplate(s, "noon")
			s.replace("db-0")
			s.replace("db-0", stamped("noon"))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := spuriousStory()
			s.shape = mountsConfig
			s.putConfig("info")
			s.install()
			s.putConfig("warn")
			s.drop("db-0")
			s.putConfig("debug")
			c.then(s)
			if r := s.judge(); len(r.Findings) > 0 != c.fires {
				t.Errorf("got %q, excused by %q", summaries(r.Findings), r.Excused)
			}
		})
	}
}
