package apiserver

import (
	"errors"
	"reflect"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/admission"
)

func now() metav1.Time { return metav1.NewTime(time.Now().Truncate(time.Second)) }

// create stores a new, defaulted object.
func (c *call) create(o kube.Object) (kube.Object, error) {
	c.Key.Name = o.GetName()
	if err := c.place(o); err != nil {
		return nil, err
	}
	c.own(c.typ, o, nil)
	created, err := c.insert(o)
	if errors.Is(err, errRaced) {
		return nil, c.alreadyExists()
	}
	return created, err
}

// insert is the part of a create that a PUT or an apply can lead to as well. It
// fails with errRaced if the name is taken.
func (c *call) insert(o kube.Object) (kube.Object, error) {
	s, t := c.server, c.typ
	if err := c.checkDefinitionLives(); err != nil {
		return nil, err
	}
	setSystemFields(o, &metav1.ObjectMeta{})
	review := c.review(admissionv1.Create, t, o, nil)
	err := s.webhooks.Load().Mutate(c.ctx, review, func() error {
		err := s.plugins.Create(t.GroupResource(), review.Object)
		// The simulated kubelet's nodes stand for ones that joined long ago.
		if c.Actor != "kubelet" {
			admission.TaintNewNode(review.Object)
		}
		if pod, ok := review.Object.(*corev1.Pod); ok && s.Version().LabelsPodsWithTopology() {
			s.plugins.LabelWithTopology(pod)
		}
		if s.inject(t, review.Object, Admission) {
			s.setDefaults(t, review.Object)
		}
		return err
	})
	if err != nil {
		return nil, err
	}

	o = review.Object
	if err := c.checkGrant(o, nil); err != nil {
		return nil, err
	}
	c.dropRepeatedOwners(o)
	setSystemFields(o, &metav1.ObjectMeta{UID: s.random.uid(), CreationTimestamp: now()})
	if o.GetName() == "" && o.GetGenerateName() != "" {
		o.SetName(c.generateName(o.GetGenerateName()))
	}
	c.Key.Name, review.Name = o.GetName(), o.GetName()
	if err := c.place(o); err != nil {
		return nil, err
	}
	if t.NewGeneration != nil {
		o.SetGeneration(1)
	}
	if err := c.prepare(o, nil); err != nil {
		return nil, err
	}
	if err := c.validate(o, nil); err != nil {
		return nil, err
	}
	if err := c.authorizeCreation(); err != nil {
		return nil, err
	}
	if err := s.plugins.ValidateCreate(t.GroupResource(), o); err != nil {
		return nil, err
	}
	if err := c.approve(review); err != nil {
		return nil, err
	}
	if o.GetResourceVersion() != "" {
		return nil, errors.New("resourceVersion should not be set on objects to be created")
	}
	return c.commit(nil, o)
}

// setSystemFields overwrites the metadata that only the server may set.
func setSystemFields(o, from metav1.Object) {
	o.SetUID(from.GetUID())
	o.SetCreationTimestamp(from.GetCreationTimestamp())
	o.SetDeletionTimestamp(nil)
	o.SetDeletionGracePeriodSeconds(nil)
	o.SetSelfLink("")
}

// dropRepeatedOwners removes each owner reference that equals an earlier one.
func (c *call) dropRepeatedOwners(o kube.Object) {
	owners := o.GetOwnerReferences()
	if len(owners) < 2 {
		return
	}
	var distinct []metav1.OwnerReference
	for _, owner := range owners {
		if !slices.ContainsFunc(distinct, func(earlier metav1.OwnerReference) bool { return reflect.DeepEqual(owner, earlier) }) {
			distinct = append(distinct, owner)
		}
	}
	if len(distinct) < len(owners) {
		c.warn(".metadata.ownerReferences contains duplicate entries, which were dropped")
		o.SetOwnerReferences(distinct)
	}
}

func (c *call) generateName(prefix string) string {
	key := c.Key
	prefix = prefix[:min(len(prefix), validation.DNS1123LabelMaxLength-suffixLength)]
	for {
		key.Name = prefix + c.server.random.suffix()
		if c.server.Get(key) == nil {
			return key.Name
		}
	}
}

func (c *call) alreadyExists() error {
	err := apierrors.NewAlreadyExists(c.typ.GroupResource(), c.Key.Name)
	if o := c.server.Get(c.Key); o != nil && o.GetDeletionTimestamp() != nil {
		err.ErrStatus.Message = "object is being deleted: " + err.ErrStatus.Message
	}
	return err
}
