package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
)

const defaultRevisionLimit = 10

func isRevision(key kube.Key) bool {
	return key.Group == appsv1.GroupName && slices.Contains([]string{"ControllerRevision", "ReplicaSet"}, key.Kind)
}

// revisionLeaks finds an owner that, at a rest, keeps more ControllerRevisions or ReplicaSets
// than its history limit, not counting those that a pod or its status still refers to.
func (j *judge) revisionLeaks() (found []violation) {
	for _, rest := range j.Rests {
		var owners []*timeline.Life
		revisions := map[*timeline.Life][]*timeline.Life{}
		for _, life := range j.Lives {
			if !isRevision(life.Key) || !life.Live(rest) {
				continue
			}
			if owner := j.Owner(life.At(rest)); owner != nil {
				if revisions[owner] == nil {
					owners = append(owners, owner)
				}
				revisions[owner] = append(revisions[owner], life)
			}
		}
		for _, owner := range owners {
			found = append(found, j.leakOf(owner, revisions[owner], rest)...)
		}
	}
	return found
}

func (j *judge) leakOf(owner *timeline.Life, revisions []*timeline.Life, at int) []violation {
	limit := defaultRevisionLimit
	if n, set := j.declaration(owner.Key).RevisionLimit.Number(owner.At(at), 0); set {
		limit = int(n)
	}
	if len(revisions) <= limit+1 {
		return nil
	}
	mentioned := j.mentions(owner, at)
	inUse := 0
	// The revision written last is the one to come, even if no pod has it yet.
	target := slices.MaxFunc(revisions, func(a, b *timeline.Life) int { return a.Since(at)[0].At - b.Since(at)[0].At })
	for _, r := range revisions {
		if r == target || isMentioned(r.At(at), mentioned) {
			inUse++
		}
	}
	if len(revisions) <= limit+inUse || leakExcuses.excused(j, owner.Root, leak{owner, at}) {
		return nil
	}
	f := j.violation(at, revisions[len(revisions)-1].Created, owner.Key, fmt.Sprintf(
		"%d %ss are kept, with a limit of %d and %d in use", len(revisions), target.Key.Kind, limit, inUse))
	f.cause, f.certain = owner.Key.String(), true
	return []violation{f}
}

// leak is an owner with more revisions at a rest than its limit and those in use. It is
// a candidate for revision-leak.
type leak struct {
	owner *timeline.Life
	rest  int
}

func (j *judge) deploymentUnfinished(l leak) bool {
	deployment, ok := l.owner.At(l.rest).(*appsv1.Deployment)
	if !ok {
		return false
	}
	pods := slices.DeleteFunc(j.Running(l.owner.Root, l.rest), func(pod *timeline.Life) bool { return pod.Workload != l.owner.Key })
	return deployment.Spec.Paused || !allAvailable(pods, l.rest)
}

// mentions returns the strings by which pods and the owner's status may refer
// to a revision.
func (j *judge) mentions(owner *timeline.Life, at int) sets.Set[string] {
	status := newAuthored()
	status.addValue("", fieldpath.Content(owner.At(at))["status"])
	mentioned := status.values
	for _, pod := range j.PodsUnder(owner.Root) {
		if p := pod.Pod(at); pod.Exists(at) {
			mentioned.Insert(slices.Collect(maps.Values(p.Labels))...).Insert(slices.Collect(maps.Values(p.Annotations))...)
			for _, ref := range p.OwnerReferences {
				mentioned.Insert(ref.Name)
			}
		}
	}
	return mentioned
}

func isMentioned(revision kube.Object, mentioned sets.Set[string]) bool {
	name := revision.GetName()
	suffix := name[strings.LastIndex(name, "-")+1:]
	// A short suffix is more likely a count than a hash.
	mentionedByHash := len(suffix) > 4 && mentioned.Has(suffix)
	if mentioned.Has(name) || mentionedByHash {
		return true
	}
	for label, value := range revision.GetLabels() {
		if mentioned.Has(value) && effective.LooksLikeDigest(fieldpath.Child(".metadata.labels", label), value) {
			return true
		}
	}
	return false
}
