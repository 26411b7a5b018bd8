// Package coverage reads from a history what a run got to: the situations that are
// known to break operators, the behaviour that it drew out, and what a later run
// could aim at.
package coverage

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
)

// Sighting is what one run showed.
type Sighting struct {
	// Stopped is the number of the step that could not be performed, or 0.
	Stopped    int      `json:"stopped,omitempty"`
	Situations []string `json:"situations,omitempty"`
	// Behaviours are hashes. A run with one not seen before did something new.
	Behaviours []uint32  `json:"behaviours,omitempty"`
	Requests   []Request `json:"requests,omitempty"`
	// Watches are the resources that the operator watched, and Owned the kinds
	// that it gave an owner.
	Watches []string `json:"watches,omitempty"`
	Owned   []string `json:"owned,omitempty"`
	// Pods and Claims are those that were in use in the end.
	Pods   int     `json:"pods,omitempty"`
	Claims []Claim `json:"claims,omitempty"`
	// NodeEach is set if one of those pods keeps others off its node.
	NodeEach bool `json:"nodeEach,omitempty"`
	// Parts are the operator's own objects that were there in the end.
	Parts []Part `json:"parts,omitempty"`
}

// Request counts the operator's requests of one sort during one step.
type Request struct {
	Step     int    `json:"step"`
	Verb     string `json:"verb"`
	Resource string `json:"resource"`
	Count    int    `json:"count"`
	// FirstChange says which of them, from 1, was the first to change something substantial.
	// It is 0 if none did.
	FirstChange int `json:"firstChange,omitempty"`
}

// Writes tells whether such a request may change something.
func (r Request) Writes() bool { return r.Verb != "get" && r.Verb != "list" && r.Verb != "watch" }

// Claim is a PersistentVolumeClaim, and the pod that uses it.
type Claim struct {
	Namespace string                           `json:"namespace"`
	Name      string                           `json:"name"`
	Labels    map[string]string                `json:"labels,omitempty"`
	Spec      corev1.PersistentVolumeClaimSpec `json:"spec"`
	Pod       string                           `json:"pod"`
	Node      string                           `json:"node"`
}

// Read takes the names of the releases, oldest first.
func Read(h history.History, releases []string) Sighting {
	r := &run{Timeline: timeline.New(h), releases: releases}
	r.findRollouts()
	var s Sighting
	watches, owned, step := sets.New[string](), sets.New[string](), 0
	// A write follows the request that asked for it.
	var writing Request
	for _, e := range h {
		switch fact := e.Fact.(type) {
		case history.Step:
			step, s.Stopped = fact.Number, fact.Number
		case history.Settled:
			s.Stopped = 0
		case history.Delivery:
			watches.Insert(fact.Resource)
		case history.Request:
			request := Request{Step: step, Verb: fact.Verb, Resource: fact.Resource}
			s.count(request)
			if request.Writes() {
				writing = request
			}
		case history.Write:
			if history.IsOperator(fact.Actor) && fact.Substantial() {
				s.noteChange(writing)
			}
			if history.IsOperator(fact.Actor) && fact.Before == nil && len(fact.After.GetOwnerReferences()) > 0 {
				owned.Insert(fact.Key.Kind)
			}
		}
	}
	s.Watches, s.Owned = sets.List(watches), sets.List(owned)
	for _, situation := range situations {
		if situation.reached(r) {
			s.Situations = append(s.Situations, situation.name)
		}
	}
	s.Behaviours = behaviours(h, s.Situations)
	s.notePods(r.Timeline)
	s.noteParts(r.Timeline)
	return s
}

func (s *Sighting) count(r Request) {
	// Leases are renewed by the clock, so a count of them aims at nothing.
	if r.Resource == "leases" {
		return
	}
	i := s.indexOf(r)
	if i < 0 {
		i, s.Requests = len(s.Requests), append(s.Requests, r)
	}
	s.Requests[i].Count++
}

func (s *Sighting) noteChange(r Request) {
	if i := s.indexOf(r); i >= 0 && s.Requests[i].FirstChange == 0 {
		s.Requests[i].FirstChange = s.Requests[i].Count
	}
}

func (s *Sighting) indexOf(r Request) int {
	return slices.IndexFunc(s.Requests, func(o Request) bool { return o.Step == r.Step && o.Verb == r.Verb && o.Resource == r.Resource })
}

func (s *Sighting) notePods(t *timeline.Timeline) {
	end := len(t.History)
	for _, life := range t.Pods {
		if !life.Live(end) {
			continue
		}
		s.Pods++
		pod := life.Pod(end)
		s.NodeEach = s.NodeEach || wantsOwnNode(pod)
		for _, use := range effective.Uses(pod.Namespace, &pod.Spec) {
			if c, ok := t.Object(use.Source, end).(*corev1.PersistentVolumeClaim); ok {
				spec := corev1.PersistentVolumeClaimSpec{AccessModes: c.Spec.AccessModes, Resources: c.Spec.Resources}
				s.Claims = append(s.Claims, Claim{c.Namespace, c.Name, c.Labels, spec, pod.Name, pod.Spec.NodeName})
			}
		}
	}
}

func wantsOwnNode(pod *corev1.Pod) bool {
	if a := pod.Spec.Affinity; a != nil && a.PodAntiAffinity != nil && len(a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0 {
		return true
	}
	return slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool {
		return slices.ContainsFunc(c.Ports, func(port corev1.ContainerPort) bool { return port.HostPort != 0 })
	})
}
