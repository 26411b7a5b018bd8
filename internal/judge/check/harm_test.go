package check

import (
	"crypto/rand"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/historytest"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
)

// harmCases are excuseCases for claims, Secrets, Services, and the pace and order of a rollout.
var harmCases = map[string]map[string]excuseCase{
	SpuriousRollout: {
		"claim-grew": func(s *story, miss bool) {
			s.installWithData(true)
			s.edit("size", "2Gi")
			s.replace(either(miss, "db-0", "web-0"))
		},
		"rotated": func(s *story, miss bool) {
			s.installWithPassword()
			s.Step("advance")
			s.Wait(either(miss, 24*time.Hour, 10*time.Hour))
			s.putPassword(rand.Text())
			s.rollDatabase()
			s.Rest()
		},
	},
	MissedRollout: {
		"claim-cannot-grow": func(s *story, miss bool) {
			s.installWithData(miss)
			s.edit("size", "2Gi")
			s.Rest()
		},
		"resize-may-wait": func(s *story, miss bool) {
			s.installWithData(true)
			s.edit("size", "2Gi")
			if !miss {
				s.fail("db-1")
			}
			s.Rest()
		},
	},
	Unavailable: {
		"strategy": func(s *story, miss bool) {
			s.spec()["maxUnavailable"] = either(miss, "100%", "50%")
			s.install()
			s.edit("image", "db:2")
			s.blackOut()
		},
		"workload-renamed": func(s *story, miss bool) {
			s.install()
			s.edit(either(miss, "rackName", "flavour"), "east")
			s.Put(s.Operator(), &appsv1.StatefulSet{ObjectMeta: s.owned("east")})
			for _, name := range []string{"db-0", "db-1", "db-2"} {
				s.drop(name)
			}
			for _, name := range []string{"east-0", "east-1", "east-2"} {
				s.add(name)
			}
			s.Rest()
		},
		"one-group": func(s *story, miss bool) {
			s.paired = true
			s.declare(declare.Declaration{GroupLabel: "group"})
			s.spec()["replicas"] = either(miss, int64(1), 2)
			s.install()
			s.edit("image", "db:2")
			pods := either(miss, []string{"db-0", "web-0"}, []string{"db-0", "web-0", "db-1", "web-1"})
			for _, name := range pods {
				s.drop(name)
			}
			for _, name := range pods {
				s.add(name)
			}
			s.Rest()
		},
		"partly-broken": func(s *story, miss bool) {
			s.install()
			s.kill("db-0")
			s.add("db-0")
			if miss {
				s.Rest()
			}
			s.blackOut()
		},
		"may-be-gang": func(s *story, miss bool) {
			s.spec()["replicas"] = either(miss, int64(1), 3)
			s.besides = func(s *story) {
				if !miss {
					s.add("db-1")
					s.add("db-2")
				}
			}
			s.install()
			s.edit("image", "db:2")
			s.blackOut()
		},
	},
	DataLoss: {
		"claims-owner-deleted": func(s *story, miss bool) {
			s.installWithData(true)
			s.Step("delete")
			s.Delete(history.User, either[kube.Object](miss, s.app, s.workload("db")))
			s.wipe("db-0")
		},
		"claim-scaled-away": func(s *story, miss bool) {
			s.installWithData(true)
			s.edit("replicas", int64(2))
			s.wipe("db-2")
			if miss {
				s.wipe("db-1")
				s.add("db-1")
			}
			s.Rest()
		},
		"renamed": func(s *story, miss bool) {
			s.installWithData(true)
			s.edit(either(miss, "diskName", "flavour"), "fast")
			s.rollDatabase()
			s.Rest()
		},
		"storage-removed": func(s *story, miss bool) {
			s.installWithData(true)
			s.edit(either(miss, "ephemeral", "tuning"), true)
			s.replace("db-0", func(pod *corev1.Pod) { pod.Spec.Volumes = nil })
			s.Rest()
		},
		"storage-broken": func(s *story, miss bool) {
			s.installWithData(true)
			s.kill("db-0")
			if !miss {
				s.Record(history.Broken{Key: kube.Key{GroupKind: schema.GroupKind{Kind: "Node"}, Name: "node-a"}})
			}
			s.Delete(s.Operator(), claimNamed("data-db-0"))
			s.add("db-0")
			s.Rest()
		},
		"storage-changed": func(s *story, miss bool) {
			s.installWithData(true)
			s.edit("size", either(miss, "500Mi", "2Gi"))
			s.wipe("db-0")
			s.add("db-0")
			s.Rest()
		},
		"service-removed": func(s *story, miss bool) {
			s.installWithService()
			s.Step("delete")
			s.Delete(either(miss, history.User, s.Operator()), s.service("", ""))
			s.Put(s.Operator(), s.service("replica", "10.0.0.2"))
			s.Rest()
		},
		"address-chosen": func(s *story, miss bool) {
			s.installWithService()
			s.edit("address", "10.0.0.2")
			s.Delete(s.Operator(), s.service("", ""))
			s.Put(s.Operator(), s.service("replica", either(miss, "10.0.0.2", "10.0.0.3")))
			s.Rest()
		},
		"secret-removed": func(s *story, miss bool) {
			s.installWithPassword()
			s.Step("delete")
			s.Delete(either(miss, history.User, s.Operator()), &corev1.Secret{ObjectMeta: s.owned("password")})
			s.putPassword(rand.Text())
			s.Rest()
		},
		"rotation-requested": func(s *story, miss bool) {
			s.installWithPassword()
			s.edit(either(miss, "rotatedAt", "tuning"), "noon")
			s.putPassword(rand.Text())
			s.Rest()
		},
		"may-be-rotation": func(s *story, miss bool) {
			s.installWithPassword()
			s.edit(either(miss, "epoch", "image"), "db:2")
			s.putPassword(rand.Text())
			s.rollDatabase()
			s.Rest()
		},
	},
	ServiceOutage: {
		"cut-by-you": func(s *story, miss bool) {
			s.installWithService()
			s.Step("patch")
			s.Put(either(miss, history.User, s.Operator()), s.service("none", "10.0.0.1"))
			s.Rest()
		},
		"switchover": func(s *story, miss bool) {
			s.installWithService()
			s.edit("image", "db:2")
			s.Put(s.Operator(), s.service("reader", "10.0.0.1"))
			relabel := func(pod *corev1.Pod) { pod.Labels["role"] = "reader" }
			if pod := historytest.Get(s.Builder, podNamed("db-2")); miss {
				s.replace("db-2", relabel)
			} else {
				relabel(pod)
				s.Put(s.Operator(), pod)
			}
			s.Rest()
		},
		"endpoints-scaled-away": func(s *story, miss bool) {
			s.installWithService()
			s.edit("replicas", either(miss, int64(1), 2))
			s.drop("db-2")
			s.drop("db-1")
			s.Rest()
		},
		"fresh-install-unserved": func(s *story, miss bool) {
			s.installWithService()
			s.edit(either(miss, "maintenance", "podLabels"), "on")
			s.besides(s)
			s.rollDatabase()
			s.Rest()
		},
	},
	OutOfOrder: {
		"later-cause": func(s *story, miss bool) {
			s.shape = hasRoles
			s.declare(declare.Declaration{RestartLast: "role=primary"})
			s.install()
			s.edit("image", "db:2")
			s.replace("db-2")
			s.replace("db-0")
			if !miss {
				s.edit("image", "db:3")
			}
			s.replace("db-1")
			s.Rest()
		},
	},
}

func TestAWorkloadsStrategyCoversOnlyThePodsThatItOwns(t *testing.T) {
	for _, adopts := range []bool{true, false} {
		s := newStory()
		s.Only, s.Sampling = []string{Unavailable}, true
		s.install()
		s.edit("image", "db:2")
		s.Delete(s.Operator(), s.workload("db"))
		s.Put(s.Operator(), &appsv1.StatefulSet{ObjectMeta: s.owned("db"), Spec: appsv1.StatefulSetSpec{PodManagementPolicy: appsv1.ParallelPodManagement}})
		names := []string{"db-0", "db-1", "db-2"}
		for _, name := range names {
			pod := historytest.Get(s.Builder, podNamed(name))
			if adopts {
				pod.OwnerReferences = historytest.Meta(name, s.workload("db")).OwnerReferences
				s.Put(historytest.Kubernetes, pod)
			}
			s.Delete(historytest.Kubernetes, pod)
		}
		for _, name := range names {
			s.add(name)
		}
		s.Rest()
		if r := s.judge(); len(r.Findings) == 0 != adopts {
			t.Errorf("adopts is %t: got %q, excused by %q", adopts, summaries(r.Findings), r.Excused)
		}
	}
}

func TestHarmIsFoundByAnyRoute(t *testing.T) {
	renewTo := func(old, value string) func(*story) {
		return func(s *story) {
			s.besides = func(s *story) { s.putPassword(strings.ReplaceAll(old, "*", rand.Text())) }
			s.install()
			s.Release("v2")
			was := historytest.Get(s.Builder, &corev1.Secret{ObjectMeta: s.owned("password")})
			s.putPassword(strings.NewReplacer("*", rand.Text(), "=", string(was.Data["password"])).Replace(value))
		}
	}
	// scaledUpTo has a fourth pod come and go, under an autoscaler with an upper bound.
	scaledUpTo := func(most int32) func(*story) {
		return func(s *story) {
			s.install()
			target := autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "StatefulSet", Name: "db"}
			s.Put(s.Operator(), &autoscalingv2.HorizontalPodAutoscaler{
				ObjectMeta: s.owned("db"), Spec: autoscalingv2.HorizontalPodAutoscalerSpec{ScaleTargetRef: target, MaxReplicas: most},
			})
			s.Rest()
			s.Step("scale StatefulSet/db")
			set := s.workload("db")
			set.Spec.Replicas = new(int32(4))
			s.PutScale(history.User, set)
			s.add("db-3")
			s.Rest()
			s.Step("restart the operator")
			s.drop("db-3")
		}
	}
	twoDown := func(budget *intstr.IntOrString) func(*story) {
		return func(s *story) {
			s.shape = hasRoles
			s.install()
			if budget != nil {
				selector := &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "role", Operator: metav1.LabelSelectorOpExists}}}
				s.Put(s.Operator(), &policyv1.PodDisruptionBudget{ObjectMeta: s.owned("db"), Spec: policyv1.PodDisruptionBudgetSpec{Selector: selector, MaxUnavailable: budget}})
				s.Rest()
			}
			s.edit("image", "db:2")
			s.drop("db-2")
			s.replace("db-1")
			s.add("db-2")
		}
	}
	for name, c := range map[string]struct {
		check, want string
		tell        func(*story)
	}{
		"a release renames the claims": {DataLoss, "moved off their claims", func(s *story) {
			s.installWithData(true)
			s.Release("v2")
			s.replace("db-0", func(pod *corev1.Pod) { pod.Spec.Volumes[0].PersistentVolumeClaim.ClaimName = "storage-db-0" })
		}},
		"a pod keeps its claim": {DataLoss, "", func(s *story) {
			s.installWithData(true)
			s.edit("image", "db:2")
			s.rollDatabase()
		}},
		"a password is drawn again": {DataLoss, "generated value was replaced", renewTo("*", "*")},
		"a hash gets another salt":  {DataLoss, "", renewTo("$2a$10$*", "$2a$10$*")},
		"a URL keeps its password":  {DataLoss, "", renewTo("db://*@here", "=/more")},
		"a derived value changes":   {DataLoss, "", renewTo("first-format", "2nd.spelling")},
		"a certificate is renewed":  {DataLoss, "", renewTo("-----BEGIN CERTIFICATE-----\n*", "-----BEGIN CERTIFICATE-----\n*")},
		"a rotation misses the pods": {MissedRollout, "still have the old one", func(s *story) {
			s.installWithPassword()
			s.edit("rotatedAt", "noon")
			s.putPassword(rand.Text())
		}},
		"a deleted password is made anew": {MissedRollout, "still have the old one", func(s *story) {
			s.installWithPassword()
			s.Step("delete Secret/password")
			s.Delete(history.User, &corev1.Secret{ObjectMeta: s.owned("password")})
			s.putPassword(rand.Text())
		}},
		"a workload's restart is undone": {MissedRollout, "the operator undid that", func(s *story) {
			s.install()
			s.askToRestart("db")
			s.replace("db-2")
			s.putWorkloads()
		}},
		"its annotation goes once all have restarted": {MissedRollout, "", func(s *story) {
			s.install()
			s.askToRestart("db")
			s.rollDatabase()
			s.putWorkloads()
		}},
		"a partition would have kept it from them": {MissedRollout, "", func(s *story) {
			s.spec()["partition"] = int64(3)
			s.install()
			s.askToRestart("db")
			s.putWorkloads()
		}},
		"the claims are resized": {MissedRollout, "", func(s *story) {
			s.installWithData(true)
			s.edit("size", "2Gi")
			for _, name := range []string{"data-db-0", "data-db-1", "data-db-2"} {
				s.putClaim(name)
			}
		}},
		"two of three pods go":      {Unavailable, "", twoDown(nil)},
		"its own budget allows one": {Unavailable, "own disruption budget requires 2", twoDown(new(intstr.FromInt32(1)))},
		"its own budget allows two": {Unavailable, "", twoDown(new(intstr.FromString("50%")))},
		"a scale leaves one to replace": {Unavailable, "", func(s *story) {
			s.install()
			s.edit("replicas", int64(1))
			s.edit("image", "db:2")
			s.drop("db-2")
			s.drop("db-1")
			s.replace("db-0")
		}},
		"a gate closes unasked": {SpuriousRollout, "though nothing asked for it", func(s *story) {
			s.shape = gated
			s.install()
			s.Release("v2")
			s.setGate("db-0", corev1.ConditionFalse)
			s.setGate("db-0", corev1.ConditionTrue)
		}},
		"a gate drains a pod that is then replaced": {SpuriousRollout, "", func(s *story) {
			s.shape = gated
			s.install()
			s.edit("image", "db:2")
			s.setGate("db-0", corev1.ConditionFalse)
			s.replace("db-0")
		}},
		"all gates close at once": {Unavailable, "none of a workload's 3 replicas", func(s *story) {
			s.shape = gated
			s.install()
			s.edit("image", "db:2")
			for _, name := range []string{"db-0", "db-1", "db-2"} {
				s.setGate(name, corev1.ConditionFalse)
			}
		}},
		"a sidecar is restarted in place": {SpuriousRollout, "though nothing asked for it", func(s *story) {
			s.shape = func(_ tree.Map, pod *corev1.Pod) {
				pod.Spec.InitContainers = []corev1.Container{{Name: "proxy", Image: "proxy:1", RestartPolicy: new(corev1.ContainerRestartPolicyAlways)}}
			}
			s.install()
			s.Release("v2")
			pod := historytest.Get(s.Builder, podNamed("db-0"))
			pod.Spec.InitContainers[0].Image = "proxy:2"
			s.Put(s.Operator(), pod)
		}},
		"an autoscaler's count is reset":     {SpuriousRollout, "though nothing asked for it", scaledUpTo(5)},
		"a count beyond its bounds is reset": {SpuriousRollout, "", scaledUpTo(3)},
		"a Secret gains an annotation": {SpuriousRollout, "though nothing asked for it", func(s *story) {
			s.installWithPassword()
			s.writePassword(func(secret *corev1.Secret) { secret.Annotations = map[string]string{"backup": "seen"} })
			s.replace("db-0")
		}},
		"its contents are overwritten": {SpuriousRollout, "", func(s *story) {
			s.installWithPassword()
			s.writePassword(func(secret *corev1.Secret) { secret.Data["password"] = []byte("mine") })
			s.replace("db-0")
		}},
		"the primary goes last, before a proxy": {OutOfOrder, "", func(s *story) {
			s.shape = hasRoles
			s.declare(declare.Declaration{RestartLast: "role=primary"})
			s.install()
			s.edit("image", "db:2")
			s.rollDatabase()
			s.replace("web-0")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory()
			s.Only, s.Sampling = []string{c.check}, true
			c.tell(s)
			s.Rest()
			if r := s.judge(); c.want != "" {
				wantFinding(t, r, c.want)
			} else if len(r.Findings) > 0 {
				t.Errorf("want no finding, got %q", summaries(r.Findings))
			}
		})
	}
}
