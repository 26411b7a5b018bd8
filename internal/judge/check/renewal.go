package check

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// renewal is a value that the operator had generated for a Secret, and then replaced with
// another. A database keeps its first password in its data, so it is a candidate for data-loss.
type renewal struct {
	span
	root, secret kube.Key
	entry        string
	old, value   string
	// at is the write of the new value, and since that of the old.
	at, since int
}

func (r renewal) path() string { return effective.SecretPath(r.secret.Name, r.entry) }

// isKeyMaterial is true of certificates and keys, which are meant to be renewed.
func (r renewal) isKeyMaterial() bool { return strings.Contains(r.old, "-----BEGIN ") }

func entryOf(o kube.Object, entry string) string {
	if secret, ok := o.(*corev1.Secret); ok {
		return string(secret.Data[entry])
	}
	return ""
}

func (j *judge) findRenewals() (all []renewal) {
	for _, life := range j.Lives {
		if life.Key.GroupKind != (schema.GroupKind{Kind: "Secret"}) || life.IsInput() {
			continue
		}
		for _, s := range j.spans() {
			before, _ := life.At(s.from).(*corev1.Secret)
			after := j.Object(life.Key, s.to)
			if before == nil || !life.Exists(s.from) || after == nil || after == kube.Object(before) {
				continue
			}
			for _, entry := range slices.Sorted(maps.Keys(before.Data)) {
				r := renewal{span: s, secret: life.Key, entry: entry, old: entryOf(before, entry), value: entryOf(after, entry)}
				r.root, r.since, r.at = j.userOf(life, s.from), writeOf(life, entry, s.from), writeOf(j.Find(life.Key, s.to), entry, s.to)
				if r.value != "" && r.value != r.old && r.root.Kind != "" && history.IsOperator(j.WriteAt(r.at).Actor) && j.wasGenerated(r) {
					all = append(all, r)
				}
			}
		}
	}
	return all
}

// userOf returns the top-level object that owns a Secret, or whose pods use it, or zero.
func (j *judge) userOf(secret *timeline.Life, at int) kube.Key {
	if len(j.PodsUnder(secret.Root)) > 0 {
		return secret.Root
	}
	for _, pod := range timeline.Running(j.Pods, at) {
		if j.dependsOn(pod, secret.Key, at) {
			return pod.Root
		}
	}
	return kube.Key{}
}

// writeOf returns when an entry of a Secret got the value that it has at a moment.
func writeOf(secret *timeline.Life, entry string, at int) (written int) {
	for _, v := range slices.Backward(secret.Between(0, at)) {
		if entryOf(v.Object, entry) != entryOf(secret.At(at), entry) {
			break
		}
		written = v.At
	}
	return written
}

var (
	oneWord = regexp.MustCompile(`^\S{8,}$`)
	// A hash of a password has another salt each time, and means the same.
	saltedHash = regexp.MustCompile(`^(\$[\w-]+\$|\{[A-Z0-9-]+\})`)
)

// wasGenerated tells whether the old value was drawn at random, and so is lost. One that is
// made from the inputs is the same in a fresh install. One that is made from a password, as a
// URL is, shares a part with its successor.
func (j *judge) wasGenerated(r renewal) bool {
	isRandom := !utf8.ValidString(r.old) || oneWord.MatchString(r.old) && !saltedHash.MatchString(r.old)
	if !r.isKeyMaterial() && (!isRandom || sharePart(r.old, r.value)) {
		return false
	}
	if bytes.HasPrefix([]byte(r.old), gzipMagic) {
		return false
	}
	return !j.twinAt(r.since).Derives(r.secret, r.entry, r.old) && !j.twinAt(r.from).Derives(r.secret, r.entry, r.old) &&
		!j.twinAt(r.to).Derives(r.secret, r.entry, r.value)
}

// gzipMagic begins a compressed file, which only looks random.
var gzipMagic = []byte{0x1f, 0x8b}

func sharePart(a, b string) bool {
	const part = 8
	for i := 0; i+part <= len(a); i++ {
		if strings.Contains(b, a[i:i+part]) {
			return true
		}
	}
	return false
}

func (j *judge) valueLost(r renewal) violation {
	f := j.violation(r.at, r.at, r.root, "a Secret's generated value was replaced though nothing asked for it")
	f.Diff = []fieldpath.Change{r.change()}
	f.Pods, f.cause = podNames(j.keepOldValue(r)), fmt.Sprint("values ", f.Step.Number, r.root.GroupKind)
	return f
}

func (r renewal) change() fieldpath.Change {
	return fieldpath.Change{Path: r.path(), Old: fieldpath.Value{Set: true, Text: r.old}, New: fieldpath.Value{Set: true, Text: r.value}}
}

// keepOldValue returns the pods that read the value as they started, and still run at the span's end.
func (j *judge) keepOldValue(r renewal) []*timeline.Life {
	return slices.DeleteFunc(j.Running(r.root, r.to), func(pod *timeline.Life) bool {
		view := j.view(pod, r.to, startedAt(pod, r.to))
		return !view.Config[r.path()].AtStart || view.Fields[r.path()] != r.old
	})
}

// secretRemoved is for a Secret that the user deleted or wrote to, or whose owner they deleted.
func (j *judge) secretRemoved(r renewal) bool {
	if j.deletedIn(r.root, r.span) || j.tamperedIn(r.span, func(key kube.Key) bool { return key == r.secret }) {
		return true
	}
	return slices.ContainsFunc(j.editsIn(r.span), func(e *timeline.Edit) bool {
		setting := j.SettingAt(e.At)
		return j.twin(setting, e.Before).Secret(r.secret) != nil && j.twin(setting, e.After).Secret(r.secret) == nil
	})
}

var credentialField = regexp.MustCompile(`(?i)rotat|renew|regenerat|passw|credential|token|secret|auth`)

// rotationRequested is for an edit of a field that is about credentials, or of a Secret.
func (j *judge) rotationRequested(r renewal) bool {
	return slices.ContainsFunc(j.editsIn(span{r.from, r.at}), func(e *timeline.Edit) bool {
		editsSecret := slices.ContainsFunc(e.After.Keys(), func(k kube.Key) bool { return k.Kind == "Secret" && e.After.Get(k) != e.Before.Get(k) })
		return editsSecret || slices.ContainsFunc(e.Changes, func(c fieldpath.Change) bool { return credentialField.MatchString(c.Path) })
	})
}

// shortestRotation is longer than the ten hours after which controller-runtime resyncs.
const shortestRotation = 12 * time.Hour

// mayBeRotation is for a value that is replaced on a timer, or after an edit that asks for
// nothing else, provided that no pod is left with the old one.
func (j *judge) mayBeRotation(r renewal) bool {
	if len(j.keepOldValue(r)) > 0 {
		return false
	}
	if j.followsLull(r.at) {
		return j.History[r.at].At-j.History[r.since].At >= shortestRotation
	}
	edits := j.editsIn(span{r.from, r.at})
	if len(edits) == 0 {
		return false
	}
	e := edits[len(edits)-1]
	f := j.effect(e, j.SettingAt(e.At), r.root)
	changesPods := f.Before.Len() != f.After.Len() || slices.ContainsFunc(f.Pairs, func(p *twin.Pair) bool {
		return slices.ContainsFunc(p.Changes, func(c fieldpath.Change) bool { return !effective.IsMetadata(c.Path) && c.Path != r.path() })
	})
	return j.StepAt(e.At) == j.StepAt(r.at) && len(e.Changes) > 0 && !onlyChanges(e, timeline.IsMark) && e.Restarts != r.root && !changesPods
}

func (j *judge) isRotation(r renewal) bool { return j.rotationRequested(r) || j.mayBeRotation(r) }

// takesUpRotation is for the restart of a pod that has a value from before a rotation.
func (j *judge) takesUpRotation(d disruption) bool {
	return slices.ContainsFunc(j.renewals(), func(r renewal) bool {
		return r.has(d.at) && r.at < d.at && j.view(d.pod, d.at-1, j.builtAt(d.pod, d.at)).Fields[r.path()] == r.old && j.isRotation(r)
	})
}

// missedRotations finds the pods that are left with a value which was rightly replaced.
func (j *judge) missedRotations() (found []violation) {
	for _, r := range j.renewals() {
		// Any other is reported as data-loss.
		rightly := r.isKeyMaterial() || j.rotationRequested(r) || j.secretRemoved(r)
		if !rightly || !j.endsAtRest(r.span) {
			continue
		}
		for _, pod := range j.keepOldValue(r) {
			stale := staleField{pod: pod, rest: r.to, change: r.change(), source: effective.Use{Source: r.secret, AtStart: true}}
			if !staleExcuses.excused(j, r.root, stale) {
				f := j.violation(r.to, r.at, r.root, "a generated value was replaced, and pods that read it as they start still have the old one")
				f.Pods, f.Diff, f.cause = []string{podName(pod)}, []fieldpath.Change{r.change()}, fmt.Sprint(r.at)
				found = append(found, f)
			}
		}
	}
	return found
}
