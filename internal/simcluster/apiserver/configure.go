package apiserver

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/crd"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/webhook"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// Version returns the Kubernetes version that the server behaves as.
func (s *Server) Version() kinds.Version { return s.types.Load().Version }

// SetVersion restarts the server as another version. Nothing is written, but
// stored objects now read with that version's defaults and fields. Every watch
// ends, and its client must list again.
func (s *Server) SetVersion(v kinds.Version) {
	s.reconfiguring.Lock()
	defer s.reconfiguring.Unlock()
	before := s.types.Load()
	s.types.Store(before.WithVersion(v))
	s.rereadWhere(before, func(*resource.Type) bool { return true })
	s.loadWebhooks()
}

// Stage is where on the road to the store an Injection acts.
type Stage int

const (
	// Defaulting acts whenever an object is decoded, from a request or from the
	// store, as a default of the server's does.
	Defaulting Stage = iota
	// Admission acts on a create, after the built-in plugins and before webhooks.
	Admission
)

// Injection is a change that a cluster makes to objects beyond what stock
// Kubernetes does, such as a new default or a managed cluster's sidecar.
type Injection struct {
	Name string
	// Kinds are the names of the kinds that it applies to, such as "Pod".
	Kinds []string
	Stage Stage
	// Mutate edits an object in place. It may meet its own result, which it must
	// leave as it is, and must not call the server.
	Mutate func(kube.Object)
}

func (in Injection) appliesTo(t *resource.Type, stage Stage) bool {
	return in.Stage == stage && slices.Contains(in.Kinds, t.GVK().Kind)
}

// SetInjections replaces all injections. For the kinds that a Defaulting one
// names, before or after, the effect is that of SetVersion.
func (s *Server) SetInjections(injections []Injection) {
	s.reconfiguring.Lock()
	defer s.reconfiguring.Unlock()
	both := slices.Concat(*s.injections.Swap(new(slices.Clone(injections))), injections)
	s.rereadWhere(s.types.Load(), func(t *resource.Type) bool {
		return slices.ContainsFunc(both, func(in Injection) bool { return in.appliesTo(t, Defaulting) })
	})
}

// inject tells whether any injection applied.
func (s *Server) inject(t *resource.Type, o kube.Object, stage Stage) (injected bool) {
	for _, in := range *s.injections.Load() {
		if in.appliesTo(t, stage) {
			in.Mutate(o)
			injected = true
		}
	}
	return injected
}

// setDefaults does to o what decoding it does on a real server.
func (s *Server) setDefaults(t *resource.Type, o kube.Object) {
	if t.Default != nil {
		t.Default(o)
	}
	if s.inject(t, o, Defaulting) && t.Default != nil {
		t.Default(o)
	}
}

func (s *Server) rereadWhere(types *resource.Set, affected func(*resource.Type) bool) {
	for _, t := range types.All() {
		if t.Storage == t && affected(t) {
			s.reread(t.GroupKind())
		}
	}
}

func (s *Server) reread(kind schema.GroupKind) {
	types := s.types.Load()
	s.store.Reread(kind, func(written kube.Object) kube.Object {
		t := types.ForObject(written)
		// Nothing in a definition depends on the version, and it can be megabytes.
		if t == nil || kind == crd.GroupKind {
			return written
		}
		o := resource.Copy(written)
		s.setDefaults(t, o)
		return o
	})
}

// reconfigure brings the server up to date with a write to one of the objects
// that configure it.
func (s *Server) reconfigure(key kube.Key) {
	switch key.GroupKind {
	case webhook.MutatingKind, webhook.ValidatingKind:
		s.reconfiguring.Lock()
		defer s.reconfiguring.Unlock()
		s.loadWebhooks()
	case crd.GroupKind:
		s.reconfiguring.Lock()
		defer s.reconfiguring.Unlock()
		var definition *crd.Definition
		if o, ok := s.Get(key).(*apiextensionsv1.CustomResourceDefinition); ok {
			definition, _ = crd.Compile(o) // it was validated on its way in
		}
		s.define(key.Name, definition)
	}
}

func (s *Server) loadWebhooks() {
	s.webhooks.Store(webhook.NewChain(s.caller, s.List(webhook.MutatingKind, ""), s.List(webhook.ValidatingKind, "")))
}

// define serves a definition, or for nil stops serving it.
func (s *Server) define(name string, definition *crd.Definition) {
	types := s.types.Load()
	old := types.Definition(name)
	if old == definition {
		return
	}
	s.types.Store(types.WithDefinition(name, definition))
	if old != nil {
		s.reread(old.GroupKind())
	}
}
