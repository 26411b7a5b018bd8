package apiserver_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/openapi3"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

var podsResource = corev1.SchemeGroupVersion.WithResource("pods")

func (c *cluster) createPods(names ...string) {
	for _, name := range names {
		must(c.pods.Create(c.ctx, newPod(name), create))
	}
}

func (c *cluster) label(pod, app string) {
	must(c.pods.Patch(c.ctx, pod, types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"labels":{"app":%q}}}`, app), patch))
}

func names(list runtime.Object) (names []string) {
	for _, o := range must(meta.ExtractList(list)) {
		names = append(names, o.(metav1.Object).GetName())
	}
	return names
}

// delivered returns the events that have arrived, and "end" if the watch has ended.
func delivered(w watch.Interface) (events []string) {
	for {
		synctest.Wait()
		select {
		case event, open := <-w.ResultChan():
			if !open {
				return append(events, "end")
			}
			if status, failed := event.Object.(*metav1.Status); failed {
				events = append(events, fmt.Sprint(event.Type, " ", status.Code))
			} else {
				events = append(events, fmt.Sprint(event.Type, " ", event.Object.(metav1.Object).GetName()))
			}
		default:
			return events
		}
	}
}

func TestPagesShowOneRevision(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		c.createPods("e", "c", "b", "a")
		first := must(c.pods.List(c.ctx, metav1.ListOptions{Limit: 2}))
		equal(t, "first page", names(first), []string{"a", "b"})
		equal(t, "remaining", first.RemainingItemCount, new(int64(2)))

		c.createPods("d")
		c.label("e", "changed")
		ok(c.pods.Delete(c.ctx, "c", remove))
		second := must(c.pods.List(c.ctx, metav1.ListOptions{Limit: 2, Continue: first.Continue}))
		equal(t, "second page", names(second), []string{"c", "e"})
		equal(t, "label", second.Items[1].Labels["app"], "web")
		equal(t, "list metadata", second.ListMeta, metav1.ListMeta{ResourceVersion: first.ResourceVersion})
	})
}

func TestSelectors(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		c.createPods("a", "b", "c")
		c.label("b", "db")
		ok(c.bind("c"))
		equal(t, "by label", names(must(c.pods.List(c.ctx, metav1.ListOptions{LabelSelector: "app in (web)"}))), []string{"a", "c"})
		equal(t, "by field", names(must(c.pods.List(c.ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=node-a"}))), []string{"c"})
		equal(t, "elsewhere", names(must(c.CoreV1().Pods("kube-system").List(c.ctx, list))), nil)
		refused(t, "unknown field", errOf(c.pods.List(c.ctx, metav1.ListOptions{FieldSelector: "spec.colour=red"})), metav1.StatusReasonBadRequest)
	})
}

func TestWatch(t *testing.T) {
	type opener func(*cluster, metav1.ListOptions) (watch.Interface, error)
	for name, open := range map[string]opener{
		"protobuf": func(c *cluster, o metav1.ListOptions) (watch.Interface, error) { return c.pods.Watch(c.ctx, o) },
		"json": func(c *cluster, o metav1.ListOptions) (watch.Interface, error) {
			return c.dynamic.Resource(podsResource).Watch(c.ctx, o)
		},
		"metadata": func(c *cluster, o metav1.ListOptions) (watch.Interface, error) {
			return metadata.NewForConfigOrDie(c.config).Resource(podsResource).Watch(c.ctx, o)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inCluster(t, func(t *testing.T, c *cluster) {
				c.createPods("a")
				resume := must(c.pods.List(c.ctx, list)).ResourceVersion
				w := must(open(c, metav1.ListOptions{
					LabelSelector: "app=web", TimeoutSeconds: new(int64(60)),
					SendInitialEvents: new(true), AllowWatchBookmarks: true, ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan,
				}))
				equal(t, "initial events", delivered(w), []string{"ADDED a", "BOOKMARK "})

				c.label("a", "db")
				c.label("a", "cache")
				c.label("a", "web")
				ok(c.pods.Delete(c.ctx, "a", remove))
				equal(t, "through a selector", delivered(w), []string{"DELETED a", "ADDED a", "MODIFIED a", "DELETED a"})
				time.Sleep(time.Minute)
				equal(t, "at the timeout", delivered(w), []string{"end"})

				w = must(open(c, metav1.ListOptions{ResourceVersion: resume}))
				defer w.Stop()
				equal(t, "resumed", delivered(w), []string{"MODIFIED a", "MODIFIED a", "MODIFIED a", "MODIFIED a", "DELETED a"})
			})
		})
	}
}

func TestDeletedEventHasItsOwnVersion(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		accounts := c.CoreV1().ServiceAccounts("default")
		w := must(accounts.Watch(c.ctx, metav1.ListOptions{ResourceVersion: must(accounts.List(c.ctx, list)).ResourceVersion}))
		defer w.Stop()
		ok(accounts.Delete(c.ctx, "default", remove))
		equal(t, "version", (<-w.ResultChan()).Object.(metav1.Object).GetResourceVersion(), fmt.Sprint(c.writes[0].ResourceVersion))
		if c.writes[0].Before.GetResourceVersion() == fmt.Sprint(c.writes[0].ResourceVersion) {
			t.Error("the stored object was modified")
		}
	})
}

func TestSetVersionChangesReadsAndEndsWatches(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		pod := newPod("a")
		pod.Spec.Containers[0].Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: 1}}}
		pod.Spec.SecurityContext = &corev1.PodSecurityContext{SupplementalGroupsPolicy: new(corev1.SupplementalGroupsPolicyStrict)}
		pod = must(c.pods.Create(c.ctx, pod, create))
		w := must(c.pods.Watch(c.ctx, metav1.ListOptions{ResourceVersion: pod.ResourceVersion}))

		c.server.SetVersion(must(kinds.ParseVersion("1.30")))
		equal(t, "reported version", must(c.ServerVersion()).Minor, "30")
		equal(t, "open watch", delivered(w), []string{"end"})
		equal(t, "resumed watch", delivered(must(c.pods.Watch(c.ctx, metav1.ListOptions{ResourceVersion: pod.ResourceVersion}))), []string{"ERROR 410", "end"})
		equal(t, "field unknown to 1.30", must(c.pods.Get(c.ctx, "a", get)).Spec.SecurityContext.SupplementalGroupsPolicy, nil)

		c.server.SetVersion(kinds.DefaultVersion)
		equal(t, "back again", must(c.pods.Get(c.ctx, "a", get)), pod)
		equal(t, "writes", len(c.writes), 1)
	})
}

func TestInjections(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		c.createPods("old")
		annotate := func(key string) func(kube.Object) {
			return func(o kube.Object) { metav1.SetMetaDataAnnotation(&o.(*corev1.Pod).ObjectMeta, key, "yes") }
		}
		annotations := func(name string) map[string]string { return must(c.pods.Get(c.ctx, name, get)).Annotations }
		c.server.SetInjections([]apiserver.Injection{
			{Kinds: []string{"Pod"}, Stage: apiserver.Defaulting, Mutate: annotate("default")},
			{Kinds: []string{"Pod"}, Stage: apiserver.Admission, Mutate: annotate("admitted")},
		})
		c.createPods("new")
		both := map[string]string{"default": "yes", "admitted": "yes"}
		equal(t, "stored pod", annotations("old"), map[string]string{"default": "yes"})
		equal(t, "new pod", annotations("new"), both)

		c.server.SetInjections(nil)
		equal(t, "stored pod, never written since", annotations("old"), nil)
		equal(t, "new pod, afterwards", annotations("new"), both)
	})
}

func TestBothFormsOfDiscoveryAgree(t *testing.T) {
	c := newCluster(t, apiserver.Options{})
	c.install(widgets)
	discover := func(legacy bool) map[string]string {
		client := discovery.NewDiscoveryClientForConfigOrDie(c.config)
		client.UseLegacyDiscovery = legacy
		_, lists, err := client.ServerGroupsAndResources()
		found := map[string]string{}
		for _, list := range must(lists, err) {
			for _, r := range list.APIResources {
				found[list.GroupVersion+" "+r.Name] = fmt.Sprint(r.Kind, " ", r.Namespaced, " ", r.Verbs)
			}
		}
		return found
	}
	aggregated := discover(false)
	equal(t, "per group", discover(true), aggregated)
	equal(t, "custom subresource", aggregated["example.com/v1 widgets/scale"], "Scale true [get patch update]")
}

func TestOpenAPIParses(t *testing.T) {
	c := newCluster(t, apiserver.Options{})
	c.install(widgets)
	root := openapi3.NewRoot(c.OpenAPIV3())
	spec := must(root.GVSpec(corev1.SchemeGroupVersion)).Components.Schemas["io.k8s.api.core.v1.PodSpec"]
	key, _ := spec.Properties["containers"].Extensions.GetString("x-kubernetes-patch-merge-key")
	equal(t, "merge key", key, "name")
	widget := must(root.GVSpec(widgetsResource.GroupVersion())).Components.Schemas["com.example.v1.Widget"]
	equal(t, "custom field", widget.Properties["spec"].Properties["size"].Type[0], "integer")
	equal(t, "version 2", must(c.OpenAPISchema()).Info.Version, "v"+kinds.DefaultVersion.String())
}
