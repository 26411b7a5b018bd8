// Package discovery answers the requests by which clients learn what a server
// serves: /version, and /api and /apis in both their aggregated and their
// per-group form.
package discovery

import (
	"cmp"
	"encoding/json"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"

	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/utils/lru"

	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

const aggregatedMedia = wire.JSON + ";g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"

type (
	group        = apidiscoveryv2.APIGroupDiscovery
	groupVersion = apidiscoveryv2.APIVersionDiscovery
)

// question is all that an answer depends on.
type question struct {
	types      *resource.Set
	path       string
	aggregated bool
}

// answers saves encoding the same documents for each process of each run.
var answers = lru.New(256)

// Serve answers a discovery request. It returns false, having written nothing,
// if the path is not one or names an unknown group.
func Serve(w http.ResponseWriter, r *http.Request, types *resource.Set) bool {
	q := question{types: types, path: strings.Trim(r.URL.Path, "/")}
	q.aggregated = (q.path == "api" || q.path == "apis") && strings.Contains(strings.ReplaceAll(r.Header.Get("Accept"), " ", ""), aggregatedMedia)
	answer, known := answers.Get(q)
	if !known {
		document := q.document()
		if document == nil {
			return false
		}
		answer, _ = json.Marshal(document) // API types always encode.
		answers.Add(q, answer)
	}
	w.Header().Set("Content-Type", wire.JSON)
	if q.aggregated {
		w.Header().Set("Content-Type", aggregatedMedia)
	}
	_, _ = w.Write(answer.([]byte)) // a client that has gone cannot be told
	return true
}

// document returns one of the API's types, or nil.
func (q question) document() any {
	parts := strings.Split(q.path, "/")
	core := parts[0] == "api"
	switch {
	case q.path == "version":
		return version.Info{
			Major: "1", Minor: strconv.Itoa(q.types.Version.Minor), GitVersion: "v" + q.types.Version.String(),
			GoVersion: runtime.Version(), Compiler: runtime.Compiler, Platform: runtime.GOOS + "/" + runtime.GOARCH,
		}
	case !core && parts[0] != "apis":
		return nil
	}
	groups := describe(q.types, core)
	switch {
	case q.aggregated:
		return apidiscoveryv2.APIGroupDiscoveryList{
			TypeMeta: metav1.TypeMeta{APIVersion: apidiscoveryv2.SchemeGroupVersion.String(), Kind: "APIGroupDiscoveryList"},
			Items:    groups,
		}
	case q.path == "api":
		return metav1.APIVersions{TypeMeta: metav1.TypeMeta{Kind: "APIVersions"}, Versions: []string{"v1"}}
	case q.path == "apis":
		list := metav1.APIGroupList{TypeMeta: typeMeta("APIGroupList")}
		for _, g := range groups {
			list.Groups = append(list.Groups, legacyGroup(g))
		}
		return list
	case core:
		parts = slices.Insert(parts, 1, "")
	}
	switch i := slices.IndexFunc(groups, func(g group) bool { return g.Name == parts[1] }); {
	case i >= 0 && len(parts) == 2:
		g := legacyGroup(groups[i])
		g.TypeMeta = typeMeta("APIGroup")
		return g
	case i >= 0 && len(parts) == 3:
		return resourcesOf(groups[i], parts[2])
	}
	return nil
}

func typeMeta(kind string) metav1.TypeMeta { return metav1.TypeMeta{APIVersion: "v1", Kind: kind} }

// describe returns the core group alone, or all the others.
func describe(types *resource.Set, core bool) (groups []group) {
	for _, t := range types.All() {
		if !t.Served() || (t.Group == "") != core {
			continue
		}
		g := findOrAdd(&groups, func(g group) bool { return g.Name == t.Group })
		g.Name = t.Group
		v := findOrAdd(&g.Versions, func(v groupVersion) bool { return v.Version == t.Version })
		v.Version, v.Freshness = t.Version, apidiscoveryv2.DiscoveryFreshnessCurrent
		v.Resources = append(v.Resources, describeType(t))
	}
	for _, g := range groups {
		slices.SortFunc(g.Versions, func(a, b groupVersion) int { return version.CompareKubeAwareVersionStrings(b.Version, a.Version) })
	}
	return groups
}

func findOrAdd[T any](list *[]T, match func(T) bool) *T {
	i := slices.IndexFunc(*list, match)
	if i < 0 {
		i = len(*list)
		*list = append(*list, *new(T))
	}
	return &(*list)[i]
}

func describeType(t *resource.Type) apidiscoveryv2.APIResourceDiscovery {
	d := apidiscoveryv2.APIResourceDiscovery{
		Resource: t.Resource, SingularResource: t.Singular(), ResponseKind: new(metav1.GroupVersionKind(t.GVK())),
		Scope: apidiscoveryv2.ScopeCluster, Verbs: t.Verbs(), ShortNames: t.ShortNames, Categories: t.Categories,
	}
	if t.Namespaced {
		d.Scope = apidiscoveryv2.ScopeNamespace
	}
	for _, sub := range t.Subresources() {
		d.Subresources = append(d.Subresources, apidiscoveryv2.APISubresourceDiscovery{
			Subresource: sub.Name, ResponseKind: new(metav1.GroupVersionKind(sub.Type.GVK())), Verbs: sub.Verbs,
		})
	}
	return d
}

func legacyGroup(g group) metav1.APIGroup {
	out := metav1.APIGroup{Name: g.Name}
	for _, v := range g.Versions {
		out.Versions = append(out.Versions, metav1.GroupVersionForDiscovery{GroupVersion: g.Name + "/" + v.Version, Version: v.Version})
	}
	out.PreferredVersion = out.Versions[0]
	return out
}

// resourcesOf returns an APIResourceList, or nil.
func resourcesOf(g group, name string) any {
	i := slices.IndexFunc(g.Versions, func(v groupVersion) bool { return v.Version == name })
	if i < 0 {
		return nil
	}
	list := metav1.APIResourceList{TypeMeta: typeMeta("APIResourceList"), GroupVersion: schema.GroupVersion{Group: g.Name, Version: name}.String()}
	for _, r := range g.Versions[i].Resources {
		namespaced := r.Scope == apidiscoveryv2.ScopeNamespace
		list.APIResources = append(list.APIResources, metav1.APIResource{
			Name: r.Resource, SingularName: r.SingularResource, Namespaced: namespaced, Kind: r.ResponseKind.Kind,
			Verbs: r.Verbs, ShortNames: r.ShortNames, Categories: r.Categories,
		})
		for _, sub := range r.Subresources {
			out := metav1.APIResource{Name: r.Resource + "/" + sub.Subresource, Namespaced: namespaced, Kind: sub.ResponseKind.Kind, Verbs: sub.Verbs}
			if sub.ResponseKind.Group != g.Name {
				out.Group, out.Version = sub.ResponseKind.Group, sub.ResponseKind.Version
			}
			list.APIResources = append(list.APIResources, out)
		}
	}
	slices.SortFunc(list.APIResources, func(a, b metav1.APIResource) int { return cmp.Compare(a.Name, b.Name) })
	return list
}
