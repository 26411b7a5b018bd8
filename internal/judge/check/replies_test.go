package check

import (
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/history"
)

// poll has the operator get a reply from a pod every ten minutes, until a rest.
func (s *story) poll() {
	for range 2 * persistent {
		s.Wait(10 * time.Minute)
		s.call("db-0", history.Answered)
	}
	s.Rest()
}

func withReady(app *unstructured.Unstructured, status string) *unstructured.Unstructured {
	app = app.DeepCopy()
	app.Object["status"] = tree.Map{"conditions": tree.List{tree.Map{"type": "Ready", "status": status}}}
	return app
}

func reportsReady(status string) func(*story) {
	return func(s *story) { s.PutStatus(s.Operator(), withReady(s.app, status)) }
}

// observes gives Apps a status.observedGeneration, and has the operator set it unless it is zero.
func observes(generation int64) func(*story) {
	type fields = map[string]apiextensionsv1.JSONSchemaProps
	schema := &apiextensionsv1.JSONSchemaProps{Properties: fields{"status": {Properties: fields{"observedGeneration": {Type: "integer"}}}}}
	return func(s *story) {
		s.Put(s.Operator(), &apiextensionsv1.CustomResourceDefinition{
			TypeMeta:   metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"},
			ObjectMeta: metav1.ObjectMeta{Name: "apps.example.com"},
			Spec: apiextensionsv1.CustomResourceDefinitionSpec{
				Group: "example.com", Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "App"},
				Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{Name: "v1", Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: schema}}},
			},
		})
		app := s.app.DeepCopy()
		app.SetGeneration(1)
		if generation > 0 {
			app.Object["status"] = tree.Map{"observedGeneration": generation}
		}
		s.PutStatus(s.Operator(), app)
	}
}

func TestAnInstallThatWaitsForAnotherReplyDoesNotPass(t *testing.T) {
	for name, c := range map[string]struct {
		status, inTwin, then func(*story)
		notTested            string
	}{
		"it is never ready":             {status: reportsReady("False"), then: (*story).poll, notTested: "its condition Ready is False"},
		"it is never observed":          {status: observes(0), then: (*story).poll, notTested: "its status.observedGeneration is behind"},
		"it is ready":                   {status: reportsReady("True"), then: (*story).poll},
		"it is observed":                {status: observes(1), then: (*story).poll},
		"its status says nothing":       {then: (*story).poll},
		"a fresh install becomes ready": {status: reportsReady("False"), inTwin: reportsReady("True"), then: (*story).poll},
		"the operator stops asking": {status: reportsReady("False"), then: func(s *story) {
			s.call("db-0", history.Answered)
			s.Rest()
		}},
		"it was ready once": {status: reportsReady("False"), then: func(s *story) {
			reportsReady("True")(s)
			s.Rest()
			reportsReady("False")(s)
			s.poll()
		}},
		"the operator rolls it regardless": {status: reportsReady("False"), then: func(s *story) {
			s.edit("image", "db:2")
			for _, pod := range []string{"db-0", "db-1", "db-2"} {
				s.replace(pod)
			}
			reportsReady("False")(s)
			s.poll()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory()
			s.Only, s.besides, s.inTwin = []string{SpuriousRollout}, c.status, c.inTwin
			s.install()
			c.then(s)
			r := s.judge()
			if c.notTested == "" && len(r.Doubts) > 0 || c.notTested != "" && !mentions(r.Doubts, c.notTested+"), and keeps asking its pods: a connection to port 7000") {
				t.Errorf("got the doubts %q", r.Doubts)
			}
		})
	}
}

func TestAMissedRolloutSaysThatTheOperatorWasStillAsking(t *testing.T) {
	for polls, end := range map[bool]func(*story){true: (*story).poll, false: (*story).Rest} {
		s := newStory()
		s.install()
		s.edit("image", "db:2")
		end(s)
		r := s.judge()
		wantFinding(t, r, "an edit never reached the pods")
		if notes := r.Findings[0].Notes; mentions(notes, "still asking its pods: a connection to port 7000") != polls {
			t.Errorf("polls is %t; got the notes %q", polls, notes)
		}
	}
}
