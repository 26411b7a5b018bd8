//go:build e2e

package lockstep

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/rollcheck/rollcheck/internal/base/podstatus"
)

// rollout is one workload's life, generated as it goes.
type rollout struct {
	*Pair
	random *rand.Rand
	object client.Object
	// images are those that the template has had.
	images  []string
	toggled map[string]bool
	// slow pods take a step to become available. A patient user lets each edit
	// play out before making the next.
	slow, patient bool
}

// Roll generates the n-th rollout of a seed: it creates a workload, edits it a few
// times, often in mid-rollout, lets it finish, and deletes it. The error tells
// where the sides first differ.
func (p *Pair) Roll(ctx context.Context, seed uint64, n int) error {
	r := p.newRollout(seed, n)
	object, edits := workloads[Kind(n)](r)
	script := []edit{func(ctx context.Context) error { return r.start(ctx, object) }}
	if r.oneIn(4) {
		script = append(script, r.addBudget)
	}
	if _, immutable := object.(*batchv1.Job); !immutable {
		script = append(script, r.playOut, pick(r.random, edits[:3]...))
	}
	for range 3 {
		script = append(script, r.playOn, pick(r.random, edits...))
	}
	return perform(ctx, append(script, r.playOut, r.delete, r.playOut)...)
}

func (p *Pair) newRollout(seed uint64, n int) *rollout {
	return &rollout{Pair: p, random: rand.New(rand.NewPCG(seed, uint64(n))), images: []string{firstImage}, toggled: map[string]bool{}}
}

func perform(ctx context.Context, script ...edit) error {
	for _, do := range script {
		if err := do(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *rollout) oneIn(n int) bool { return r.random.IntN(n) == 0 }

func (r *rollout) start(ctx context.Context, o client.Object) error {
	o.SetName(name)
	o.SetNamespace(r.real.namespace)
	r.object = o
	return r.create(ctx, "create "+reflect.TypeOf(o).Elem().Name()+" "+mustJSON(o), o)
}

// playOut tends pods until there is nothing left to do.
func (r *rollout) playOut(ctx context.Context) error {
	return r.tend(ctx, r.random, r.slow, math.MaxInt)
}

// playOn tends pods for a while.
func (r *rollout) playOn(ctx context.Context) error {
	if r.patient || r.oneIn(3) {
		return r.playOut(ctx)
	}
	return r.tend(ctx, r.random, r.slow, r.random.IntN(5))
}

// AwaitNextSecond returns once the clock shows another second, the unit of Kubernetes'
// timestamps. What an edit creates then shares none with what is there already. Controllers break such ties by names, which differ by side.
func AwaitNextSecond() { time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second))) }

func (r *rollout) copy() client.Object { return r.object.DeepCopyObject().(client.Object) }

func (r *rollout) patch(ctx context.Context, format string, args ...any) error {
	AwaitNextSecond()
	patch := fmt.Sprintf(format, args...)
	return r.step(ctx, "patch "+patch, func(s *side) error {
		return s.client.Patch(ctx, r.copy(), client.RawPatch(types.StrategicMergePatchType, []byte(patch)))
	})
}

// patchOf fills in a random number below limit.
func (r *rollout) patchOf(format string, limit int) edit {
	return func(ctx context.Context) error { return r.patch(ctx, format, r.random.IntN(limit)) }
}

func (r *rollout) toggle(field string) edit {
	return func(ctx context.Context) error {
		r.toggled[field] = !r.toggled[field]
		return r.patch(ctx, `{"spec":{%q:%t}}`, field, r.toggled[field])
	}
}

func (r *rollout) setImage(ctx context.Context, image string) error {
	r.images = append(r.images, image)
	return r.patch(ctx, `{"spec":{"template":{"spec":{"containers":[{"name":"app","image":%q}]}}}}`, image)
}

func (r *rollout) newImage(ctx context.Context) error {
	return r.setImage(ctx, fmt.Sprint("app:", len(r.images)+1))
}

func (r *rollout) badImage(ctx context.Context) error {
	return r.setImage(ctx, fmt.Sprint("bad:", len(r.images)+1))
}

func (r *rollout) rollBack(ctx context.Context) error {
	return r.setImage(ctx, pick(r.random, r.images[:len(r.images)-1]...))
}

// falseStart lets a bad image get stuck, takes it back, and forgets it.
func (r *rollout) falseStart(ctx context.Context) error {
	images := r.images
	if err := perform(ctx, r.badImage, r.playOut); err != nil {
		return err
	}
	r.images = images
	return r.setImage(ctx, images[len(images)-1])
}

func (r *rollout) scale(ctx context.Context) error {
	return r.patch(ctx, `{"spec":{"replicas":%d}}`, r.random.IntN(6))
}

func (r *rollout) annotate(ctx context.Context) error {
	return r.patch(ctx, `{"metadata":{"annotations":{"kubernetes.io/change-cause":"step %d"}}}`, r.Steps())
}

// somePod does something to a random pod that is running, if there is one.
func (r *rollout) somePod(do func(i int) error) error {
	var running []int
	for i, pod := range r.simulated.pods() {
		if podstatus.Active(pod.Pod) && pod.Status.Phase == corev1.PodRunning {
			running = append(running, i)
		}
	}
	if len(running) == 0 {
		return nil
	}
	AwaitNextSecond()
	return do(pick(r.random, running...))
}

func (r *rollout) killPod(ctx context.Context) error {
	return r.somePod(func(i int) error {
		return r.onPod(ctx, i, "delete", func(c client.Client, pod *corev1.Pod) error { return c.Delete(ctx, pod) })
	})
}

func (r *rollout) upsetPod(ctx context.Context) error {
	return r.somePod(func(i int) error { return r.move(ctx, i, pick(r.random, unready, failed)) })
}

func (r *rollout) cheapenPod(ctx context.Context) error {
	patch := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"annotations":{"`+corev1.PodDeletionCost+`":"-1"}}}`))
	return r.somePod(func(i int) error {
		return r.onPod(ctx, i, "lower its deletion cost", func(c client.Client, pod *corev1.Pod) error { return c.Patch(ctx, pod, patch) })
	})
}

// reown deletes the workload, orphaning what it owns, and creates it again as it was.
func (r *rollout) reown(ctx context.Context) error {
	if err := r.playOut(ctx); err != nil {
		return err
	}
	again := r.copy()
	if err := r.simulated.client.Get(ctx, client.ObjectKeyFromObject(again), again); err != nil {
		return err
	}
	if err := r.deleteWith(ctx, metav1.DeletePropagationOrphan); err != nil {
		return err
	}
	again.SetResourceVersion("")
	again.SetUID("")
	again.SetManagedFields(nil)
	return r.create(ctx, "create it again", again)
}

func (r *rollout) delete(ctx context.Context) error {
	return r.deleteWith(ctx, pick(r.random, metav1.DeletePropagationBackground, metav1.DeletePropagationForeground))
}

func (r *rollout) deleteWith(ctx context.Context, policy metav1.DeletionPropagation) error {
	return r.step(ctx, "delete with propagation "+string(policy), func(s *side) error {
		return s.client.Delete(ctx, r.copy(), client.PropagationPolicy(policy))
	})
}
