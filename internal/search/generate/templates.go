package generate

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/search/draft"
)

func isPodSpec(value any) bool { return tree.As[string](value, "containers", "0", "name") != "" }

// podSpecs finds an object's pod specs by their shape, wherever it keeps them.
func podSpecs(o tree.Map) (paths []tree.Path) {
	tree.Walk(o, func(path tree.Path, value any) bool {
		if isPodSpec(value) {
			paths = append(paths, path)
		}
		return !isPodSpec(value)
	})
	return paths
}

// templates returns the paths of the pod specs' parents, where those can have
// metadata of their own.
func (s *story) templates(o tree.Map) (paths []tree.Path) {
	for _, spec := range podSpecs(o) {
		if len(spec) > 1 && spec.Last() == "spec" && s.accepts(o, spec.Parent().To("metadata", "annotations")) {
			paths = append(paths, spec.Parent())
		}
	}
	return paths
}

func (s *story) containerOf(o tree.Map, spec tree.Path) tree.Path {
	return spec.To("containers").At(s.Pick(len(tree.As[tree.List](o, spec.To("containers")...))))
}

// templateEdits are the things that users do to a pod spec, the commoner twice.
var templateEdits = []func(*story, tree.Map, tree.Path){
	(*story).setContainerPart, (*story).setPodPart, (*story).addMount, (*story).setMetadata,
	(*story).setContainerPart, (*story).removePart, (*story).removePart, (*story).addContainer, (*story).reorderPart,
}

func (s *story) editTemplate(o tree.Map) {
	if specs := podSpecs(o); len(specs) > 0 {
		choice.Of(s.Stream, templateEdits...)(s, o, choice.Of(s.Stream, specs...))
	}
}

func (s *story) enrichTemplates() {
	for range s.Pick(8) {
		editing((*story).editTemplate)(s)
	}
}

func (s *story) setContainerPart(o tree.Map, spec tree.Path) {
	name := choice.Of(s.Stream, tree.Keys(containerParts)...)
	s.set(o, s.containerOf(o, spec).To(name), containerParts[name](s))
}

func (s *story) setPodPart(o tree.Map, spec tree.Path) {
	name := choice.Of(s.Stream, tree.Keys(podParts)...)
	s.set(o, spec.To(name), podParts[name](s))
}

func (s *story) addContainer(o tree.Map, spec tree.Path) {
	s.set(o, spec.To("containers"), listOf[corev1.Container](s))
}

// set writes a value, if the CRD has room for it. An object in a list of one joins
// those that are there, in place of any that it would clash with.
func (s *story) set(o tree.Map, path tree.Path, value any) {
	value = conform(value, s.schemaAt(o, path))
	if value == nil || !s.accepts(o, path) {
		return
	}
	item := tree.As[tree.Map](value, "0")
	if item == nil {
		tree.Set(o, path, value)
		return
	}
	if path.Last() == "initContainers" {
		item["name"] = fmt.Sprint(item["name"], "-init") // It may not be a container's too.
	}
	list := tree.As[tree.List](o, path...)
	i := slices.IndexFunc(list, func(other any) bool {
		return slices.ContainsFunc([]string{"name", "mountPath", "key", "ip", "topologyKey"}, func(key string) bool {
			return item[key] != nil && item[key] == tree.Get(other, key)
		}) || reflect.DeepEqual(item, other)
	})
	if i < 0 {
		i = len(list)
	}
	tree.Set(o, path, slices.Replace(list, i, min(i+1, len(list)), any(item)))
}

func (s *story) addMount(o tree.Map, spec tree.Path) {
	volume, _ := filled[corev1.Volume](s).(tree.Map)
	s.mount(o, spec, volume, tree.Map{})
}

func (s *story) mount(o tree.Map, spec tree.Path, volume, mount tree.Map) {
	mount["name"], mount["mountPath"] = volume["name"], fmt.Sprint("/mnt/", volume["name"])
	if s.OneIn(3) {
		mount["readOnly"] = true
	}
	if s.accepts(o, spec.To("volumes")) {
		s.set(o, spec.To("volumes"), tree.List{volume})
		s.set(o, s.containerOf(o, spec).To("volumeMounts"), tree.List{mount})
	}
}

func (s *story) setMetadata(o tree.Map, spec tree.Path) {
	if slices.ContainsFunc(s.templates(o), func(t tree.Path) bool { return slices.Equal(t, spec.Parent()) }) {
		tree.Set(o, spec.Parent().To("metadata", choice.Of(s.Stream, "labels", "annotations"), "example.com/"+s.word()), s.word())
	}
}

// optional returns what can be taken from a pod spec and leave it valid.
func optional(o tree.Map, spec tree.Path) (paths []tree.Path) {
	tree.Walk(tree.Get(o, spec...), func(p tree.Path, _ any) bool {
		inContainer := len(p) > 2 && p[0] == "containers"
		switch {
		case len(p) == 1 && podParts[p[0]] != nil,
			len(p) == 2 && p[0] == "containers" && p[1] != "0",
			inContainer && len(p) == 3 && (containerParts[p[2]] != nil || p[2] == "envFrom"),
			inContainer && len(p) == 4 && slices.Contains([]string{"env", "volumeMounts", "resources", "securityContext"}, p[2]),
			inContainer && len(p) == 5 && p[2] == "resources" && (p[4] == "cpu" || p[4] == "memory"):
			paths = append(paths, spec.To(p...))
		}
		return len(p) < 5
	})
	for _, field := range []string{"labels", "annotations"} {
		for _, key := range tree.Keys(tree.As[tree.Map](o, spec.Parent().To("metadata", field)...)) {
			if strings.HasPrefix(key, "example.com/") {
				paths = append(paths, spec.Parent().To("metadata", field, key))
			}
		}
	}
	return paths
}

func (s *story) removePart(o tree.Map, spec tree.Path) {
	if paths := optional(o, spec); len(paths) > 0 {
		tree.Remove(o, choice.Of(s.Stream, paths...))
	}
}

func (s *story) reorderPart(o tree.Map, spec tree.Path) {
	var lists []tree.List
	tree.Walk(tree.Get(o, spec...), func(_ tree.Path, value any) bool {
		if list, _ := value.(tree.List); tree.As[tree.Map](list, "1") != nil {
			lists = append(lists, list)
		}
		return true
	})
	if len(lists) > 0 {
		s.reorder(choice.Of(s.Stream, lists...))
	}
}

// images returns the paths of the main images, or of where one could be set.
func (s *story) images(o tree.Map) (paths []tree.Path) {
	for _, spec := range podSpecs(o) {
		paths = append(paths, spec.To("containers", "0", "image"))
	}
	if len(paths) > 0 {
		return paths
	}
	set, unset := s.sites(o)
	return slices.DeleteFunc(slices.Concat(set, unset), func(p tree.Path) bool {
		at := s.schemaAt(o, p)
		takesText := at != nil && at.Type == "string"
		isText := takesText || tree.As[string](o, p...) != ""
		return !strings.HasSuffix(strings.ToLower(p.Last()), "image") || !isText
	})
}

// setImages changes all the main images, as a new version does, or one of them.
// Tags count up, so that the same inputs recur and their twins are remembered.
func (s *story) setImages(o tree.Map, registry string) {
	paths := s.images(o)
	if len(paths) > 1 && s.OneIn(3) {
		paths = []tree.Path{choice.Of(s.Stream, paths...)}
	}
	for _, path := range paths {
		repository, _, _ := strings.Cut(tree.As[string](o, path...), "@")
		tag := 0
		if i := strings.LastIndex(repository, ":"); i > strings.LastIndex(repository, "/") {
			tag, _ = strconv.Atoi(repository[i+1:]) // Any other tag counts as 0.
			repository = repository[:i]
		}
		repository = strings.TrimPrefix(repository, badRegistry)
		if repository == "" {
			repository = "example.com/app"
		}
		tree.Set(o, path, fmt.Sprint(registry, repository, ":", tag+1))
	}
}

func (s *story) newImages(o tree.Map) { s.setImages(o, "") }

// badRegistry is one that the simulated kubelet cannot pull from.
const badRegistry = "registry.invalid/"

// breakImage rolls out an image that cannot be pulled, and mostly corrects it.
func (s *story) breakImage() {
	s.withSubject(func(o tree.Map) {
		s.change(o, func(s *story, o tree.Map) { s.setImages(o, badRegistry) })
		switch broken := s.object(draft.Ref(o)); s.Pick(3) {
		case 0:
			s.write(broken, o)
		case 1:
			s.change(broken, (*story).newImages)
		}
	})
}

// editManyTimes outnumbers the ten revisions that are usually kept.
func (s *story) editManyTimes() {
	const edits = 12
	s.withSubject(func(o tree.Map) {
		for n := 0; n < edits && len(s.Steps) < 3*edits; n++ {
			before := len(s.Steps)
			s.change(s.object(draft.Ref(o)), (*story).newImages)
			if len(s.Steps) > before && n < edits-1 {
				s.Steps[len(s.Steps)-1].Hurried = true
				s.add(draft.Step{Kind: "advance", Value: s.seconds(0.1), Hurried: true})
			}
		}
	})
}

// stamp annotates a template as kubectl rollout restart does.
func (s *story) stamp(o tree.Map, template tree.Path) {
	tree.Set(o, template.To("metadata", "annotations", "kubectl.kubernetes.io/restartedAt"), fmt.Sprintf("2000-01-01T00:%02d:00Z", s.fresh()%60))
}

// restart uses the restart step, which demands that every pod restarts, only if
// there is one template. Of several, some may have no pods.
func (s *story) restart() {
	s.withSubject(func(o tree.Map) {
		switch templates := s.templates(o); {
		case len(templates) == 1 && len(podSpecs(o)) == 1:
			step := draft.Step{Kind: "restart", Value: tree.Map{"object": draft.Ref(o), "template": templates[0].String()}}
			if s.Allows(o, s.edited(o, step)) {
				s.add(step)
			}
		case len(templates) > 0:
			s.change(o, func(s *story, o tree.Map) { s.stamp(o, choice.Of(s.Stream, templates...)) })
		}
	})
}

// inflate makes an object larger than half of etcd's limit of 1.5 MiB, so that it
// fits once and not twice. Such a run is slow, so it has few pods.
func (s *story) inflate() {
	const argument, arguments = 16 << 10, 52
	s.withSubject(func(o tree.Map) {
		specs := podSpecs(o)
		if len(specs) == 0 {
			return
		}
		for _, path := range s.counts(o) {
			s.limit(draft.Ref(o), path, 1)
		}
		s.change(s.object(draft.Ref(o)), func(s *story, o tree.Map) {
			ballast := any(strings.Repeat("ballast ", argument/8-1) + "ballast")
			tree.Set(o, choice.Of(s.Stream, specs...).To("containers", "0", "args"), slices.Repeat(tree.List{ballast}, arguments))
		})
	})
}
