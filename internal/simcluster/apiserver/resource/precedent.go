package resource

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"net"
	"reflect"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/lru"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/crd"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// Working out who owns which fields is a third of the cost of a run, and a run's
// writes have few shapes. So the field manager is asked once for each shape, and its
// answer serves as a precedent.
var precedents = lru.New(2048)

const (
	// largestPrecedent, in bytes, keeps all of them to a few megabytes.
	largestPrecedent = 8 << 10
	// From this many owners on, the field manager merges the oldest.
	manyOwners = 10
)

// Write is a create, an update or a patch, as far as owning fields goes.
type Write struct {
	Manager, Subresource string
	Version              kinds.Version
	// Convert is called when an owner wrote in another version.
	Convert func(kube.Object, *Type) (kube.Object, error)
}

// Own gives o the managedFields that writing it over old results in. It fails if
// either does not fit its schema.
func (t *Type) Own(w Write, o, old kube.Object) error {
	owners := ownersOf(old)
	clientSetsOwners := w.Subresource == "" && !echoes(ownersOf(o), owners)
	if clientSetsOwners || !t.hasPrecedents(owners) {
		return t.ask(w, o, old)
	}
	c := t.newCase(w, o, old, owners)
	known, _ := precedents.Get(c.key)
	ruling, ok := known.([]metav1.ManagedFieldsEntry)
	if !ok {
		var err error
		if ruling, err = t.rule(w, c, o, old); err != nil {
			return err
		}
	}
	setOwners(o, c.apply(ruling))
	return nil
}

func (t *Type) ask(w Write, o, old kube.Object) error {
	manager, err := t.FieldManager(w)
	if err == nil {
		_, err = manager.Update(old, o, w.Manager)
	}
	return err
}

func (t *Type) hasPrecedents(owners []metav1.ManagedFieldsEntry) bool {
	version := t.GroupVersion().String()
	return t.hasSchema() && len(owners) < manyOwners && !slices.ContainsFunc(owners, func(e metav1.ManagedFieldsEntry) bool {
		return e.APIVersion != version || e.FieldsV1 == nil
	})
}

// echoes tells whether a client left managedFields out, or sent back what it read.
func echoes(sent, stored []metav1.ManagedFieldsEntry) bool {
	return sent == nil || len(sent) > 0 && slices.EqualFunc(sent, stored, func(a, b metav1.ManagedFieldsEntry) bool {
		return sameFields(a, b) && a.Time.Equal(b.Time)
	})
}

// ownersCase is a write, reduced to what decides its effect on managedFields.
type ownersCase struct {
	key precedentKey
	// concerned are the owners that the write may affect, and unaffected the rest.
	concerned, unaffected []metav1.ManagedFieldsEntry
	// tracked is false for an object whose owners were lost, and are not taken up again.
	tracked bool
	// address is a pod's one IP, which is the key of a list's item. Precedents have
	// anyAddress in its place, or each would serve only one pod.
	address string
}

const anyAddress = `\"address of the pod\"`

type precedentKey struct {
	kind                 schema.GroupVersionKind
	custom               *crd.Version
	manager, subresource string
	version              kinds.Version
	shape                [sha256.Size]byte
}

func (t *Type) newCase(w Write, o, old kube.Object, owners []metav1.ManagedFieldsEntry) *ownersCase {
	c := &ownersCase{tracked: len(owners) > 0 || old.GetUID() == "", address: anyAddress}
	s := shapes.Get().(*shape)
	defer shapes.Put(s)
	s.text, s.keys = s.text[:0], t.listKeys()
	s.flags(c.tracked)
	onlyStatus := false
	if u, ok := o.(*unstructured.Unstructured); ok {
		s.loose(withoutOwners(old.(*unstructured.Unstructured)).Object, withoutOwners(u).Object)
	} else {
		a, b := reflect.ValueOf(old).Elem(), reflect.ValueOf(o).Elem()
		onlyStatus = w.Subresource == "status"
		for _, f := range layoutOf(a.Type()).fields {
			s.mark(f.index)
			if f.name == "spec" && SameSpec(o, old) {
				continue
			}
			differs := s.typed(a.Field(f.index), b.Field(f.index))
			if differs && f.name != "status" {
				onlyStatus = false
			}
		}
	}
	for _, e := range owners {
		fields := e.FieldsV1.GetRawString()
		if onlyStatus && e.Subresource != "status" && !strings.Contains(fields, `"f:status"`) {
			c.unaffected = append(c.unaffected, e)
			continue
		}
		c.concerned = append(c.concerned, e)
		for _, word := range []string{e.Manager, string(e.Operation), e.Subresource, e.FieldsType} {
			s.word(word)
		}
		s.text = append(s.text, fields...)
	}
	if pod, ok := o.(*corev1.Pod); ok && len(pod.Status.PodIPs) == 1 && net.ParseIP(pod.Status.PodIPs[0].IP) != nil {
		c.address = `\"` + pod.Status.PodIPs[0].IP + `\"`
	}
	digest := sha256.New()
	for part := range bytes.SplitSeq(s.text, []byte(c.address)) {
		digest.Write(part)
		digest.Write([]byte(anyAddress))
	}
	c.key = precedentKey{t.GVK(), t.Custom, w.Manager, w.Subresource, w.Version, [sha256.Size]byte(digest.Sum(nil))}
	return c
}

func (c *ownersCase) unowned() bool { return c.tracked && len(c.concerned) == 0 }

// rule asks the field manager about the concerned owners. In its ruling, only an
// owner whose time is to be renewed has one.
func (t *Type) rule(w Write, c *ownersCase, o, old kube.Object) ([]metav1.ManagedFieldsEntry, error) {
	timeless := slices.Clone(c.concerned)
	for i := range timeless {
		timeless[i].Time = nil
	}
	o, old = ShallowCopy(o), ShallowCopy(old)
	o.SetManagedFields(nil)
	if c.unowned() {
		timeless = []metav1.ManagedFieldsEntry{t.placeholder()}
	}
	old.SetManagedFields(timeless)
	if err := t.ask(w, o, old); err != nil {
		return nil, err
	}
	owners := slices.DeleteFunc(o.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Manager == placeholderManager })
	if len(owners) == 0 {
		owners = nil
	}
	ruling := replaceInFields(owners, c.address, anyAddress)
	size := 0
	for _, e := range ruling {
		size += len(e.FieldsV1.GetRawString())
	}
	if size <= largestPrecedent {
		precedents.Add(c.key, ruling)
	}
	return ruling, nil
}

const placeholderManager = "rollcheck placeholder"

// placeholder owns a field that no object has. It tells the field manager that an object
// with no other owner is tracked, which it would otherwise decide by the UID and by chance.
func (t *Type) placeholder() metav1.ManagedFieldsEntry {
	return metav1.ManagedFieldsEntry{
		Manager: placeholderManager, Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: t.GroupVersion().String(),
		FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(`{"f:no such field":{}}`),
	}
}

// apply returns the owners after a ruling, in the field manager's order.
func (c *ownersCase) apply(ruling []metav1.ManagedFieldsEntry) []metav1.ManagedFieldsEntry {
	owners := replaceInFields(ruling, anyAddress, c.address)
	for i := range owners {
		if e := &owners[i]; e.Time != nil {
			e.Time = &metav1.Time{Time: time.Now().UTC()}
		} else if j := slices.IndexFunc(c.concerned, func(o metav1.ManagedFieldsEntry) bool { return sameOwner(*e, o) }); j >= 0 {
			e.Time = c.concerned[j].Time
		}
	}
	owners = append(owners, c.unaffected...)
	second := func(e metav1.ManagedFieldsEntry) int64 { return ptr.Deref(e.Time, metav1.Unix(0, 0)).Unix() }
	slices.SortFunc(owners, func(a, b metav1.ManagedFieldsEntry) int {
		return cmp.Or(cmp.Compare(a.Operation, b.Operation), cmp.Compare(second(a), second(b)),
			cmp.Compare(a.Manager, b.Manager), cmp.Compare(a.Subresource, b.Subresource))
	})
	return owners
}

// replaceInFields returns a copy.
func replaceInFields(owners []metav1.ManagedFieldsEntry, from, to string) []metav1.ManagedFieldsEntry {
	owners = slices.Clone(owners)
	for i := 0; from != to && i < len(owners); i++ {
		e := owners[i]
		owners[i].FieldsV1 = metav1.NewFieldsV1(strings.ReplaceAll(e.FieldsV1.GetRawString(), from, to))
	}
	return owners
}
