package cluster

import (
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

const rollsAll = "-web-2 +web-2 !web-2 -web-1 +web-1 !web-1 -web-0 +web-0 !web-0"

func (w *world) startStatefulSet(spec string) {
	w.create("%s", workload("StatefulSet", "serviceName: web, replicas: 3, "+spec))
	w.settle()
}

func (w *world) editStatefulSet(change func(*appsv1.StatefulSetSpec)) {
	edit(w, typed.StatefulSets, "web", func(s *appsv1.StatefulSet) { change(&s.Spec) })
	w.settle()
}

func (w *world) rollStatefulSet(image string) {
	w.editStatefulSet(func(s *appsv1.StatefulSetSpec) { s.Template.Spec.Containers[0].Image = image })
}

func TestStatefulSetOrder(t *testing.T) {
	const ordered = "+web-0 !web-0 +web-1 !web-1 +web-2 !web-2"
	for _, test := range []struct {
		minor                    int
		spec, start, roll, after string
	}{
		{34, "", ordered, rollsAll, "[v2 v2 v2]"},
		{34, "podManagementPolicy: Parallel", "+web-0 +web-1 +web-2 !web-0 !web-1 !web-2", rollsAll, "[v2 v2 v2]"},
		{34, "updateStrategy: {rollingUpdate: {partition: 2}}", ordered, "-web-2 +web-2 !web-2", "[v1 v1 v2]"},
		{34, "updateStrategy: {type: OnDelete}", ordered, "", "[v1 v1 v2]"},
		{34, "ordinals: {start: 5}, updateStrategy: {rollingUpdate: {partition: 2}}",
			"+web-5 !web-5 +web-6 !web-6 +web-7 !web-7", "-web-7 +web-7 !web-7", "[v1 v1 v2]"},
		{37, "podManagementPolicy: Parallel, updateStrategy: {rollingUpdate: {maxUnavailable: 2}}", "+web-0 +web-1 +web-2 !web-0 !web-1 !web-2",
			"-web-2 -web-1 +web-1 +web-2 !web-1 !web-2 -web-0 +web-0 !web-0", "[v2 v2 v2]"},
	} {
		t.Run(test.spec, func(t *testing.T) {
			simulate(t, at(test.minor, 0), func(w *world) {
				w.startStatefulSet(test.spec)
				w.equal("start", w.events(name), test.start)
				w.rollStatefulSet("v2")
				w.equal("roll", w.events(name), test.roll)
				w.kill(w.pods(name)[0])
				w.settle()
				w.equal("images after the lowest pod is killed", w.pods(image), test.after)
			})
		})
	}
}

func TestStatefulSetWaitsOutMinReadySeconds(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		w.create("%s", workload("StatefulSet", "replicas: 2, minReadySeconds: 10"))
		w.advance(11 * time.Second)
		w.equal("early", w.events(name), "+web-0 !web-0")
		w.advance(time.Second)
		w.equal("on time", w.events(name), "+web-1")
	})
}

func TestABrokenPodBlocksItsOwnRepair(t *testing.T) {
	simulate(t, Options{BadImages: []string{"bad"}}, func(w *world) {
		w.startStatefulSet("")
		w.rollStatefulSet("bad")
		w.rollStatefulSet("v1")
		w.equal("after the revert", w.pods(image), "[bad v1 v1]")
		w.kill("web-2")
		w.settle()
		w.equal("after deleting it", w.pods(image), "[v1 v1 v1]")
	})
}

func TestStatefulSetHistory(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		w.startStatefulSet("revisionHistoryLimit: 1")
		for _, image := range []string{"v2", "v3", "v2"} {
			w.rollStatefulSet(image)
		}
		status := get(w, typed.StatefulSets, "web").Status
		w.equal("revisions", len(names(w, typed.Revisions)), "2")
		w.equal("number of the one rolled back to", get(w, typed.Revisions, status.CurrentRevision).Revision, "4")
	})
}

func TestClaimRetention(t *testing.T) {
	const one, all = "[data-web-0]", "[data-web-0 data-web-1 data-web-2]"
	for policy, want := range map[string][2]string{
		"":                    {all, all},
		"whenScaled: Delete":  {one, one},
		"whenDeleted: Delete": {all, "[]"},
	} {
		t.Run(policy, func(t *testing.T) {
			simulate(t, Options{}, func(w *world) {
				w.startStatefulSet(`volumeClaimTemplates: [{metadata: {name: data}, spec: {` + claimSpec + `}}], persistentVolumeClaimRetentionPolicy: {` + policy + `}`)
				w.rollStatefulSet("v2")
				w.events(name)
				w.editStatefulSet(func(s *appsv1.StatefulSetSpec) { *s.Replicas = 1 })
				w.equal("scale-down", w.events(name), "-web-2 -web-1")
				w.equal("claims after it", names(w, typed.Claims), want[0])
				remove(w, typed.StatefulSets, "web", metav1.DeletePropagationBackground)
				w.settle()
				w.equal("claims after deletion", names(w, typed.Claims), want[1])
			})
		})
	}
}

func TestAVersionChangeRollsOnlyStatefulSets(t *testing.T) {
	for _, test := range []struct{ from, to, want string }{
		{"1.33.4", "1.34.0", rollsAll},
		{"1.34.0", "1.33.4", rollsAll},
		{"1.33.4", "1.34.3", ""},
		{"1.34.3", "1.33.4", rollsAll},
		{"1.29.4", "1.33.4", ""},
	} {
		t.Run(fmt.Sprint(test.from, " to ", test.to), func(t *testing.T) {
			from, _ := kinds.ParseVersion(test.from)
			to, _ := kinds.ParseVersion(test.to)
			simulate(t, at(from.Minor, from.Patch), func(w *world) {
				w.create("%s\n---\n%s", workload("Deployment", ""), workload("DaemonSet", ""))
				w.startStatefulSet("")
				w.events(name)
				w.SetVersion(to)
				w.settle()
				w.equal("events", w.events(name), test.want)
			})
		})
	}
}
