package check

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
)

// movedService is a Service that has another address or node port than it had at the last rest.
// It is a candidate for data-loss.
type movedService struct {
	span
	service       *timeline.Life
	before, after *corev1.Service
	changes       []fieldpath.Change
}

// services returns those at a moment that are no part of the operator's own install.
func (j *judge) services(at int) (all []*timeline.Life) {
	for _, life := range j.Lives {
		if _, ok := life.At(at).(*corev1.Service); ok && life.Live(at) && life.Creator != history.Installer {
			all = append(all, life)
		}
	}
	return all
}

// serviceAt returns the Service that has a key at a moment, or nil.
func (j *judge) serviceAt(key kube.Key, at int) *corev1.Service {
	service, _ := j.Object(key, at).(*corev1.Service)
	return service
}

func (j *judge) movedServices(s span) (moved []movedService) {
	for _, life := range j.services(s.from) {
		before, after := j.serviceAt(life.Key, s.from), j.serviceAt(life.Key, s.to)
		if after == nil || after == before || life.IsInput() {
			continue
		}
		// What is only in one of them was added or given up, and has not moved.
		changes := slices.DeleteFunc(fieldpath.Diff(addresses(before), addresses(after)), func(c fieldpath.Change) bool { return !c.Old.Set || !c.New.Set })
		if len(changes) > 0 {
			moved = append(moved, movedService{s, life, before, after, changes})
		}
	}
	return moved
}

// addresses returns what the cluster has allocated to a Service.
func addresses(service *corev1.Service) fieldpath.Fields {
	fields := fieldpath.Fields{}
	if ip := service.Spec.ClusterIP; ip != "" && ip != corev1.ClusterIPNone {
		fields[".spec.clusterIP"] = ip
	}
	for _, port := range service.Spec.Ports {
		if port.NodePort != 0 {
			fields[fmt.Sprintf(".spec.ports[%d/%s].nodePort", port.Port, port.Protocol)] = strconv.Itoa(int(port.NodePort))
		}
	}
	return fields
}

func (j *judge) addressLost(m movedService) violation {
	versions := j.Find(m.service.Key, m.to).Between(m.from, m.to)
	at := versions[slices.IndexFunc(versions, func(v timeline.Version) bool {
		service, _ := v.Object.(*corev1.Service)
		return addresses(service).At(m.changes[0].Path) == m.changes[0].New
	})].At
	f := j.violation(at, min(at, m.service.Doomed), m.service.Root, "a Service lost the address that its clients have")
	f.Notes = []string{"the Service is " + m.service.Key.Name}
	for _, c := range m.changes {
		f.Notes = append(f.Notes, fmt.Sprintf("%s was %s, and is %s", c.Path, c.Old.Text, c.New.Text))
	}
	f.cause = fmt.Sprint("addresses ", f.Step.Number, m.service.Root.GroupKind)
	return f
}

// serviceRemoved is for a Service that the user deleted or wrote to, or did without for a while.
func (j *judge) serviceRemoved(m movedService) bool {
	if j.deletedIn(m.service.Root, m.span) || j.tamperedIn(m.span, func(key kube.Key) bool { return key == m.service.Key }) {
		return true
	}
	return slices.ContainsFunc(j.editsIn(m.span), func(e *timeline.Edit) bool {
		had, has := j.twin(j.SettingAt(e.At), e.Before).Service(m.service.Key), j.twin(j.SettingAt(e.At), e.After).Service(m.service.Key)
		return had != nil && (has == nil || !slices.Equal(had.Addresses, has.Addresses))
	})
}

// addressChosen is for an address or a port that the user wrote, or had written.
func (j *judge) addressChosen(m movedService) bool {
	before, after := j.writtenIn(m.service.Root, m.from), j.writtenIn(m.service.Root, m.to)
	return !slices.ContainsFunc(m.changes, func(c fieldpath.Change) bool {
		givenUp := before.values.Has(c.Old.Text) && !after.values.Has(c.Old.Text)
		return !givenUp && !after.values.Has(c.New.Text)
	})
}
