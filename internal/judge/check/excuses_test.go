package check

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/historytest"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
)

// excuseCase tells one story twice: so that the excuse applies, and with miss set, so that
// it just fails to.
type excuseCase func(s *story, miss bool)

const clusterIsFull = "0/2 nodes are available: 2 Insufficient cpu."

var excuseCases = map[string]map[string]excuseCase{
	Forbidden: {
		"tolerated": func(s *story, miss bool) {
			s.install()
			s.Step("advance 1h")
			denial := history.Denial{Actor: s.Operator(), Verb: "list", Resource: "nodes", Message: "nodes is forbidden"}
			for range 2 * persistent {
				s.Record(denial)
				s.Record(history.Complaint{Actor: s.Operator(), Text: either(miss, "zones are not known: ", "Reconciler error: ") + denial.Message})
				s.Wait(10 * time.Minute)
			}
			s.Rest()
		},
	},
	SpuriousRollout: {
		"owner-deleted": func(s *story, miss bool) {
			s.install()
			s.Delete(either(miss, history.User, s.Operator()), s.workload("db"))
			s.Delete(historytest.Kubernetes, podNamed("db-0"))
		},
		"suspended": func(s *story, miss bool) {
			s.declare(declare.Declaration{Suspended: ".spec.suspend"})
			s.install()
			s.edit("suspend", true)
			if miss {
				s.edit("suspend", false)
				s.Rest()
			}
			s.drop("db-0")
		},
		"scaled-down": func(s *story, miss bool) {
			s.install()
			s.edit("replicas", int64(2))
			s.drop(either(miss, "db-2", "db-0"))
		},
		"repair": func(s *story, miss bool) {
			s.install()
			s.kill("db-0")
			s.replace(either(miss, "db-1", "web-0"))
			s.add("db-0")
		},
		"edited": func(s *story, miss bool) {
			s.install()
			s.edit("image", "db:2")
			s.replace(either(miss, "db-0", "web-0"))
		},
		"restart-requested": func(s *story, miss bool) {
			s.install()
			s.edit("restartedAt", "noon")
			s.Record(history.RestartRequest{Key: kube.KeyOf(s.app)})
			s.replace("db-0")
			if miss {
				s.replace("db-0")
			}
		},
		"surge": func(s *story, miss bool) {
			s.install()
			s.add("db-3")
			s.drop(either(miss, "db-3", "db-1"))
		},
		"group-cannot-start": func(s *story, miss bool) {
			s.spec()["secret"] = "mine"
			s.shape = dbLacksSecret(either(miss, "mine", "the-operators-own"))
			s.install()
			s.edit("tuning", "fast")
			s.replace("db-0")
		},
		"late-config": func(s *story, miss bool) {
			s.shape = mountsConfig
			s.putConfig("info")
			s.install()
			s.putConfig("debug")
			s.Rest()
			if miss {
				s.Release("v2")
			}
			s.replace("db-0")
		},
		"gang-restart": func(s *story, miss bool) {
			s.install()
			s.kill("web-0")
			s.add("web-0")
			for i := range either(miss, 3, 2) {
				s.replace(fmt.Sprint("db-", i))
			}
			s.Rest()
		},
		ownHabit: func(s *story, miss bool) {
			scaleAndRestart := func(s *story, release string, restarts bool) history.History {
				s.install()
				s.Release(release)
				s.Rest()
				s.edit("replicas", int64(4))
				s.add("db-3")
				if restarts {
					s.replace("db-0")
				}
				s.Rest()
				return s.History()
			}
			scaleAndRestart(s, "v2", true)
			s.Upgrade = true
			s.Control = func(int) (history.History, error) { return scaleAndRestart(newStory(), "v1", !miss), nil }
		},
	},

	MissedRollout: {
		"unanswered": func(s *story, miss bool) {
			s.install()
			s.edit("image", "db:2")
			s.call("db-0", either(miss, history.Unanswered, history.Answered))
			s.Rest()
		},
		"awaits-reply": func(s *story, miss bool) {
			s.besides = reportsReady(either(miss, "False", "True"))
			s.install()
			s.edit("image", "db:2")
			s.Put(s.Operator(), withReady(s.app, "False"))
			s.poll()
		},
		"follows-count": func(s *story, miss bool) {
			field := either(miss, "replicas", "port")
			s.shape = copiesField(field)
			s.install()
			s.edit(field, int64(4))
			if !miss {
				s.add("db-3")
			}
			s.Rest()
		},
		"placed-already": func(s *story, miss bool) {
			s.shape = func(spec tree.Map, pod *corev1.Pod) {
				pod.Spec.NodeSelector = map[string]string{corev1.LabelHostname: either(spec["where"] != nil, "node-a", "node-b")}
			}
			s.install()
			s.edit("where", either(miss, "anywhere", "node-b"))
			s.Rest()
		},
		"workload-held": func(s *story, miss bool) {
			s.spec()["partition"] = int64(either(miss, 2, 1))
			s.install()
			s.edit("image", "db:2")
			s.replace("db-2")
			s.Rest()
		},
		"declared-hold": func(s *story, miss bool) {
			s.declare(declare.Declaration{Hold: ".spec.strategy=Manual"})
			s.spec()["strategy"] = either(miss, "Manual", "Automatic")
			s.install()
			s.edit("image", "db:2")
			s.Rest()
		},
		"config-may-reload": func(s *story, miss bool) {
			s.declare(declare.Declaration{RestartsOnConfig: miss})
			s.shape = mountsConfig
			s.putConfig("info")
			s.install()
			s.putConfig("debug")
			s.Rest()
		},
		"fresh-install-stuck": func(s *story, miss bool) {
			s.install()
			s.edit("image", either(miss, "registry.invalid/db", "db:2"))
			s.Rest()
		},
		"rollout-blocked": func(s *story, miss bool) {
			s.install()
			s.edit("image", "db:2")
			s.replace("db-0", either(miss, unschedulableFor(clusterIsFull), historytest.Unready))
			s.Rest()
		},
	},

	Unavailable: {
		"no-longer-wanted": func(s *story, miss bool) {
			s.declare(declare.Declaration{MaxUnavailable: "0"})
			s.install()
			s.fail("db-0")
			s.Rest()
			s.edit("replicas", int64(2))
			s.drop(either(miss, "db-2", "db-1"))
		},
		"group-down": func(s *story, miss bool) {
			s.paired = true
			s.declare(declare.Declaration{GroupLabel: "group", MaxUnavailable: "1"})
			s.install()
			s.fail("db-0")
			s.fail("db-1")
			s.Rest()
			s.drop(either(miss, "web-1", "web-2"))
		},
		"not-yet-heard": func(s *story, miss bool) {
			s.declare(declare.Declaration{MaxUnavailable: "1"})
			s.install()
			s.fail("db-0")
			if miss {
				s.Hear("pods")
			}
			s.drop("db-1")
		},
		"group-size-unknown": func(s *story, miss bool) {
			s.paired = true
			s.declare(declare.Declaration{GroupLabel: "group", MaxUnavailable: "1"})
			// A pod that is invalid is missing from the twin. One that exists already is not.
			s.inTwin = func(s *story) { s.refuse(either[int32](miss, http.StatusUnprocessableEntity, http.StatusConflict)) }
			s.install()
			s.drop("db-0")
			s.drop("db-1")
		},
	},

	MixedRevision: {
		"member-fits-no-install": func(s *story, miss bool) {
			s.paired = true
			s.declare(declare.Declaration{GroupLabel: "group", Atomic: true})
			s.install()
			s.edit("image", "db:2")
			s.replace("db-0", func(pod *corev1.Pod) { pod.Spec.Containers[0].Image = either(miss, "mirror/db:2", "db:2") })
		},
		"member-never-installed": func(s *story, miss bool) {
			s.paired = true
			s.declare(declare.Declaration{GroupLabel: "group", Atomic: true})
			s.inTwin = func(s *story) {
				for i := 0; i < 3 && s.spec()["image"] == "db:2"; i++ {
					s.fail(fmt.Sprint("db-", i))
					if !miss {
						s.drop(fmt.Sprint("web-", i))
					}
				}
			}
			s.install()
			s.edit("image", "db:2")
			s.replace("db-0")
		},
	},

	Unsettled: {
		"bad-image": func(s *story, miss bool) {
			s.spec()["registry"] = either(miss, "registry.invalid", "example.com")
			s.shape = func(_ tree.Map, pod *corev1.Pod) { pod.Spec.Containers[0].Image = "registry.invalid/db:1" }
			s.install()
		},
		"impossible-placement": func(s *story, miss bool) {
			s.spec()["pool"] = "fast"
			s.shape = func(_ tree.Map, pod *corev1.Pod) {
				pod.Spec.NodeSelector = map[string]string{"example.com/disks": either(miss, "fast", "the-operators-own")}
				historytest.Unschedulable(pod, "0/2 nodes are available: 2 node(s) didn't match Pod's node affinity/selector.")
			}
			s.install()
		},
		"absent-reference": func(s *story, miss bool) {
			s.spec()["secret"] = "mine"
			s.shape = dbLacksSecret(either(miss, "mine", "the-operators-own"))
			s.install()
		},
		"held-back": func(s *story, miss bool) {
			s.declare(declare.Declaration{Hold: ".spec.manual"})
			s.spec()["manual"] = !miss
			s.install()
			s.edit("replicas", int64(4))
			s.Rest()
		},
		"no-room": func(s *story, miss bool) {
			s.install()
			// The operator's own anti-affinity is what blocks its surge in the near miss.
			s.add("db-3", unschedulableFor(either(miss, clusterIsFull, "0/2 nodes are available: 2 node(s) didn't match pod anti-affinity rules.")))
			s.Rest()
		},
		"invalid-input": func(s *story, miss bool) {
			s.spec()["team"] = "a team"
			s.inTwin = func(s *story) {
				s.refuse(http.StatusUnprocessableEntity, invalidLabel(either(miss, "a team", "the operator's own")))
			}
			s.install()
			s.kill("db-0")
			s.Rest()
		},
		"waits-for-stuck-pod": func(s *story, miss bool) {
			s.spec()["secret"] = "mine"
			if !miss {
				s.shape = dbLacksSecret("mine")
			}
			s.install()
			s.fail("web-0")
			s.Rest()
		},
		"fresh-install-restless": func(s *story, miss bool) {
			s.inTwin = func(s *story) { s.Record(history.Settled{Quiet: miss, Clean: true}) }
			s.install()
			s.kill("db-0")
			s.Rest()
		},
		"on-your-schedule": func(s *story, miss bool) {
			s.spec()["schedule"] = "*/5 * * * *"
			s.install()
			s.Step("advance 1s")
			s.Wait(either(miss, 6*time.Hour, time.Minute))
			s.Record(history.Settled{Clean: true})
		},
		"invalid-value": func(s *story, miss bool) {
			s.spec()["team"] = "a team"
			// Every name holds the object's, so that is no sign of the user's hand.
			s.inTwin = func(s *story) {
				s.refuse(http.StatusUnprocessableEntity, invalidLabel(either(miss, "demo-a team", "demo-the operator's")))
			}
			s.install()
			s.inTwin(s)
			s.Rest()
		},
		"incomplete-value": func(s *story, miss bool) {
			s.spec()["volumes"] = tree.List{tree.Map{"emptyDir": tree.Map{}}}
			field := either(miss, "spec.volumes[0].name", "spec.containers[0].ports[0].containerPort")
			s.inTwin = func(s *story) {
				s.refuse(http.StatusUnprocessableEntity, metav1.StatusCause{Type: metav1.CauseTypeFieldValueRequired, Field: field, Message: "Required value"})
			}
			s.install()
			s.inTwin(s)
			s.Rest()
		},
		"routine-refusal": func(s *story, miss bool) {
			s.install()
			s.refuse(either[int32](miss, http.StatusConflict, http.StatusForbidden))
			s.Rest()
		},
	},

	RevisionLeak: {
		"rollout-unfinished": func(s *story, miss bool) {
			s.install()
			deployment := s.Put(s.Operator(), &appsv1.Deployment{
				ObjectMeta: historytest.Meta("proxy", historytest.Get(s.Builder, s.app)), Spec: appsv1.DeploymentSpec{Paused: !miss},
			})
			for i := range 12 {
				s.Put(historytest.Kubernetes, &appsv1.ReplicaSet{ObjectMeta: historytest.Meta(fmt.Sprint("proxy-", i), deployment)})
			}
			s.Rest()
		},
	},

	Bystander: {
		"shared-input": func(s *story, miss bool) {
			neighbour := s.withNeighbour(nil)
			if miss {
				neighbour.edit("tuning", "fast")
			} else {
				s.putConfig("debug")
			}
			s.putService()
		},
		"related-object": func(s *story, miss bool) {
			s.withNeighbour(tree.Map{"follows": either(miss, "demo", "another")}).edit("tuning", "fast")
			s.putService()
		},
		"shared-object": func(s *story, miss bool) {
			neighbour := s.withNeighbour(nil)
			neighbour.edit("tuning", "fast")
			owners := []kube.Object{historytest.Get(s.Builder, s.app), historytest.Get(s.Builder, neighbour.app)}
			if miss {
				s.Put(s.Operator(), &appsv1.StatefulSet{ObjectMeta: historytest.Meta("db", owners...)})
			} else {
				s.Put(s.Operator(), &corev1.Service{ObjectMeta: historytest.Meta("peers", owners...)})
			}
		},
		"may-select": func(s *story, miss bool) {
			s.selectFromNeighbour(either(miss, "ruleSelector", "nodeSelector"), true)
			s.putOwnConfig()
		},
		"on-a-timer": func(s *story, miss bool) {
			neighbour := s.withNeighbour(nil)
			if miss {
				neighbour.edit("tuning", "fast")
			} else {
				s.Step("advance 1h")
			}
			s.putService()
		},
	},
}

// withNeighbour installs the App and a second one with some more fields, and returns a story
// of the second in the same history.
func (s *story) withNeighbour(fields tree.Map) *story {
	s.install()
	neighbour := &story{Builder: s.Builder, app: newApp("neighbour", tree.Clone(s.spec()))}
	for name, value := range fields {
		neighbour.spec()[name] = value
	}
	neighbour.install()
	return neighbour
}

func (s *story) putService() {
	s.Put(s.Operator(), &corev1.Service{ObjectMeta: historytest.Meta("peers", historytest.Get(s.Builder, s.app))})
}

func TestEachExcuseAppliesAndHasANearMiss(t *testing.T) {
	for _, excuse := range Excuses() {
		t.Run(excuse.Name, func(t *testing.T) {
			tell := func(miss bool) Report {
				for _, check := range Names() {
					for _, write := range []excuseCase{excuseCases[check][excuse.Name], harmCases[check][excuse.Name]} {
						if write != nil {
							s := newStory()
							s.Only, s.Sampling = []string{check}, true
							write(s, miss)
							return s.judge()
						}
					}
				}
				t.Fatal("it has no case in excuseCases")
				return Report{}
			}
			excused := tell(false)
			if len(excused.Findings) > 0 || !slices.Contains(excused.Excused, excuse.Name) {
				t.Errorf("want it to apply; got %q, excused by %q", summaries(excused.Findings), excused.Excused)
			}
			if listed := mentions(excused.NotChecked, "("+excuse.Name+")"); listed != excuse.CannotTell {
				t.Errorf("only a cannot-tell is listed as not checked, and each is; got %q", excused.NotChecked)
			}
			if missed := tell(true); len(missed.Findings) == 0 {
				t.Errorf("the near miss does not fire; it is excused by %q", missed.Excused)
			}
		})
	}
}

func TestTheManualListsEachExcuse(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/checks.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, excuse := range Excuses() {
		row := fmt.Sprintf("| `%s` | %s |", excuse.Name, either(excuse.CannotTell, "cause", "cannot tell"))
		if !strings.Contains(string(manual), row) {
			t.Errorf("docs/checks.md lacks the row %s", row)
		}
	}
}
