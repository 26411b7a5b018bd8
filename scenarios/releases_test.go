package scenarios_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/rollcheck/rollcheck/reference"
	"github.com/rollcheck/rollcheck/sim"
)

// sequences returns every way to go through three releases, returns included.
func sequences() (all [][]string) {
	for _, a := range reference.Releases() {
		for _, b := range reference.Releases() {
			for _, c := range reference.Releases() {
				if a != b && b != c {
					all = append(all, []string{a.Name, b.Name, c.Name})
				}
			}
		}
	}
	return all
}

// withReleases reads a scenario whose releases are called FIRST, SECOND and THIRD.
func withReleases(path string, names []string) *sim.Scenario {
	GinkgoHelper()
	text, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	named := strings.NewReplacer("FIRST", names[0], "SECOND", names[1], "THIRD", names[2]).Replace(string(text))
	s, err := sim.Parse(path, []byte(named))
	Expect(err).NotTo(HaveOccurred())
	return s
}

var _ = Describe("The correct operator", func() {
	for _, names := range sequences() {
		It(fmt.Sprint("restarts nothing through the releases ", names), func(ctx SpecContext) {
			passes(ctx, withReleases("testdata/releases.yaml", names))
		})
	}

	paths, err := filepath.Glob("testdata/operator/*.yaml")
	if err != nil || len(paths) == 0 {
		panic(fmt.Sprint("no scenarios in testdata/operator: ", err))
	}
	for _, path := range paths {
		It("passes "+path, func(ctx SpecContext) {
			s, err := sim.Load(path)
			Expect(err).NotTo(HaveOccurred())
			passes(ctx, s)
		})
	}
})
