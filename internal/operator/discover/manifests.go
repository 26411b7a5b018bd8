package discover

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/base/tree"
)

// UsualManifests is where kubebuilder keeps them.
const UsualManifests = "config/default"

const definitionKind = "CustomResourceDefinition"

// Manifests returns the paths that install the operator: its Deployment, its RBAC and its CRDs.
func (r Repository) Manifests() ([]string, error) {
	path := filepath.Join(r.Module, UsualManifests)
	var objects []*unstructured.Unstructured
	var err error
	if exists(path) {
		// If it is broken, another release's must not be compared with something else.
		objects, err = r.Install(path)
	}
	if !exists(path) || isBase(objects) {
		path, objects, err = r.searchManifests()
	}
	if err != nil {
		return nil, err
	}
	paths := []string{path}
	if !hasKind(objects, definitionKind) {
		paths = append(paths, r.searchDefinitions(grantedGroups(objects))...)
	}
	return r.fromModule(paths), nil
}

// form is how a candidate is written, in order of preference. A kustomization or a chart is
// the original, and a file is often generated from one of those.
type form int

const (
	kustomization form = iota
	chart
	plain
)

type installer struct {
	path string
	form form
}

var (
	installerName = regexp.MustCompile(`(?i)(^|/)(default|install(ation)?|deploy(ment)?s?|bundle|manifests)(\.\w+)?$`)
	// versioned matches what is kept of past releases, which would be the same for both.
	versioned = regexp.MustCompile(`\d+\.\d+`)
)

// searchManifests returns the first candidate that is a whole install.
func (r Repository) searchManifests() (string, []*unstructured.Unstructured, error) {
	candidates := slices.DeleteFunc(installersIn(r.list()), func(i installer) bool {
		return forTests.MatchString(r.place(i.path)) || versioned.MatchString(r.place(i.path))
	})
	sortByRank(candidates, func(i installer) rank {
		place := r.place(i.path)
		return rank{
			unless(relative(r.Module, i.path) == r.Earlier), unless(ships(place)), unless(within(r.Module, i.path)),
			int(i.form), unless(installerName.MatchString(place)), depth(place),
		}
	})
	var unreadable error
	for _, candidate := range candidates {
		objects, err := r.Install(candidate.path)
		if err == nil && installsOperator(objects) {
			return candidate.path, objects, nil
		}
		if err != nil && unreadable == nil {
			unreadable = fmt.Errorf("%s may be one, but cannot be read: %w", r.place(candidate.path), err)
		}
	}
	missing := fmt.Errorf("its source has no %s that can be installed as it is, and no other kustomization, chart or file with an operator's Deployment and RBAC; name the manifests with --install", UsualManifests)
	return "", nil, errors.Join(missing, unreadable)
}

func installersIn(c contents) (all []installer) {
	for _, path := range c.kustomizations {
		all = append(all, installer{path, kustomization})
	}
	for _, path := range c.charts {
		all = append(all, installer{path, chart})
	}
	for _, file := range c.files {
		folder := installer{filepath.Dir(file.path), plain}
		switch {
		case !file.kinds.HasAny("Deployment", "StatefulSet"):
		case file.kinds.HasAny("Role", "ClusterRole"):
			all = append(all, installer{file.path, plain})
		case !slices.Contains(all, folder) && !slices.Contains(c.kustomizations, folder.path):
			all = append(all, folder)
		}
	}
	return all
}

func hasKind(objects []*unstructured.Unstructured, kinds ...string) bool {
	return slices.ContainsFunc(objects, func(o *unstructured.Unstructured) bool { return slices.Contains(kinds, o.GetKind()) })
}

func installsOperator(objects []*unstructured.Unstructured) bool {
	// One with a ClusterServiceVersion is what a bundle for the Operator Lifecycle Manager is made from.
	standsAlone := !isBase(objects) && !hasKind(objects, "ClusterServiceVersion")
	return standsAlone && hasKind(objects, "Role", "ClusterRole") && slices.ContainsFunc(objects, runsOperator)
}

// isBase tells whether some manifests leave it to an overlay to give their service account a
// namespace. As they are, a cluster refuses them.
func isBase(objects []*unstructured.Unstructured) bool {
	lacksNamespace := func(subject any) bool {
		return tree.As[string](subject, "kind") == rbacv1.ServiceAccountKind && tree.As[string](subject, "namespace") == ""
	}
	return slices.ContainsFunc(objects, func(o *unstructured.Unstructured) bool {
		return o.GetKind() == "ClusterRoleBinding" && slices.ContainsFunc(tree.As[tree.List](o.Object, "subjects"), lacksNamespace)
	})
}

func runsOperator(o *unstructured.Unstructured) bool {
	if o.GetKind() != "Deployment" && o.GetKind() != "StatefulSet" {
		return false
	}
	names := o.GetName()
	for _, container := range tree.As[tree.List](o.Object, "spec", "template", "spec", "containers") {
		names += " " + tree.As[string](container, "name") + " " + tree.As[string](container, "image")
	}
	return operatorName.MatchString(names)
}

// grantedGroups returns the API groups that some roles have rules for.
func grantedGroups(objects []*unstructured.Unstructured) sets.Set[string] {
	groups := sets.New[string]()
	for _, o := range objects {
		for _, rule := range tree.As[tree.List](o.Object, "rules") {
			for _, group := range tree.As[tree.List](rule, "apiGroups") {
				groups.Insert(tree.As[string](group))
			}
		}
	}
	return groups
}

var definitionsFolder = regexp.MustCompile(`(?i)(^|[/_-])crds?/`)

// searchDefinitions returns files, or whole folders, that have each CRD of some groups once.
// A project may leave them out of its chart, or copy them in only when it packs that.
func (r Repository) searchDefinitions(groups sets.Set[string]) []string {
	files := slices.DeleteFunc(r.list().files, func(file dataFile) bool {
		place := r.place(file.path)
		return !file.kinds.Has(definitionKind) || forTests.MatchString(place) || versioned.MatchString(place)
	})
	sortByRank(files, func(file dataFile) rank {
		place := r.place(file.path)
		return rank{unless(!forDevelopers.MatchString(place)), unless(definitionsFolder.MatchString(place)), unless(ships(place)), unless(within(r.Module, file.path))}
	})
	defined := sets.New[string]()
	wanted := func(o *unstructured.Unstructured) bool {
		// A patch for a CRD has no versions.
		isWhole := o.GetKind() == definitionKind && tree.Get(o.Object, "spec", "versions") != nil
		return isWhole && groups.HasAny("*", tree.As[string](o.Object, "spec", "group")) && !defined.Has(o.GetName())
	}
	var paths []string
	for _, file := range files {
		objects, err := manifest.Files{}.Read(file.path)
		if err != nil || !all(objects, wanted) {
			continue
		}
		for _, o := range objects {
			defined.Insert(o.GetName())
		}
		paths = append(paths, file.path)
	}
	return wholeFolders(paths)
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// wholeFolders puts a folder in the place of its files, where it has no others. Then a file
// that a later release adds there is read too.
func wholeFolders(files []string) (paths []string) {
	for _, file := range files {
		folder := filepath.Dir(file)
		entries, _ := os.ReadDir(folder) // A file in it was just read.
		isWhole := all(entries, func(entry os.DirEntry) bool {
			return !manifest.IsData(entry.Name()) || slices.Contains(files, filepath.Join(folder, entry.Name()))
		})
		switch {
		case !isWhole:
			paths = append(paths, file)
		case !slices.Contains(paths, folder):
			paths = append(paths, folder)
		}
	}
	return paths
}
