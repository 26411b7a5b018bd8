package discover

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/manifest"
)

// UsualSamples is where kubebuilder keeps them.
const UsualSamples = "config/samples"

// Samples are objects to try a release on.
type Samples struct {
	Paths []string
	// Lacking has the kinds that seem to have pods, and are not among them.
	Lacking []string
}

// Samples returns kubebuilder's folder if that will do as it is. Otherwise it returns the
// best file for each kind that has pods, with the files of the objects that it names.
func (r Repository) Samples(manifests []*unstructured.Unstructured) (Samples, error) {
	s := sampleSearch{Repository: r, custom: customKindsOf(manifests), parsed: map[string][]*unstructured.Unstructured{}}
	wanted := s.custom.withPods()
	isReal := func(o *unstructured.Unstructured) bool { return slices.Contains(wanted, o.GetKind()) && !isStub(o) }
	usualFolder := filepath.Join(r.Module, UsualSamples)
	chosen := []string{usualFolder}
	if usual := s.read(usualFolder); !slices.ContainsFunc(usual, isReal) || slices.ContainsFunc(usual, neverRests) {
		chosen = s.choose(wanted)
	}
	switch {
	case len(chosen) > 0:
		return Samples{Paths: r.fromModule(chosen), Lacking: s.lacking(wanted, chosen)}, nil
	case exists(usualFolder):
		// A webhook may fill in what they lack. If not, the cluster will say what is wrong.
		return Samples{Paths: []string{UsualSamples}}, nil
	case len(wanted) == 0:
		return Samples{}, fmt.Errorf("its source has no %s, and its manifests have no CRD whose objects to look for; name the samples with -f", UsualSamples)
	}
	return Samples{}, fmt.Errorf("its source has no %s, and no other file with a valid %s; name the samples with -f", UsualSamples, strings.Join(wanted, " or "))
}

type sampleSearch struct {
	Repository
	custom customKinds
	files  []dataFile
	parsed map[string][]*unstructured.Unstructured
}

// read returns nothing for a path unless the cluster would take all that is there.
func (s *sampleSearch) read(path string) []*unstructured.Unstructured {
	objects, known := s.parsed[path]
	if known {
		return objects
	}
	objects, err := manifest.Files{}.ReadSamples(path)
	if err != nil || !all(objects, s.custom.accept) {
		objects = nil
	}
	s.parsed[path] = objects
	return objects
}

func (s *sampleSearch) readAll(paths []string) (objects []*unstructured.Unstructured) {
	for _, path := range paths {
		objects = append(objects, s.read(path)...)
	}
	return objects
}

func (s *sampleSearch) lacking(wanted, chosen []string) []string {
	return slices.DeleteFunc(slices.Clone(wanted), func(kind string) bool { return hasKind(s.readAll(chosen), kind) })
}

// choose takes the kinds whose samples stand alone first, since others may name those. One
// that is unlikely to have pods would only make the run inconclusive, so it is taken only if
// there is no other at all.
func (s *sampleSearch) choose(wanted []string) (chosen []string) {
	// Larger files are bundles of CRDs, or of a whole application.
	const largest = 64 << 10
	s.files = slices.DeleteFunc(s.list().files, func(file dataFile) bool { return file.size > largest })
	for {
		options := s.options(s.lacking(wanted, chosen), chosen)
		if len(options) == 0 {
			return chosen
		}
		sortByRank(options, s.rankOf)
		best := options[0]
		if len(chosen) > 0 && !best.isPromising() {
			return chosen
		}
		chosen = append(chosen, best.paths...)
	}
}

// option is a file with a sample, and the files that it needs beside those already chosen.
type option struct {
	file  dataFile
	paths []string
	// doubts counts references that lead nowhere, and other obstacles.
	doubts           int
	stub, replicated bool
	// plain is set if the file is named for its sample's kind alone.
	plain bool
}

func (o option) isPromising() bool { return o.doubts == 0 && !o.stub }

func (s *sampleSearch) options(kinds, chosen []string) (options []option) {
	for _, file := range s.files {
		if !file.kinds.HasAny(kinds...) {
			continue
		}
		subjects := slices.DeleteFunc(slices.Clone(s.read(file.path)), func(o *unstructured.Unstructured) bool {
			return !slices.Contains(kinds, o.GetKind())
		})
		if len(subjects) == 0 {
			continue
		}
		o := option{file: file, stub: all(subjects, isStub), replicated: slices.ContainsFunc(subjects, isReplicated)}
		o.plain = slices.ContainsFunc(subjects, func(subject *unstructured.Unstructured) bool { return isNamedFor(file.path, subject.GetKind()) })
		o.paths, o.doubts = s.withNeeds(file.path, chosen)
		if !hasNamesakes(s.readAll(slices.Concat(chosen, o.paths))) {
			options = append(options, o)
		}
	}
	return options
}

// withNeeds returns a file, and those near it that have the objects it names, and theirs.
func (s *sampleSearch) withNeeds(file string, chosen []string) (paths []string, doubts int) {
	paths = []string{file}
	for i := 0; i < len(paths); i++ {
		for _, o := range s.read(paths[i]) {
			doubts += obstacles(o)
			for _, needed := range referencesOf(o, s.custom) {
				if slices.ContainsFunc(s.readAll(slices.Concat(chosen, paths)), needed.isTo) {
					continue
				}
				if provider := s.provider(needed, filepath.Dir(file)); provider != "" {
					paths = append(paths, provider)
				} else if !needed.mayBeAbsent {
					doubts++
				}
			}
		}
	}
	return paths, doubts
}

// provider returns the smallest file in or below a folder that has an object, or "".
func (s *sampleSearch) provider(needed reference, folder string) string {
	var best dataFile
	for _, file := range s.files {
		isBetter := best.path == "" || file.size < best.size
		mayHave := within(folder, file.path) && file.kinds.HasAny(needed.kinds...)
		if isBetter && mayHave && slices.ContainsFunc(s.read(file.path), needed.isTo) {
			best = file
		}
	}
	return best.path
}

// hasNamesakes tells whether some objects could not all be in one cluster.
func hasNamesakes(objects []*unstructured.Unstructured) bool {
	keys := sets.New[kube.Key]()
	for _, o := range objects {
		keys.Insert(kube.KeyOf(o))
	}
	return keys.Len() < len(objects)
}

// filler matches what in a file's name says nothing of its contents.
var filler = regexp.MustCompile(`(?i)[-_.]|sample|example`)

// isNamedFor tells whether a file has the name of a kind, as web-app.sample.yaml has that of
// WebApp. Such a file shows the kind's usual use. One with a further word shows a
// feature, which may need more of the pods or the cluster than a first run can give.
func isNamedFor(path, kind string) bool {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	return strings.EqualFold(filler.ReplaceAllString(name, ""), kind)
}

var firstExample = regexp.MustCompile(`(?i)simple|basic|minimal|hello|getting-started|quick-?start`)

func (s *sampleSearch) rankOf(o option) rank {
	place := s.place(o.file.path)
	return rank{
		unless(!o.stub), o.doubts,
		unless(!forTests.MatchString(place)), unless(forReaders.MatchString(place)), unless(within(s.Module, o.file.path)),
		unless(strings.HasPrefix(place, "config/")), unless(o.plain), unless(o.replicated), unless(firstExample.MatchString(place)),
		len(o.paths), o.file.size,
	}
}
