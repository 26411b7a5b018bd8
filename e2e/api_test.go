//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/rollcheck/rollcheck/e2e/compare"
	"github.com/rollcheck/rollcheck/e2e/generate"
	"github.com/rollcheck/rollcheck/e2e/lockstep"
	"github.com/rollcheck/rollcheck/internal/realcluster/controlplane"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

var (
	objects   = flag.Int("objects", 2000, "how many objects to generate")
	sequences = flag.Int("sequences", 200, "how many request sequences to generate")
)

var _ = Describe("The API server", Label("api"), Ordered, ContinueOnFailure, func() {
	var actual *rest.Config
	var pair *compare.Pair

	BeforeAll(func(ctx SpecContext) {
		actual = startReal(ctx, version, controlplane.Options{}).Config()
		sim := simulated(apiserver.New(apiserver.Options{Version: version, Seed: *seed}))
		createFixtures(ctx, actual)
		createFixtures(ctx, sim)
		var err error
		pair, err = compare.NewPair(actual, sim, version)
		Expect(err).NotTo(HaveOccurred())
	})

	It("has the built-in kinds that a real one stores", func() {
		var table []string
		for _, k := range kinds.For(version) {
			table = append(table, fmt.Sprint(k.GroupVersionKind, k.Resource, k.ShortNames, k.Categories, k.Namespaced, k.Status, k.Scale))
		}
		Expect(table).To(ConsistOf(storedKinds(actual)))
	})

	It("treats generated objects as a real one does", Label("objects"), func(ctx SpecContext) {
		results := play(ctx, pair, generate.OneObject, *objects)
		created := 0
		for _, r := range results {
			if r.Codes[0] == http.StatusCreated {
				created++
			}
		}
		AddReportEntry("objects", fmt.Sprintf("%d created, %d refused", created, len(results)-created))
		if len(results) >= 100 && *only == "" {
			Expect(created).To(BeNumerically(">", len(results)/2), "too few objects were valid to compare their defaults")
			Expect(created).To(BeNumerically("<", len(results)*19/20), "too few objects were invalid to compare validation")
		}
	})

	It("answers generated request sequences as a real one does", Label("sequences"), func(ctx SpecContext) {
		play(ctx, pair, generate.Sequence, *sequences)
	})
})

// The two servers share a clock, but are asked one after the other. A write that changes
// nothing but a time in managedFields is a write only on a server that has reached the next
// second, so a difference in a script that spans two seconds may be the clock's. Such a
// script is played again, with the servers to itself from the start of a second. Any
// difference within one second counts at once.
const mostPlays = 3

type played struct {
	generate.Script
	compare.Result
	index, plays int
	err          error
	// spansSeconds is set if the clock's second changed during the last play.
	spansSeconds bool
}

func (p *played) play(ctx context.Context, pair *compare.Pair, generator generate.Generator, servers *sync.RWMutex) {
	once := func() {
		began := time.Now().Unix()
		p.Result, p.err = pair.Play(ctx, generator(*seed, p.index, p.plays))
		p.spansSeconds = time.Now().Unix() != began
		p.plays++
	}
	servers.RLock()
	once()
	servers.RUnlock()
	for p.err == nil && p.Difference != nil && p.spansSeconds && p.plays < mostPlays {
		GinkgoWriter.Printf("The second changed during %s, which differs at %s: %s\n", p.ID, p.Difference.At, p.Difference.Lines[0])
		servers.Lock()
		lockstep.AwaitNextSecond()
		once()
		servers.Unlock()
	}
}

// playAll plays the kinds side by side, which hides the time that a request spends
// between programs. Scripts of one kind take turns: whether a page is the last
// depends on the objects after it, selected or not.
func playAll(ctx context.Context, pair *compare.Pair, generator generate.Generator, count int) (all []*played) {
	byKind := map[string][]*played{}
	for i := range count {
		if p := (&played{Script: generator(*seed, i, 0), index: i}); chosen(p.ID, p.Kind) {
			all, byKind[p.Kind] = append(all, p), append(byKind[p.Kind], p)
		}
	}
	var wg sync.WaitGroup
	var servers sync.RWMutex
	for _, scripts := range byKind {
		wg.Go(func() {
			for _, p := range scripts {
				p.play(ctx, pair, generator, &servers)
				differs := p.Difference != nil && failFast()
				if p.err != nil || differs {
					return
				}
			}
		})
	}
	wg.Wait()
	return slices.DeleteFunc(all, func(p *played) bool { return p.plays == 0 })
}

// play fails the spec, at its end, with every script that showed a difference.
func play(ctx context.Context, pair *compare.Pair, generator generate.Generator, count int) (results []compare.Result) {
	var differences []string
	codes, events, replayed := map[int]int{}, 0, 0
	for _, p := range playAll(ctx, pair, generator, count) {
		Expect(p.err).NotTo(HaveOccurred(), "script %s", p.ID)
		results, events = append(results, p.Result), events+p.Events
		for _, code := range p.Codes {
			codes[code]++
		}
		if d := p.Difference; d != nil {
			differences = append(differences, fmt.Sprintf("%s (%s), %s\n    %s", p.ID, p.Kind, d.At, strings.Join(d.Lines, "\n    ")))
			if named(p.ID) {
				GinkgoWriter.Println(d.Transcript)
			}
		} else if p.plays > 1 {
			replayed++
		}
	}
	AddReportEntry("compared", fmt.Sprintf("%d scripts (%d played again, since the second changed), %d watch events, replies by status %v", len(results), replayed, events, codes))
	if len(differences) > 0 {
		Fail(fmt.Sprintf("%d of %d scripts differ; to see one in full, add -seed %d -only ID\n\n%s",
			len(differences), len(results), *seed, strings.Join(differences, "\n")), 1)
	}
	return results
}

// createFixtures returns once the fixtures can be used: a real server learns
// of them through informers.
func createFixtures(ctx context.Context, config *rest.Config) {
	client := dynamic.NewForConfigOrDie(config)
	for manifests := yaml.NewYAMLToJSONDecoder(bytes.NewReader(generate.Fixtures)); ; {
		var o unstructured.Unstructured
		err := manifests.Decode(&o)
		if errors.Is(err, io.EOF) {
			break
		}
		Expect(err).NotTo(HaveOccurred())
		resource, _ := meta.UnsafeGuessKindToResource(o.GroupVersionKind())
		Expect(client.Resource(resource).Namespace(o.GetNamespace()).Create(ctx, &o, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	}
	widgets := client.Resource(schema.GroupVersionResource{Group: "conformance.rollcheck.dev", Version: "v1", Resource: "widgets"})
	Eventually(widgets.List, "1m", "50ms").WithArguments(ctx, metav1.ListOptions{ResourceVersion: "0"}).ShouldNot(BeNil())
}

// storedKinds describes the generally available kinds that can be watched, and
// that client-go has types for.
func storedKinds(config *rest.Config) (stored []string) {
	_, lists, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerGroupsAndResources()
	Expect(err).NotTo(HaveOccurred())
	for _, list := range lists {
		has := func(name string) bool {
			return slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == name })
		}
		for _, r := range list.APIResources {
			kind := schema.FromAPIVersionAndKind(list.GroupVersion, r.Kind)
			if slices.Contains(r.Verbs, "watch") && scheme.Scheme.Recognizes(kind) && !strings.Contains(kind.Version, "beta") {
				stored = append(stored, fmt.Sprint(kind, r.Name, r.ShortNames, r.Categories, r.Namespaced, has(r.Name+"/status"), has(r.Name+"/scale")))
			}
		}
	}
	return stored
}
