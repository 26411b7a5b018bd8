package cluster

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

func TestRunWorksUntilItsContextEnds(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		ctx, cancel := context.WithCancel(w.Context())
		done := make(chan struct{})
		go func() {
			defer close(done)
			w.Cluster.Run(ctx)
		}()
		time.Sleep(time.Minute)
		w.createPod("p", "")
		time.Sleep(3 * time.Second)
		cancel()
		<-done
		w.equal("state", w.state("p"), "Running ready")
	})
}

// shuffle steps actors and items in a random order, with time passing at random, until all is done.
func (w *world) shuffle(random *rand.Rand) {
	for quiet := 0; quiet < 30; {
		ready := slices.DeleteFunc(w.Actors(), func(a *actor.Actor) bool { return a.Ready() == 0 })
		if len(ready) == 0 || random.IntN(20) == 0 {
			time.Sleep(time.Second)
			quiet++
			continue
		}
		a := ready[random.IntN(len(ready))]
		a.Step(w.Context(), random.IntN(a.Ready()))
		quiet = 0
	}
}

func TestAnyScheduleConvergesAndRepeats(t *testing.T) {
	history := func(seed uint64) (writes []string) {
		simulate(t, Options{}, func(w *world) {
			random := rand.New(rand.NewPCG(seed, 0))
			w.create("%s", workload("StatefulSet", `replicas: 3, podManagementPolicy: Parallel, volumeClaimTemplates: [{metadata: {name: data}, spec: {`+claimSpec+`}}]`))
			w.create("%s\n---\n%s", workload("Deployment", "replicas: 4"), workload("DaemonSet", ""))
			w.createJob("completions: 2")
			w.shuffle(random)
			edit(w, typed.StatefulSets, "web", func(s *appsv1.StatefulSet) { s.Spec.Template.Spec.Containers[0].Image = "v2" })
			edit(w, typed.Deployments, "web", func(d *appsv1.Deployment) { d.Spec.Template.Spec.Containers[0].Image = "v2" })
			edit(w, typed.DaemonSets, "web", func(d *appsv1.DaemonSet) { d.Spec.Template.Spec.Containers[0].Image = "v2" })
			w.shuffle(random)

			outcome := map[string]int{}
			for _, pod := range typed.Pods.List(w.API, ns) {
				outcome[fmt.Sprint(image(pod), " ", pod.Status.Phase, " ", podstatus.Ready(pod))]++
			}
			w.equal(fmt.Sprint("pods under seed ", seed), outcome, "map[v1 Succeeded false:2 v2 Running true:10]")
			for _, write := range w.writes {
				writes = append(writes, fmt.Sprint(write.Request))
			}
		})
		return writes
	}
	for seed := range uint64(10) {
		if !slices.Equal(history(seed), history(seed)) {
			t.Errorf("seed %d gave two histories", seed)
		}
	}
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		if _, err := New(Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
