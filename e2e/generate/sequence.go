package generate

import (
	"encoding/json"
	"net/http"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/types"
)

const sequenceLength = 40

// A move adds steps about one object, given as its manifest.
type move func(g *generator, o Object) []Step

var (
	// writes take a field manager, and can be dry runs.
	writes = []move{create, update, replace, mergePatch, jsonPatch, apply, apply, apply, writeStatus, scale}
	others = []move{get, list, page, remove, remove, release, deleteCollection, podSubresource, misdirect}
)

// Sequence is a random series of requests of every sort about three objects.
func Sequence(seed uint64, index, attempt int) Script {
	g := newGenerator(seed, 's', index, attempt)
	g.density = pick(g.source, 0.05, 0.15)
	var objects []Object
	var steps []Step
	for _, suffix := range []string{"-a", "-b", "-c"} {
		o := g.metadataEdit().applyTo(g.object(g.id + suffix))
		objects = append(objects, o)
		steps = append(steps, g.withOptions(pick[move](g.source, create, apply)(g, o))...)
	}
	for len(steps) < sequenceLength {
		o := pick(g.source, objects[0], objects[0], objects[1], objects[2])
		if g.chance(0.65) {
			steps = append(steps, g.withOptions(pick(g.source, writes...)(g, o))...)
		} else {
			steps = append(steps, pick(g.source, others...)(g, o)...)
		}
	}
	return g.script(append(steps, fixed(g.ownObjects(http.MethodGet, ""))), "", ",tier=front")
}

func (g *generator) withOptions(steps []Step) []Step {
	for i, step := range steps {
		manager, dryRun := pick(g.source, "alice", "bob", "carol"), g.chance(0.1)
		steps[i] = func(m *Memory) Request {
			r := step(m).with("fieldManager", manager)
			if dryRun {
				r = r.with("dryRun", "All")
			}
			return r
		}
	}
	return steps
}

func one(r Request) []Step { return []Step{fixed(r)} }

func (g *generator) patch(as types.PatchType, body any, below ...string) Request {
	r := g.request(http.MethodPatch, body, below...)
	r.ContentType = string(as)
	return r
}

func create(g *generator, o Object) []Step {
	if g.chance(0.1) {
		o = clone(o)
		meta := child(o, "metadata")
		meta["generateName"], meta["name"] = g.id+"-generated-", ""
		// Out of the script's lists, where its name would decide its place.
		delete(child(meta, "labels"), scriptLabel)
	}
	return one(g.encoding()(g.request(http.MethodPost, o)))
}

func update(g *generator, o Object) []Step { return []Step{g.update(o)} }

// replace puts the manifest, with no resource version, or the object as it
// first was, with a stale one, or as it is now, which changes nothing.
func replace(g *generator, o Object) []Step {
	which := g.IntN(3)
	return []Step{func(m *Memory) Request {
		return g.request(http.MethodPut, []Object{o, stored(m.first, o), stored(m.latest, o)}[which], nameOf(o))
	}}
}

func mergePatch(g *generator, o Object) []Step {
	as, guarded := pick(g.source, types.MergePatchType, types.StrategicMergePatchType), g.chance(0.2)
	body := difference(o, g.edit(o).applyTo(o))
	return []Step{func(m *Memory) Request {
		body := clone(body)
		if guarded {
			ensure(body, "metadata")["resourceVersion"] = child(stored(m.first, o), "metadata")["resourceVersion"]
		}
		return g.patch(as, body, nameOf(o))
	}}
}

func difference(from, to Object) (patch Object) {
	raw := must(jsonpatch.CreateMergePatch(must(json.Marshal(from)), must(json.Marshal(to))))
	if err := json.Unmarshal(raw, &patch); err != nil {
		panic(err)
	}
	return patch
}

// must is for operations on generated JSON, which cannot fail.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func jsonPatch(g *generator, o Object) []Step {
	e := g.edit(o)
	ops := []any{Object{"op": "remove", "path": e.pointer()}}
	if e.to != nil {
		ops[0] = Object{"op": pick(g.source, "add", "replace"), "path": e.pointer(), "value": e.to}
	}
	if g.chance(0.2) {
		ops = append(ops, Object{"op": "test", "path": "/metadata/labels/tier", "value": "front"})
	}
	return one(g.patch(types.JSONPatchType, ops, nameOf(o)))
}

// apply sends a variant of the manifest, or next to nothing, which gives up
// the manager's fields.
func apply(g *generator, o Object) []Step {
	body := g.edit(o).applyTo(o)
	if g.chance(0.2) {
		body = g.metadataEdit().applyTo(g.named(Object{}, nameOf(o)))
	}
	return one(g.maybeForced(g.patch(types.ApplyPatchType, body, nameOf(o))))
}

func (g *generator) maybeForced(r Request) Request {
	if g.chance(0.4) {
		return r.with("force", "true")
	}
	return r
}

func writeStatus(g *generator, o Object) []Step {
	switch {
	case !g.kind.Status:
		return one(g.request(http.MethodPut, o, nameOf(o), "status"))
	case g.chance(0.4):
		return []Step{g.updateStatus(o)}
	case g.chance(0.5):
		return one(g.patch(types.MergePatchType, Object{"status": g.status()}, nameOf(o), "status"))
	}
	return one(g.maybeForced(g.patch(types.ApplyPatchType, g.named(Object{"status": g.status()}, nameOf(o)), nameOf(o), "status")))
}

func scale(g *generator, o Object) []Step {
	if !g.kind.Scale {
		return update(g, o)
	}
	spec := Object{"replicas": pick[int64](g.source, -1, 0, 2, 3, 7)}
	whole := Object{"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": Object{"name": nameOf(o)}, "spec": spec}
	return []Step{fixed(pick(g.source,
		g.request(http.MethodPut, whole, nameOf(o), "scale"),
		g.patch(types.MergePatchType, Object{"spec": spec}, nameOf(o), "scale"),
		g.maybeForced(g.patch(types.ApplyPatchType, whole, nameOf(o), "scale")),
	)), fixed(g.request(http.MethodGet, nil, nameOf(o)))}
}

const metadataOnly = "application/json;g=meta.k8s.io;v=v1;as=PartialObjectMetadata"

func get(g *generator, o Object) []Step {
	r := g.request(http.MethodGet, nil, nameOf(o), pick(g.source, "", "", "", "status", "scale"))
	if g.chance(0.3) {
		r = g.request(http.MethodGet, nil, nameOf(o))
		r.Accept = metadataOnly
	}
	return one(r)
}

var requirements = []string{"", ",tier=front", ",tier!=front", ",tier in (front,back)", ",!tier", ",tier in"}

func list(g *generator, o Object) []Step {
	r := g.encoding()(g.ownObjects(http.MethodGet, pick(g.source, requirements...)))
	if g.chance(0.2) {
		r.Accept = metadataOnly + "List"
	}
	if g.chance(0.5) {
		r = r.with("fieldSelector", pick(g.source, "metadata.name="+nameOf(o), "metadata.name!="+nameOf(o), "metadata.namespace="+Namespace,
			"status.phase=Pending", "spec.nodeName=", "spec.type=ClusterIP", "type=Opaque", "involvedObject.kind=Pod", "spec.unschedulable=true"))
	}
	return one(r)
}

// page writes between two pages, which must come from one snapshot.
func page(g *generator, o Object) []Step {
	first := g.ownObjects(http.MethodGet, "").with("limit", pick(g.source, "1", "2"))
	next := func(m *Memory) Request { return first.with("continue", m.nextPage) }
	return slices.Concat(one(first), pick[move](g.source, mergePatch, remove)(g, o), []Step{next})
}

func remove(g *generator, o Object) []Step {
	options := Object{}
	if g.chance(0.3) {
		options["propagationPolicy"] = pick(g.source, "Background", "Foreground", "Orphan")
	}
	if g.chance(0.3) {
		options["gracePeriodSeconds"] = pick[int64](g.source, 0, 600, 900)
	}
	if g.chance(0.1) {
		options["dryRun"] = []any{"All"}
	}
	precondition := pick(g.source, "", "", "", "uid", "resourceVersion")
	return []Step{func(m *Memory) Request {
		body := clone(options)
		if value := child(stored(m.first, o), "metadata")[precondition]; value != nil {
			body["preconditions"] = Object{precondition: value}
		}
		return g.request(http.MethodDelete, body, nameOf(o))
	}}
}

// release lets a deleted object go.
func release(g *generator, o Object) []Step {
	return one(g.patch(types.MergePatchType, Object{"metadata": Object{"finalizers": nil}}, nameOf(o)))
}

func deleteCollection(g *generator, _ Object) []Step {
	return one(g.ownObjects(http.MethodDelete, pick(g.source, ",tier=front", ",tier=back")))
}

func podSubresource(g *generator, o Object) []Step {
	if g.kind.Kind != "Pod" {
		return get(g, o)
	}
	meta := Object{"name": nameOf(o), "namespace": Namespace}
	binding := Object{"apiVersion": "v1", "kind": "Binding", "metadata": meta, "target": Object{"kind": "Node", "name": "node-a"}}
	eviction := Object{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": meta}
	return []Step{fixed(pick(g.source,
		g.request(http.MethodPost, binding, nameOf(o), "binding"),
		g.request(http.MethodPost, eviction, nameOf(o), "eviction"),
	)), fixed(g.request(http.MethodGet, nil, nameOf(o)))}
}

// misdirect makes the mistakes of a client with a bug.
func misdirect(g *generator, o Object) []Step {
	with := func(key string, value any) Object {
		return edit{place{path: []string{"metadata", key}}, value}.applyTo(o)
	}
	return one(pick(g.source,
		g.request(http.MethodPut, o, g.id+"-other"),
		g.request(http.MethodPost, with("namespace", "default")),
		g.request(http.MethodPost, with("resourceVersion", "1")),
		g.request(http.MethodPost, g.named(clone(samples.Smallest[g.kind.Kind]), "")),
		g.request(http.MethodPost, with("typo", true)).with("fieldValidation", "Strict"),
		g.request(http.MethodPost, o).with("dryRun", "Some"),
		g.patch(types.ApplyPatchType, o, nameOf(o)),
		g.patch(types.MergePatchType, Object{"metadata": Object{"uid": "other"}}, nameOf(o)),
		g.patch(types.MergePatchType, Object{"metadata": Object{"labels": "text"}}, nameOf(o)),
		g.patch("text/plain", o, nameOf(o)),
	))
}
