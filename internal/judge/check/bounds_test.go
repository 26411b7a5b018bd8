package check

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/historytest"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
)

func spuriousStory() *story {
	s := newStory()
	s.Only, s.Sampling = []string{SpuriousRollout}, true
	return s
}

func TestAnEditPaysForEachPodOnce(t *testing.T) {
	s := spuriousStory()
	s.shape = copiesField("tuning")
	s.install()
	s.spec()["tuning"] = "fast"
	s.edit("image", "db:2")
	s.replace("db-0", func(pod *corev1.Pod) { pod.Spec.Containers[0].Image = "db:1" })
	s.replace("db-0")
	wantFinding(t, s.judge(), "a second time for one edit")
}

func TestTwoEditsPayForAPodTwice(t *testing.T) {
	s := spuriousStory()
	s.install()
	s.edit("image", "db:2")
	s.edit("image", "db:3")
	s.replace("db-0", func(pod *corev1.Pod) { pod.Spec.Containers[0].Image = "db:2" })
	s.replace("db-0")
	if r := s.judge(); len(r.Findings) > 0 {
		t.Error(summaries(r.Findings))
	}
}

func TestAnEditIsSpentOnceItsObjectRestsWhole(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(*story)
		fires     bool
	}{
		"whole":          {func(*story) {}, true},
		"a pod is down":  {func(s *story) { s.fail("db-1") }, false},
		"under its hold": {func(s *story) { s.edit("manual", true) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := spuriousStory()
			s.declare(declare.Declaration{Hold: ".spec.manual"})
			s.install()
			s.edit("image", "db:2")
			c.meanwhile(s)
			s.Rest()
			s.Release("v2")
			s.replace("db-0")
			if r := s.judge(); len(r.Findings) > 0 != c.fires {
				t.Errorf("got %q, excused by %q", summaries(r.Findings), r.Excused)
			}
		})
	}
}

func TestAGroupThatTheOperatorBrokeDoesNotExcuseItself(t *testing.T) {
	s := spuriousStory()
	s.install()
	s.add("db-3", func(pod *corev1.Pod) {
		pod.Spec.Containers[0].Image = "registry.invalid/own"
		historytest.Waiting(pod, "ErrImagePull")
	})
	s.replace("db-0")
	wantFinding(t, s.judge(), "nothing asked for it")
}

func TestWaivers(t *testing.T) {
	const image, variable = ".spec.containers[app].image", ".spec.containers[app].env"
	for name, c := range map[string]struct {
		waivers []Waiver
		waived  bool
	}{
		"two cover the diff together": {[]Waiver{{Path: image}, {Path: variable}}, true},
		"one covers half":             {[]Waiver{{Path: image}}, false},
		"one is for another release":  {[]Waiver{{Path: image}, {Path: variable, To: "v3"}}, false},
		"by kind":                     {[]Waiver{{Kind: "App"}}, true},
		"another kind":                {[]Waiver{{Kind: "StatefulSet"}}, false},
		"by name":                     {[]Waiver{{Object: "demo"}}, true},
		"by namespace and name":       {[]Waiver{{Object: "default/demo"}}, true},
		"another object":              {[]Waiver{{Object: "shop/demo"}}, false},
		"by the step's words":         {[]Waiver{{Step: "release"}}, true},
		"by the step's number":        {[]Waiver{{Step: "3"}}, true},
		"part of a word":              {[]Waiver{{Step: "rel"}}, false},
		"another step":                {[]Waiver{{Step: "2"}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := spuriousStory()
			for _, w := range c.waivers {
				w.Check, w.Reason = SpuriousRollout, "announced"
				s.Waivers = append(s.Waivers, w)
			}
			s.install()
			s.Release("v2")
			s.replace("db-0", func(pod *corev1.Pod) {
				copiesField("tuning")(tree.Map{}, pod)
				pod.Spec.Containers[0].Image = "mirror/db:1"
			})
			s.Rest()
			r := s.judge()
			unused := either(c.waived, s.Waivers, nil)
			if len(r.Waived) > 0 != c.waived || len(r.Findings) > 0 == c.waived || !slices.Equal(r.UnusedWaivers, unused) {
				t.Errorf("got %q, waived %q, unused %v", summaries(r.Findings), summaries(r.Waived), r.UnusedWaivers)
			}
		})
	}
}

func TestADiffLeavesOutWhatALaterReleaseWritesToTheNewPod(t *testing.T) {
	s := newStory()
	s.Only, s.Sampling = []string{SpuriousRollout}, true
	s.install()
	s.Release("v2")
	s.replace("db-0", func(pod *corev1.Pod) { pod.Spec.Containers[0].Args = []string{"--new"} })
	s.Rest()
	s.Release("v1")
	pod := historytest.Get(s.Builder, podNamed("db-0"))
	pod.Labels = map[string]string{"seen-by": "v1"}
	s.Put(s.Operator(), pod)
	s.Rest()
	r := s.judge()
	wantFinding(t, r, "they really changed")
	if diff := r.Findings[0].Diff; len(diff) != 1 || !strings.Contains(diff[0].Path, "args") {
		t.Errorf("got %v", diff)
	}
}

func TestAClaimThatSelectsNoVolumeKeepsItsGroupFromStarting(t *testing.T) {
	for field, findings := range map[string]int{"selector": 0, "tuning": 1} {
		s := newStory()
		s.Only, s.Sampling = []string{SpuriousRollout}, true
		s.spec()["claim"] = tree.Map{field: tree.Map{}, "resources": tree.Map{"requests": tree.Map{"storage": "1Gi"}}}
		s.shape = func(spec tree.Map, pod *corev1.Pod) {
			keepsData(spec, pod)
			if len(pod.Spec.Volumes) > 0 {
				pod.Spec.NodeName, pod.Spec.SchedulerName, pod.Status = "", corev1.DefaultSchedulerName, corev1.PodStatus{Phase: corev1.PodPending}
			}
		}
		s.install()
		s.edit("other", "fast")
		s.replace("db-0")
		if r := s.judge(); len(r.Findings) != findings {
			t.Errorf("with the user's %s, want %d findings, got %q", field, findings, summaries(r.Findings))
		}
	}
}

func TestOnlyAStuckTwinNeedNotRefuseTheUsersValueToo(t *testing.T) {
	for stuck, findings := range map[bool]int{true: 0, false: 1} {
		s := newStory()
		s.Only, s.Sampling = []string{Unsettled}, true
		s.spec()["label"] = "not valid"
		if stuck {
			s.inTwin = func(s *story) {
				s.fail("db-0")
				s.Rest()
			}
		}
		s.install()
		s.refuse(http.StatusUnprocessableEntity, invalidLabel("not valid"))
		s.Rest()
		if r := s.judge(); len(r.Findings) != findings {
			t.Errorf("stuck: %t; want %d findings, got %q", stuck, findings, summaries(r.Findings))
		}
	}
}

func TestThePodsOfADeletedNamesakeAreInNoGroup(t *testing.T) {
	for deleted, findings := range map[bool]int{true: 0, false: 1} {
		s := newStory()
		s.Only, s.Sampling, s.paired = []string{MixedRevision}, true, true
		s.declare(declare.Declaration{GroupLabel: "group", Atomic: true})
		s.install()
		if deleted {
			s.Step("delete App/demo")
			s.Delete(history.User, s.app)
			s.Delete(historytest.Kubernetes, s.workload("db"))
		}
		s.edit("image", "db:2")
		if deleted {
			s.Put(s.Operator(), &appsv1.StatefulSet{ObjectMeta: s.owned("db")})
		}
		s.replace("db-0")
		if r := s.judge(); len(r.Findings) != findings {
			t.Errorf("deleted: %t; want %d findings, got %q", deleted, findings, summaries(r.Findings))
		}
	}
}

func TestARestartBesideAnEditSuggestsAGroupLabel(t *testing.T) {
	for name, c := range map[string]struct {
		field, groupLabel string
		suggests          bool
	}{
		"another workload is edited": {field: "image", suggests: true},
		"no workload is":             {field: "comment"},
		"a label is declared":        {field: "image", groupLabel: "group"},
	} {
		t.Run(name, func(t *testing.T) {
			s := spuriousStory()
			s.declare(declare.Declaration{GroupLabel: c.groupLabel})
			s.install()
			s.edit(c.field, "db:2")
			s.replace("web-0")
			r := s.judge()
			wantFinding(t, r, "nothing asked for it")
			if mentions(r.Findings[0].Notes, "declare a groupLabel") != c.suggests {
				t.Errorf("got the notes %q", r.Findings[0].Notes)
			}
		})
	}
}
