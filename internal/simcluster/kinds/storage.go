package kinds

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

var claimRules = rules[corev1.PersistentVolumeClaim]{
	defaults: defaultClaim,
	prepare:  prepareClaim,
	validate: validateClaim,
}

func defaultClaim(claim *corev1.PersistentVolumeClaim, _ Version) {
	defaultClaimSpec(&claim.Spec)
	fill(&claim.Status.Phase, corev1.ClaimPending)
	roundUp(claim.Status.Capacity, claim.Status.AllocatedResources)
}

func defaultClaimSpec(s *corev1.PersistentVolumeClaimSpec) {
	fillPtr(&s.VolumeMode, corev1.PersistentVolumeFilesystem)
	roundUp(s.Resources.Limits, s.Resources.Requests)
}

// prepareClaim keeps dataSource and dataSourceRef alike.
func prepareClaim(claim, old *corev1.PersistentVolumeClaim, v Version) {
	if old == nil {
		claim.Status = corev1.PersistentVolumeClaimStatus{}
	}
	s := &claim.Spec
	// These two gates close for claims only, not for claim templates.
	if !v.has(volumeAttributesClass) && (old == nil || old.Spec.VolumeAttributesClassName == nil) {
		s.VolumeAttributesClassName = nil
	}
	if s.DataSourceRef != nil && ptr.Deref(s.DataSourceRef.Namespace, "") != "" {
		s.DataSourceRef = nil
	}
	switch source, ref := s.DataSource, s.DataSourceRef; {
	case source == nil && ref != nil:
		s.DataSource = localRef(ref)
	case source == nil || ref != nil:
	case old != nil && old.Spec.DataSource != nil,
		slices.Contains([]string{"/PersistentVolumeClaim", "snapshot.storage.k8s.io/VolumeSnapshot"}, ptr.Deref(source.APIGroup, "")+"/"+source.Kind):
		s.DataSourceRef = &corev1.TypedObjectReference{APIGroup: source.APIGroup, Kind: source.Kind, Name: source.Name}
	default:
		s.DataSource = nil
	}
}

func validateClaim(c *checker, claim, old *corev1.PersistentVolumeClaim) {
	c.claimSpec(specPath, &claim.Spec)
	if old == nil {
		return
	}
	rest, was := claim.Spec.DeepCopy(), &old.Spec
	if was.VolumeName == "" {
		rest.VolumeName = ""
	}
	if was.StorageClassName == nil {
		rest.StorageClassName = nil
	}
	size, oldSize := *claim.Spec.Resources.Requests.Storage(), *was.Resources.Requests.Storage()
	if old.Status.Phase == corev1.ClaimBound && rest.Resources.Requests != nil {
		rest.Resources.Requests[corev1.ResourceStorage] = oldSize
		rest.VolumeAttributesClassName = was.VolumeAttributesClassName
	}
	c.forbidden(!same(rest, was), specPath, "spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims")
	if size.Cmp(oldSize) < 0 {
		recovering := c.has(recoverVolumeExpansionFailure) && size.Cmp(*old.Status.Capacity.Storage()) > 0
		c.forbidden(!recovering, specPath.Child("resources", "requests", "storage"), "field can not be less than previous value")
	}
}

func (c *checker) claimSpec(p *field.Path, s *corev1.PersistentVolumeClaimSpec) {
	c.accessModes(p.Child("accessModes"), s.AccessModes)
	c.selector(p.Child("selector"), s.Selector)
	c.size(p.Child("resources").Key("storage"), s.Resources.Requests)
	c.optional(p.Child("storageClassName"), ptr.Deref(s.StorageClassName, ""), dnsSubdomain)
	oneOf(c, p.Child("volumeMode"), s.VolumeMode, corev1.PersistentVolumeBlock, corev1.PersistentVolumeFilesystem)
	if c.has(volumeAttributesClass) {
		c.optional(p.Child("volumeAttributesClassName"), ptr.Deref(s.VolumeAttributesClassName, ""), dnsSubdomain)
	}
	source, ref := s.DataSource, localRef(s.DataSourceRef)
	c.dataSource(p.Child("dataSource"), source)
	c.dataSource(p.Child("dataSourceRef"), ref)
	c.invalid(source != nil && ref != nil && !same(source, ref), p, source, "dataSource must match dataSourceRef")
}

func localRef(ref *corev1.TypedObjectReference) *corev1.TypedLocalObjectReference {
	if ref == nil {
		return nil
	}
	return &corev1.TypedLocalObjectReference{APIGroup: ref.APIGroup, Kind: ref.Kind, Name: ref.Name}
}

func (c *checker) dataSource(p *field.Path, source *corev1.TypedLocalObjectReference) {
	if source == nil {
		return
	}
	group := ptr.Deref(source.APIGroup, "")
	c.missing(source.Name == "", p.Child("name"))
	c.missing(source.Kind == "", p.Child("kind"))
	c.optional(p.Child("apiGroup"), group, dnsSubdomain)
	c.invalid(group == "" && source.Kind != "PersistentVolumeClaim", p, source.Kind, "must be 'PersistentVolumeClaim' when referencing the default apiGroup")
}

func (c *checker) size(p *field.Path, list corev1.ResourceList) {
	if size, set := list[corev1.ResourceStorage]; !c.missing(!set, p) {
		c.invalid(size.Sign() <= 0, p, size.String(), "must be greater than zero")
	}
}

func (c *checker) accessModes(p *field.Path, modes []corev1.PersistentVolumeAccessMode) {
	c.missing(len(modes) == 0, p)
	for _, mode := range modes {
		oneOf(c, p, &mode, corev1.ReadOnlyMany, corev1.ReadWriteMany, corev1.ReadWriteOnce, corev1.ReadWriteOncePod)
	}
	other := slices.ContainsFunc(modes, func(m corev1.PersistentVolumeAccessMode) bool { return m != corev1.ReadWriteOncePod })
	c.forbidden(other && slices.Contains(modes, corev1.ReadWriteOncePod), p, "may not use ReadWriteOncePod with other access modes")
}

var volumeRules = rules[corev1.PersistentVolume]{
	defaults: func(pv *corev1.PersistentVolume, _ Version) {
		s := &pv.Spec
		fill(&pv.Status.Phase, corev1.VolumePending)
		fill(&s.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimRetain)
		fillPtr(&s.VolumeMode, corev1.PersistentVolumeFilesystem)
		roundUp(s.Capacity)
		defaultHostPath(s.HostPath)
		defaultAzureDisk(s.AzureDisk)
		if s.ISCSI != nil {
			fill(&s.ISCSI.ISCSIInterface, "default")
		}
		if s.RBD != nil {
			defaultRBD(&s.RBD.RBDPool, &s.RBD.RadosUser, &s.RBD.Keyring)
		}
		if s.ScaleIO != nil {
			defaultScaleIO(&s.ScaleIO.StorageMode, &s.ScaleIO.FSType)
		}
	},
	prepare: func(pv, old *corev1.PersistentVolume, v Version) {
		if v.has(volumeGatesClosed) && !v.has(volumeAttributesClass) && (old == nil || old.Spec.VolumeAttributesClassName == nil) {
			pv.Spec.VolumeAttributesClassName = nil
		}
		if old == nil {
			pv.Status = corev1.PersistentVolumeStatus{Phase: corev1.VolumePending, LastPhaseTransitionTime: new(now())}
		}
	},
	prepareStatus: func(pv, old *corev1.PersistentVolume, _ Version) {
		since, oldSince := &pv.Status.LastPhaseTransitionTime, old.Status.LastPhaseTransitionTime
		if pv.Status.Phase == old.Status.Phase {
			fill(since, oldSince)
		} else if *since == nil || (*since).Equal(oldSince) {
			*since = new(now())
		}
	},
	validate: validateVolume,
}

func validateVolume(c *checker, pv, old *corev1.PersistentVolume) {
	s := &pv.Spec
	c.accessModes(specPath.Child("accessModes"), s.AccessModes)
	if !c.missing(len(s.Capacity) == 0, specPath.Child("capacity")) {
		c.size(specPath.Child("capacity").Key("storage"), s.Capacity)
	}
	oneOf(c, specPath.Child("persistentVolumeReclaimPolicy"), &s.PersistentVolumeReclaimPolicy, "Delete", "Recycle", "Retain")
	oneOf(c, specPath.Child("volumeMode"), s.VolumeMode, corev1.PersistentVolumeBlock, corev1.PersistentVolumeFilesystem)
	c.optional(specPath.Child("storageClassName"), s.StorageClassName, dnsSubdomain)
	c.anySource(specPath, &s.PersistentVolumeSource)
	c.hostPath(specPath, s.HostPath)
	c.nfs(specPath, s.NFS)
	if s.CSI != nil {
		c.csiDriver(specPath, s.CSI.Driver)
		c.secretRef(specPath.Child("csi", "controllerPublishSecretRef"), s.CSI.ControllerPublishSecretRef)
		c.secretRef(specPath.Child("csi", "controllerExpandSecretRef"), s.CSI.ControllerExpandSecretRef)
		c.secretRef(specPath.Child("csi", "nodePublishSecretRef"), s.CSI.NodePublishSecretRef)
		c.secretRef(specPath.Child("csi", "nodeExpandSecretRef"), s.CSI.NodeExpandSecretRef)
	}
	class, classPath := s.VolumeAttributesClassName, specPath.Child("volumeAttributesClassName")
	if c.has(volumeAttributesClass) || old != nil && old.Spec.VolumeAttributesClassName != nil {
		c.ifSet(classPath, class, dnsSubdomain)
		c.missing(class != nil && s.CSI == nil, specPath.Child("csi"))
	}
	c.missing(s.Local != nil && s.NodeAffinity == nil, specPath.Child("nodeAffinity"))
	if p := specPath.Child("nodeAffinity", "required"); s.NodeAffinity != nil && !c.missing(s.NodeAffinity.Required == nil, p) {
		c.nodeSelector(p, s.NodeAffinity.Required)
	}
	if old == nil {
		return
	}
	source := s.PersistentVolumeSource.DeepCopy()
	if was := old.Spec.CSI; was != nil && source.CSI != nil && was.ControllerExpandSecretRef == nil {
		source.CSI.ControllerExpandSecretRef = nil
	}
	c.forbidden(!same(source, &old.Spec.PersistentVolumeSource), specPath.Child("persistentvolumesource"), "spec.persistentvolumesource is immutable after creation")
	immutable(c, field.NewPath("volumeMode"), s.VolumeMode, old.Spec.VolumeMode)
	c.forbidden(!ptr.Equal(class, old.Spec.VolumeAttributesClassName) && (class == nil || !c.has(volumeAttributesClass)), classPath, "may not be removed, nor changed while its feature gate is off")
	if old.Spec.NodeAffinity != nil {
		immutable(c, field.NewPath("nodeAffinity"), s.NodeAffinity, old.Spec.NodeAffinity)
	}
}

func (c *checker) secretRef(p *field.Path, ref *corev1.SecretReference) {
	if ref != nil {
		c.required(p.Child("name"), ref.Name, dnsSubdomain)
		c.required(p.Child("namespace"), ref.Namespace, dnsLabel)
	}
}

var storageClassRules = rules[storagev1.StorageClass]{
	defaults: func(class *storagev1.StorageClass, _ Version) {
		fillPtr(&class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete)
		fillPtr(&class.VolumeBindingMode, storagev1.VolumeBindingImmediate)
	},
	validate: func(c *checker, class, old *storagev1.StorageClass) {
		c.required(field.NewPath("provisioner"), class.Provisioner, qualifiedName)
		oneOf(c, field.NewPath("reclaimPolicy"), class.ReclaimPolicy, "", "Delete", "Retain")
		oneOf(c, field.NewPath("volumeBindingMode"), class.VolumeBindingMode, storagev1.VolumeBindingImmediate, storagev1.VolumeBindingWaitForFirstConsumer)
		for i, term := range class.AllowedTopologies {
			p := field.NewPath("allowedTopologies").Index(i).Child("matchLabelExpressions")
			c.invalid(slices.ContainsFunc(class.AllowedTopologies[:i], func(t corev1.TopologySelectorTerm) bool { return same(t, term) }), p, term, "duplicate term")
			for j, r := range term.MatchLabelExpressions {
				c.matches(p.Index(j).Child("key"), r.Key, qualifiedName)
				c.missing(len(r.Values) == 0, p.Index(j).Child("values"))
			}
		}
		if old != nil {
			c.forbidden(!reflect.DeepEqual(class.Parameters, old.Parameters), field.NewPath("parameters"), "updates to parameters are forbidden.")
			immutable(c, field.NewPath("provisioner"), class.Provisioner, old.Provisioner)
			immutable(c, field.NewPath("reclaimPolicy"), class.ReclaimPolicy, old.ReclaimPolicy)
			immutable(c, field.NewPath("volumeBindingMode"), class.VolumeBindingMode, old.VolumeBindingMode)
		}
	},
}
