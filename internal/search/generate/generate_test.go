package generate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/search/coverage"
	"github.com/rollcheck/rollcheck/internal/search/draft"
	"github.com/rollcheck/rollcheck/internal/simcluster/cluster"
)

func read(path string) []*unstructured.Unstructured {
	objects, err := manifest.Files{}.Read("../../../reference/" + path)
	if err != nil {
		panic(err)
	}
	return objects
}

var inputs = sync.OnceValue(func() Config {
	crd := read("config/v3/reference.rollcheck.dev_groupsets.yaml")
	return Config{Releases: []Release{{"old", crd}, {"new", crd}}, Samples: read("samples")}
})

var seen = coverage.Sighting{
	Watches: []string{"pods"}, Claims: []coverage.Claim{{Name: "data"}},
	Requests: []coverage.Request{{Step: 2, Verb: "create", Resource: "pods", Count: 2}, {Step: 2, Verb: "list", Resource: "pods", Count: 1}},
	Parts:    []coverage.Part{{Kind: "StatefulSet", Ref: "StatefulSet/db", Busy: 4}, {Kind: "Secret", Ref: "Secret/password"}},
}

// stories returns fresh scenarios, each followed by a variation of it.
func stories(t *testing.T, c Config, n uint64) (all []draft.Draft) {
	t.Helper()
	s, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	s.Learn([]Tried{{Seen: seen}, {Seen: seen}})
	for seed := range n {
		stream := choice.FromSeed(seed)
		d := s.Generate(stream)
		text := string(d.YAML(""))
		all = append(all, d, s.Vary(Tried{d, seen}, stream))
		if string(d.YAML("")) != text || string(s.Generate(choice.FromSeed(seed)).YAML("")) != text {
			t.Fatalf("seed %d gives another scenario the second time, or Vary changed the first", seed)
		}
	}
	return all
}

// forms returns every form that the subjects take in some scenarios.
func forms(t *testing.T, c Config, n uint64) (all []tree.Map) {
	t.Helper()
	space, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range stories(t, c, n) {
		s := space.newStory(&choice.Stream{})
		for _, step := range d.Steps {
			s.add(step)
			all = append(all, s.subjects()...)
		}
	}
	return all
}

func TestScenariosLoadAndUseEveryStep(t *testing.T) {
	var all strings.Builder
	for _, d := range stories(t, inputs(), 400) {
		if _, err := scenario.Parse(manifest.Files{}, "generated.yaml", d.YAML("a\x00 comment\nof two lines")); err != nil {
			t.Fatalf("%v\n%s", err, d.YAML(""))
		}
		all.Write(d.YAML(""))
	}
	for _, want := range strings.Fields(`release: overlap: scale: delete: kill: evict: crashContainer: unready: drain: lose: restore: cluster: sidecar: default:
		restart: hold: unhold: delay: expire: lost-reply priorities: faults: operator: advance: ownerReferences finalizers claims secretRef subPath move remove
		StatefulSet/db Orphan backup.example.com ephemeral-storage throttled timeout`) {
		if !strings.Contains(all.String(), want) {
			t.Errorf("no scenario has %q", want)
		}
	}
}

func TestEditedTemplatesAreValidPods(t *testing.T) {
	c, err := cluster.New(cluster.Options{})
	if err != nil {
		t.Fatal(err)
	}
	space, err := New(inputs())
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(150) {
		s, o := space.newStory(choice.FromSeed(seed)), tree.Clone(space.samples[0][0])
		for range 30 {
			choice.Of[edit](s.Stream, (*story).editTemplate, (*story).editTemplate, (*story).useConfig, (*story).writeOutPodDefault, (*story).respell)(s, o)
		}
		for _, spec := range podSpecs(o) {
			pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: "pod-", Namespace: "default"}}
			err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(tree.As[tree.Map](o, spec...), &pod.Spec, true)
			if err == nil {
				_, err = c.API.Create(t.Context(), pod)
			}
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
	}
}

func TestTheUsersPathsAreLeftToTheUser(t *testing.T) {
	c := inputs()
	c.Exclude, c.Pin = []string{".spec.roles[*].template.spec.containers[0].resources"}, map[string]any{".spec.replicas": 7}
	c.Generators = map[string]func(*rand.Rand) any{".spec.minAvailable": func(r *rand.Rand) any { return 40 + r.IntN(2) }}
	generated := map[any]bool{}
	for _, o := range forms(t, c, 150) {
		generated[tree.Get(o, "spec", "minAvailable")] = true
		kept := slices.ContainsFunc(podSpecs(o), func(spec tree.Path) bool {
			return tree.Get(o, spec.To("containers", "0", "resources", "limits", "memory")...) == "1Gi"
		})
		if tree.Get(o, "spec", "replicas") != int64(7) || !kept {
			t.Fatalf("got %v", o)
		}
	}
	if len(generated) != 3 || !generated[nil] || !generated[int64(40)] || !generated[int64(41)] {
		t.Errorf("minAvailable was %v", generated)
	}
}

func TestWithoutFeaturesOnlyTheSamplesAreInstalled(t *testing.T) {
	c := inputs()
	c.Without = Features()
	for _, d := range stories(t, c, 50) {
		if len(d.Steps) != 2 {
			t.Fatalf("got:\n%s", d.YAML(""))
		}
	}
}

func TestTheSweepFailsEachRequestInEachWay(t *testing.T) {
	s, err := New(inputs())
	if err != nil {
		t.Fatal(err)
	}
	rules := map[string]bool{}
	for _, d := range s.Sweep(Tried{s.Surveys()[0], seen}) {
		rules[string(draft.Draft{Steps: d.Steps[1:2]}.YAML(""))] = true
	}
	if want := 2*3 + 1; len(rules) != want {
		t.Errorf("got %d faults, want %d: %v", len(rules), want, rules)
	}
}

func TestTheOperatorIsCrashedAfterEachChangeThatTheSurveyLacks(t *testing.T) {
	s, err := New(Config{Releases: []Release{{"store", read("store/install")}}, Samples: read("store/samples/shop.yaml")})
	if err != nil {
		t.Fatal(err)
	}
	// In both scenarios, step 2 is the install and step 3 an edit.
	s.Learn([]Tried{{s.Surveys()[0], coverage.Sighting{Requests: []coverage.Request{
		{Step: 2, Verb: "patch", Resource: "configmaps", Count: 3, FirstChange: 1},
		{Step: 3, Verb: "patch", Resource: "configmaps", Count: 3},
		{Step: 3, Verb: "patch", Resource: "statefulsets", Count: 1, FirstChange: 1},
	}}}})
	edited := s.EveryField()[0]
	crashes := s.CrashesIn(Tried{edited, coverage.Sighting{Requests: []coverage.Request{
		{Step: 2, Verb: "create", Resource: "secrets", Count: 1, FirstChange: 1},
		{Step: 3, Verb: "patch", Resource: "services", Count: 1},
		{Step: 3, Verb: "patch", Resource: "configmaps", Count: 3, FirstChange: 2},
		{Step: 3, Verb: "patch", Resource: "statefulsets", Count: 1, FirstChange: 1},
	}}})
	if len(edited.Steps) != 4 || len(crashes) != 1 || len(crashes[0].Steps) != 4 {
		t.Fatalf("from %v got %v", edited, crashes)
	}
	wantInOrder(t, crashes[0], "fail: {verb: patch, resource: configmaps, as: crash, skip: 1}", "- patch:")
}

func TestEveryFieldIsChangedAndThenRemoved(t *testing.T) {
	s, err := New(Config{Releases: []Release{{"store", read("store/install")}}, Samples: read("store/samples/shop.yaml")})
	if err != nil {
		t.Fatal(err)
	}
	var edits []string
	for _, d := range s.EveryField() {
		for _, step := range d.Steps[d.Install()+1:] {
			for _, op := range step.Patch() {
				edits = append(edits, tree.As[string](op, "op")+" "+tree.As[string](op, "path"))
			}
		}
	}
	for _, path := range []string{"/spec/config/cache", "/spec/gateway/env/POOL", "/spec/gateway/podLabels/team", "/spec/gateway/maxReplicas"} {
		changed := slices.Contains(edits, "add "+path) || slices.Contains(edits, "replace "+path)
		if !changed || !slices.Contains(edits, "remove "+path) {
			t.Errorf("%s is not changed and removed: %q", path, edits)
		}
	}
}

// storeWithTwoReleases has had its survey, which saw two workloads and two Secrets.
func storeWithTwoReleases(t *testing.T) *Space {
	t.Helper()
	s, err := New(Config{Releases: []Release{{"old", read("store/install")}, {"new", read("store/install")}}, Samples: read("store/samples/shop.yaml")})
	if err != nil {
		t.Fatal(err)
	}
	var survey Tried
	for _, ref := range []string{"Deployment/gateway", "StatefulSet/rack", "Secret/password", "Secret/certificate"} {
		kind, _, _ := strings.Cut(ref, "/")
		survey.Seen.Parts = append(survey.Seen.Parts, coverage.Part{Kind: kind, Ref: ref})
	}
	s.Learn([]Tried{survey, survey})
	return s
}

// wantInOrder fails unless what a scenario does after its install has each of some texts in turn.
func wantInOrder(t *testing.T, d draft.Draft, texts ...string) {
	t.Helper()
	all := string(draft.Draft{Steps: d.Steps[d.Install()+1:]}.YAML(""))
	rest := all
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			t.Fatalf("want %q in order, got:\n%s", texts, all)
		}
	}
}

func TestTheTourDoesAThingToAllThatItFits(t *testing.T) {
	stops := storeWithTwoReleases(t).Tour(Tried{})
	for feature, want := range map[string][]string{
		"releases":       {"release: old", "release: new"},
		"zeros":          {"initialDelaySeconds: 0"},
		"tags":           {"Secret/backup", "Secret/password", "Secret/certificate", "operator: restart"},
		"part-restarts":  {"Deployment/gateway", "StatefulSet/rack", "operator: restart"},
		"part-deletions": {"Deployment/gateway", "StatefulSet/rack", "Secret/password"},
	} {
		t.Run(feature, func(t *testing.T) {
			wantInOrder(t, stops[slices.IndexFunc(stops, func(stop Stop) bool { return stop.Feature == feature })].Drafts[0], want...)
		})
	}
}

func TestAFieldIsChangedUnderTheOldReleaseAndRemovedUnderTheNew(t *testing.T) {
	first := storeWithTwoReleases(t).EveryField()[0]
	if release := first.Steps[0].Field("name"); release != "old" {
		t.Errorf("it starts on %q", release)
	}
	wantInOrder(t, first, "/spec/config/cache", "large", "release: new", "remove")
}

func TestASecretThatIsWrittenAsTextIsEditedAsItIsStored(t *testing.T) {
	s, err := New(Config{Releases: []Release{{"store", read("store/install")}}, Samples: read("store/samples/shop.yaml")})
	if err != nil {
		t.Fatal(err)
	}
	stops := s.Tour(Tried{})
	text := string(stops[slices.IndexFunc(stops, func(stop Stop) bool { return stop.Feature == "config" })].Drafts[0].YAML(""))
	if strings.Contains(text, "stringData") || !strings.Contains(text, encoded("first-key\n")) {
		t.Errorf("got:\n%s", text)
	}
}

func TestALastingClaimIsChosenOverAnEphemeralOne(t *testing.T) {
	space, err := New(inputs())
	if err != nil {
		t.Fatal(err)
	}
	const claim = "{type: object, properties: {accessModes: {type: array, items: {type: string}}, resources: {type: object}, storageClassName: {type: string}}}"
	var storage schema
	if err := yaml.Unmarshal([]byte("{type: object, properties: {ephemeral: "+claim+", template: "+claim+"}}"), &storage); err != nil {
		t.Fatal(err)
	}
	got := space.newStory(choice.FromSeed(0)).withClaim("storage", &storage, 0)
	if tree.Get(got, "ephemeral") != nil || tree.Get(got, "template") == nil {
		t.Errorf("got %v", got)
	}
}

func TestClaimSizesAreFoundByTheirNames(t *testing.T) {
	o := tree.Map{"spec": tree.Map{
		"size": int64(3), "cache": tree.Map{"size": "1Gi"}, "storage": tree.Map{"sizeGi": int64(2), "class": "fast"},
		"persistence": tree.Map{"storage": "500Mi"},
	}}
	var got []string
	for _, path := range claimSizes(o) {
		got = append(got, fmt.Sprint(path, " ", larger(tree.Get(o, path...))))
	}
	if want := []string{".spec.persistence.storage 1000Mi", ".spec.storage.sizeGi 4"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBadInput(t *testing.T) {
	for want, spoil := range map[string]func(*Config){
		`did you mean "scaling"?`:  func(c *Config) { c.Without = []string{"scalng"} },
		`did you mean "replicas"?`: func(c *Config) { c.Exclude = []string{".spec.replcas"} },
		"must start with a dot":    func(c *Config) { c.Pin = map[string]any{"spec": 1} },
		"the value pinned at":      func(c *Config) { c.Pin = map[string]any{".spec.replicas": t.Name} },
		"there is nothing to edit": func(c *Config) { c.Samples = read("config/v3/role.yaml") },
	} {
		c := inputs()
		spoil(&c)
		if _, err := New(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestPodsThatWantANodeEachGetMoreNodes(t *testing.T) {
	for nodeEach, want := range map[bool]int{false: 0, true: 12} {
		s, err := New(inputs())
		if err != nil {
			t.Fatal(err)
		}
		survey := Tried{Seen: coverage.Sighting{Pods: 4, NodeEach: nodeEach}}
		s.Learn([]Tried{survey, survey})
		written, err := scenario.Parse(manifest.Files{}, "smallest.yaml", s.Smallest().YAML(""))
		if err != nil || len(written.Cluster.Nodes) != want {
			t.Errorf("with a node each %t: want %d nodes in %s (%v)", nodeEach, want, s.Smallest().YAML(""), err)
		}
	}
}
