package generate

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"path"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// scriptLabel tells one script's objects from another's.
const scriptLabel = "script"

// A Script is a sequence of requests about one kind.
type Script struct {
	// ID is unique among scripts, and is part of their objects' names.
	ID, Kind string
	// Watches are opened before the first step.
	Watches []Request
	Steps   []Step
	// Last creates an object that every watch sees, after all other events.
	Last Request
}

// A Step makes a request from what one server has said so far, since each
// server has its own UIDs, resource versions and continue tokens.
type Step func(*Memory) Request

// Request is an HTTP request to an API server.
type Request struct {
	Method, Path        string
	Query               url.Values
	ContentType, Accept string
	// Body is JSON, or nil. With the content type Protobuf, it is to be sent as that.
	Body any
}

// Protobuf is the media type that client-go uses for built-in kinds.
const Protobuf = "application/vnd.kubernetes.protobuf"

func (r Request) with(key, value string) Request {
	query := url.Values{key: {value}}
	for key, values := range r.Query {
		query[key] = append(query[key], values...)
	}
	r.Query = query
	return r
}

// Memory is what a client has learnt from one server.
type Memory struct {
	first, latest map[string]Object
	nextPage      string
}

// Learn takes note of a successful reply.
func (m *Memory) Learn(r Request, reply Object) {
	meta := child(reply, "metadata")
	if _, isList := reply["items"]; isList {
		m.nextPage, _ = meta["continue"].(string)
	}
	name, _ := meta["name"].(string)
	if name == "" || r.Query.Has("dryRun") || reply["kind"] == "Scale" || reply["kind"] == "PartialObjectMetadata" {
		return
	}
	if m.first == nil {
		m.first, m.latest = map[string]Object{}, map[string]Object{}
	}
	if m.first[name] == nil {
		m.first[name] = reply
	}
	m.latest[name] = reply
}

type generator struct {
	*source
	id     string
	kind   kinds.Kind
	goType reflect.Type
}

// A Generator makes one of a seed's scripts. Attempts, which count from zero,
// differ only in the ID, so that a script can be played again on the same server.
type Generator func(seed uint64, index, attempt int) Script

func newGenerator(seed uint64, prefix rune, index, attempt int) *generator {
	g := &generator{
		source: &source{Rand: rand.New(rand.NewPCG(seed, uint64(prefix)<<32|uint64(index)))},
		id:     fmt.Sprintf("%c%d%s", prefix, index, strings.Repeat("x", attempt)),
	}
	g.kind, g.goType = lookUp(subjects[index%len(subjects)])
	return g
}

func (g *generator) request(method string, body any, below ...string) Request {
	prefix := "/apis/" + g.kind.GroupVersion().String()
	if g.kind.Group == "" {
		prefix = "/api/v1"
	}
	if g.kind.Namespaced {
		prefix += "/namespaces/" + Namespace
	}
	return Request{Method: method, Path: path.Join(prefix, g.kind.Resource, path.Join(below...)), Body: body}
}

// ownObjects asks for the script's objects that match further requirements.
func (g *generator) ownObjects(method, requirements string) Request {
	return g.request(method, nil).with("labelSelector", scriptLabel+"="+g.id+requirements)
}

func (g *generator) script(steps []Step, watchRequirements ...string) Script {
	last := g.named(clone(samples.Smallest[g.kind.Kind]), g.id+"-last")
	child(child(last, "metadata"), "labels")["tier"] = "front"
	s := Script{ID: g.id, Kind: g.kind.Kind, Steps: steps, Last: g.request(http.MethodPost, last)}
	for _, requirements := range watchRequirements {
		s.Watches = append(s.Watches, g.ownObjects(http.MethodGet, requirements).with("watch", "true").with("resourceVersion", "0"))
	}
	return s
}

func fixed(r Request) Step { return func(*Memory) Request { return r } }

// stored returns what a server last said of an object, or else its manifest.
func stored(known map[string]Object, manifest Object) Object {
	if o := known[nameOf(manifest)]; o != nil {
		return clone(o)
	}
	return clone(manifest)
}

func nameOf(o Object) string { return child(o, "metadata")["name"].(string) }

// encoding picks how a whole object and its reply travel.
func (g *generator) encoding() func(Request) Request {
	protobuf := g.kind.Kind != widgetKind.Kind && g.chance(0.3)
	return func(r Request) Request {
		if protobuf {
			r.ContentType, r.Accept = Protobuf, Protobuf
		}
		return r
	}
}

// OneObject is the life of one richly filled object, which is sometimes
// spoilt: create, read, update, write status, read and delete.
func OneObject(seed uint64, index, attempt int) Script {
	g := newGenerator(seed, 'o', index, attempt)
	g.density = pick(g.source, 0.1, 0.25, 0.4, 0.6)
	o := g.object(g.id)
	if g.chance(0.2) {
		g.spoil(o)
	}
	get := fixed(g.request(http.MethodGet, nil, nameOf(o)))
	steps := []Step{fixed(g.encoding()(g.request(http.MethodPost, o))), get, g.update(o), g.update(o)}
	if g.kind.Status {
		steps = append(steps, g.updateStatus(o))
	}
	return g.script(append(steps, get, fixed(g.request(http.MethodDelete, nil, nameOf(o)))), "")
}

func (g *generator) update(o Object) Step {
	e, encode := g.edit(o), g.encoding()
	return func(m *Memory) Request {
		return encode(g.request(http.MethodPut, e.applyTo(stored(m.latest, o)), nameOf(o)))
	}
}

// updateStatus sends an edit of the rest too, which the server must ignore.
func (g *generator) updateStatus(o Object) Step {
	status, e, encode := g.status(), g.edit(o), g.encoding()
	return func(m *Memory) Request {
		body := e.applyTo(stored(m.latest, o))
		body["status"] = status
		if g.kind.Kind == "Service" {
			// A PUT would make a real server create a Service that is missing,
			// with no address; see docs/conformance.md.
			return g.patch(types.MergePatchType, body, nameOf(o), "status")
		}
		return encode(g.request(http.MethodPut, body, nameOf(o), "status"))
	}
}
