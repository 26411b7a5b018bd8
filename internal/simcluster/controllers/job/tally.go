package job

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/podstatus"
)

// streak is a Job's failures since its last success.
type streak struct {
	failures int
	last     time.Time
}

// retryAt is when the Job may have new pods: after 10s, doubling up to 10m.
func (s streak) retryAt() time.Time {
	if s.failures == 0 {
		return time.Time{}
	}
	return s.last.Add(min(10*time.Second<<min(s.failures-1, 6), 10*time.Minute))
}

// tally counts each pod that has ended exactly once, however soon it is deleted.
// Its UID goes into the status, then its finalizer comes off, and only then
// does the UID turn into a count.
func (p *pass) tally(pods []*corev1.Pod) {
	status := &p.job.Status
	if status.UncountedTerminatedPods == nil {
		status.UncountedTerminatedPods = &batchv1.UncountedTerminatedPods{}
	}
	uncounted := status.UncountedTerminatedPods
	p.completed = p.parseIndexes(status.CompletedIndexes)

	held := map[types.UID]bool{}
	for _, pod := range pods {
		switch {
		case podstatus.Active(pod):
			p.active = append(p.active, pod)
			continue
		case !podstatus.Finished(pod):
			p.terminating = append(p.terminating, pod)
			if p.awaitsTermination() {
				continue
			}
		}
		if isTracked(pod) {
			held[pod.UID] = true
			p.record(pod)
		}
	}
	settle := func(uids *[]types.UID, count *int32) {
		before := len(*uids)
		*uids = slices.DeleteFunc(*uids, func(uid types.UID) bool { return !held[uid] })
		*count += int32(before - len(*uids))
	}
	settle(&uncounted.Succeeded, &status.Succeeded)
	settle(&uncounted.Failed, &status.Failed)
	if p.indexed() {
		status.Succeeded, status.CompletedIndexes = int32(len(p.completed)), formatIndexes(p.completed)
	}
}

func (p *pass) record(pod *corev1.Pod) {
	uncounted := p.job.Status.UncountedTerminatedPods
	p.counted = append(p.counted, pod)
	switch {
	case slices.Contains(uncounted.Succeeded, pod.UID) || slices.Contains(uncounted.Failed, pod.UID):
	case p.indexed() && p.index(pod) < 0:
	case pod.Status.Phase != corev1.PodSucceeded:
		uncounted.Failed = append(uncounted.Failed, pod.UID)
		p.streaks[p.job.UID] = streak{p.streaks[p.job.UID].failures + 1, endOf(pod)}
	case p.indexed():
		p.completed[p.index(pod)] = true
		delete(p.streaks, p.job.UID)
	default:
		uncounted.Succeeded = append(uncounted.Succeeded, pod.UID)
		delete(p.streaks, p.job.UID)
	}
}

// endOf tells when a pod's last container exited, or else when it was deleted.
func endOf(pod *corev1.Pod) time.Time {
	var end time.Time
	for _, c := range pod.Status.ContainerStatuses {
		if t := c.State.Terminated; t != nil && t.FinishedAt.After(end) {
			end = t.FinishedAt.Time
		}
	}
	switch {
	case !end.IsZero():
		return end
	case pod.DeletionTimestamp != nil:
		return pod.DeletionTimestamp.Add(-time.Duration(ptr.Deref(pod.DeletionGracePeriodSeconds, 0)) * time.Second)
	}
	return pod.CreationTimestamp.Time
}

func (p *pass) countRunning() {
	var ready int32
	for _, pod := range p.active {
		if podstatus.Ready(pod) {
			ready++
		}
	}
	status := &p.job.Status
	status.Active, status.Ready, status.Terminating = int32(len(p.active)), &ready, new(int32(len(p.terminating)))
}

func (p *pass) succeeded() int {
	return int(p.job.Status.Succeeded) + len(p.job.Status.UncountedTerminatedPods.Succeeded)
}

func (p *pass) failed() int {
	return int(p.job.Status.Failed) + len(p.job.Status.UncountedTerminatedPods.Failed)
}

// awaitsTermination tells whether a terminating pod is neither failed nor replaced yet.
func (p *pass) awaitsTermination() bool {
	return ptr.Deref(p.job.Spec.PodReplacementPolicy, "") == batchv1.Failed
}

func (p *pass) indexed() bool {
	return ptr.Deref(p.job.Spec.CompletionMode, "") == batchv1.IndexedCompletion
}

// index is negative for a pod that has no completion index within range.
func (p *pass) index(pod *corev1.Pod) int {
	i, err := strconv.Atoi(pod.Annotations[batchv1.JobCompletionIndexAnnotation])
	if err != nil || i >= p.completions() {
		return -1
	}
	return i
}

func (p *pass) completions() int { return int(ptr.Deref(p.job.Spec.Completions, 0)) }

// parseIndexes reads a list such as "1,3-5".
func (p *pass) parseIndexes(text string) map[int]bool {
	indexes := map[int]bool{}
	for run := range strings.SplitSeq(text, ",") {
		from, to, _ := strings.Cut(run, "-")
		first, err := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		for i := first; err == nil && i <= max(first, last) && i < p.completions(); i++ {
			indexes[i] = true
		}
	}
	return indexes
}

func formatIndexes(indexes map[int]bool) string {
	var runs []string
	for _, first := range slices.Sorted(maps.Keys(indexes)) {
		if indexes[first-1] {
			continue
		}
		last := first
		for indexes[last+1] {
			last++
		}
		switch run := strconv.Itoa(first); last - first {
		case 0:
			runs = append(runs, run)
		case 1:
			runs = append(runs, run, strconv.Itoa(last))
		default:
			runs = append(runs, run+"-"+strconv.Itoa(last))
		}
	}
	return strings.Join(runs, ",")
}
