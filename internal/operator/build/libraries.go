package build

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
)

const (
	apiModule       = "k8s.io/api"
	machineryModule = "k8s.io/apimachinery"
	runtimeModule   = "sigs.k8s.io/controller-runtime"
	// runtimeLag is how far controller-runtime's minor version is behind that of the libraries
	// that it is made for: v0.21 goes with v0.33. Its README has the table.
	runtimeLag = 12
)

// requirements are the part of a go.mod that names libraries, as go mod edit -json prints it.
type requirements struct {
	Require []module
	Replace []struct{ Old, New module }
}

func (b builder) readRequirements(tree string) (m requirements, err error) {
	text, err := b.output(tree, []string{"GOWORK=off"}, "go", "mod", "edit", "-json")
	if err != nil {
		return m, err
	}
	return m, json.Unmarshal([]byte(text), &m)
}

// versionOf returns the version of a module that is in effect, or nil.
func (m requirements) versionOf(path string) *version.Version {
	var text string
	for _, required := range m.Require {
		if required.Path == path {
			text = required.Version
		}
	}
	for _, r := range m.Replace {
		if r.Old.Path == path && r.New.Path == path && text != "" {
			text = r.New.Version
		}
	}
	// A module that is not required has no version to parse.
	v, _ := version.ParseSemantic(text)
	return v
}

// raising is one way of raising libraries: the versions to get, as MODULE@VERSION.
type raising struct {
	name    string
	modules []string
	// keepsClient is set if client-go stays as it is.
	keepsClient bool
}

// raisings returns the ways to reach a version of k8s.io/api, the most complete first.
func (m requirements) raisings(target *version.Version) []raising {
	at := "@v" + target.String()
	// Kubernetes publishes its own modules together, as v0.MINOR.PATCH. Others under k8s.io,
	// such as klog and utils, have other numbers, and rise as far as those require.
	const oldestMinor = 17
	var staged []string
	for _, required := range m.Require {
		v := m.versionOf(required.Path)
		if !strings.HasPrefix(required.Path, "k8s.io/") || v == nil || v.Minor() < oldestMinor || v.Minor() > target.Minor() {
			continue
		}
		if required.Path == "k8s.io/kubernetes" {
			staged = append(staged, required.Path+"@v"+target.WithMajor(1).String())
		} else if v.Major() == 0 {
			staged = append(staged, required.Path+at)
		}
	}
	var all []raising
	if m.versionOf(runtimeModule) != nil {
		runtime := fmt.Sprintf("v0.%d", target.Minor()-runtimeLag)
		all = append(all, raising{name: "k8s.io/* v" + target.String() + " and controller-runtime " + runtime, modules: append(slices.Clip(staged), runtimeModule+"@"+runtime)})
	}
	all = append(all, raising{name: "k8s.io/* v" + target.String(), modules: staged})
	types := slices.DeleteFunc(slices.Clone(staged), func(name string) bool { return name != apiModule+at && name != machineryModule+at })
	if len(types) < len(staged) {
		all = append(all, raising{name: "k8s.io/api and apimachinery v" + target.String(), modules: types, keepsClient: true})
	}
	return all
}

var libraryVersion = regexp.MustCompile(`^v?[01](\.\d+)(\.\d+(-[\w.]+)?)?$`)

// ValidateLibraries checks a version of the Kubernetes libraries, as a user wrote it.
func ValidateLibraries(wanted string) error {
	if wanted != "" && !libraryVersion.MatchString(wanted) {
		return fmt.Errorf("%q is not a version of the Kubernetes libraries, such as 1.34, v0.34 or v0.34.1", wanted)
	}
	return nil
}

// chooseVersion returns the one of k8s.io/api to raise to. Unless one is wanted, that is the
// newest of the next minor version, and nil if there is none yet.
func chooseVersion(current *version.Version, wanted string, published []string) (*version.Version, error) {
	minor, patch := fmt.Sprint(".", current.Minor()+1), ""
	if m := libraryVersion.FindStringSubmatch(wanted); m != nil {
		minor, patch = m[1], m[2]
	}
	var newest *version.Version
	for _, text := range published {
		v, err := version.ParseSemantic(text)
		if err != nil {
			continue
		}
		isOfMinor := patch == "" && strings.HasPrefix(text, "v0"+minor+".") && v.PreRelease() == ""
		fits := isOfMinor || text == "v0"+minor+patch
		if fits && (newest == nil || newest.LessThan(v)) {
			newest = v
		}
	}
	switch {
	case newest == nil && wanted != "":
		return nil, fmt.Errorf("%s has no release v0%s%s", apiModule, minor, patch)
	case newest != nil && !current.LessThan(newest):
		return nil, fmt.Errorf("it has %s v%s already, so v%s would raise nothing", apiModule, current, newest)
	}
	return newest, nil
}
