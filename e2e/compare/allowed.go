package compare

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcheck/rollcheck/e2e/generate"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// This file is every difference that is allowed. docs/conformance.md lists the same.

// A normaliser removes them from one server's replies. It numbers the values
// that the server makes up, in order of appearance. So the values may differ,
// but two that are equal on one server must be equal on the other: an update
// that changes nothing must keep its resource version.
type normaliser struct {
	version kinds.Version
	aliases map[string]string
}

func (n normaliser) alias(sort, value string) string {
	key := sort + " " + value
	if n.aliases[key] == "" {
		n.aliases[key] = fmt.Sprintf("<%s %d>", sort, len(n.aliases))
	}
	return n.aliases[key]
}

var (
	uids = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	// Times in 2020 are those that the generator sends, and must come back.
	times     = regexp.MustCompile(`"20([013-9]\d|2[1-9])-\d\d-\d\dT[\d:.]+Z"`)
	suffixes  = regexp.MustCompile(`(kube-api-access|-generated)-[a-z0-9]{5}\b`)
	indexes   = regexp.MustCompile(`\[\d+\]`)
	addresses = regexp.MustCompile(`"10\.96\.\d+\.\d+"`)
)

// normalise decodes a reply or an event, less what may differ.
func (n normaliser) normalise(text []byte) any {
	text = times.ReplaceAll(text, []byte(`"<time>"`))
	text = suffixes.ReplaceAll(text, []byte("$1-<suffix>"))
	text = addresses.ReplaceAll(text, []byte(`"<cluster IP>"`))
	var v any
	if json.Unmarshal(text, &v) != nil {
		return "<not JSON>"
	}
	return n.walk("", v)
}

func (n normaliser) walk(key string, v any) any {
	switch v := v.(type) {
	case generate.Object:
		simplify(v)
		if !n.version.AtLeast(34) {
			dropUnset(v)
		}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			v[key] = n.walk(key, v[key])
		}
	case []any:
		if key == "managedFields" { // A server orders these by time.
			slices.SortFunc(v, func(a, b any) int { return cmp.Compare(managerOf(a), managerOf(b)) })
		}
		for i := range v {
			v[i] = n.walk("", v[i])
		}
	case string:
		if key == "resourceVersion" {
			return n.alias("version", v)
		}
		return uids.ReplaceAllStringFunc(v, func(uid string) string { return n.alias("uid", uid) })
	case float64:
		if (key == "nodePort" || key == "healthCheckNodePort") && v >= 30000 && v < 33000 { // A dry run's are just past the range.
			return "<node port>"
		}
	}
	return v
}

func managerOf(entry any) string {
	e, _ := entry.(generate.Object)
	return fmt.Sprint(e["manager"], e["operation"], e["subresource"])
}

func simplify(o generate.Object) {
	kind, _ := o["kind"].(string)
	if finalizers, ok := o["finalizers"].([]any); ok && o["deletionTimestamp"] != nil && o["namespace"] == nil {
		// A real server shuffles those of a namespace that it deletes.
		slices.SortFunc(finalizers, func(a, b any) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	}
	if meta, ok := o["metadata"].(generate.Object); ok && strings.HasSuffix(kind, "List") {
		// A list's version counts the writes to the whole cluster.
		delete(meta, "resourceVersion")
		if meta["continue"] != nil && meta["continue"] != "" {
			meta["continue"] = "<token>"
		}
	}
	if kind == "Status" {
		delete(o, "message")
		if details, ok := o["details"].(generate.Object); ok {
			delete(details, "causes") // sameBlame compares these.
		}
	}
}

// dropUnset removes the unset fields that servers before 1.34 write out, as
// null or as an empty struct, and list in managedFields.
func dropUnset(o generate.Object) {
	maps.DeleteFunc(o, func(key string, v any) bool { return v == nil || key == "f:creationTimestamp" || key == "f:source" })
	if _, owned := o["."]; owned && len(o) == 1 {
		clear(o)
	}
}

// sameBlame tells whether two refusals are about the same thing. A real server
// often lists one mistake several times, and at several depths, so they need
// only one field in common, or a field and one of its parts.
func sameBlame(actual, simulated []byte) bool {
	want, got := blamed(actual), blamed(simulated)
	for _, w := range want {
		for _, g := range got {
			if w == g || within(w, g) || within(g, w) {
				return true
			}
		}
	}
	return len(want)+len(got) == 0
}

func within(part, whole string) bool {
	return strings.HasPrefix(part, whole+".") || strings.HasPrefix(part, whole+"[")
}

func blamed(status []byte) (fields []string) {
	var s struct {
		Details struct{ Causes []struct{ Field string } }
	}
	_ = json.Unmarshal(status, &s) // What is not a status blames nothing.
	for _, cause := range s.Details.Causes {
		fields = append(fields, indexes.ReplaceAllString(cause.Field, ""))
	}
	return fields
}
