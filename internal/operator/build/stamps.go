package build

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
)

// A stamp is a variable that the linker sets, with -X. Operators build the tags of their
// sidecars from one, so two releases that both lack it would seem to make the same pods.

// recipes are the files in which a project says how its releases are built.
var recipes = []string{"Makefile", "Dockerfile", ".goreleaser.yml", ".goreleaser.yaml"}

var (
	stampFlag = regexp.MustCompile(`(?:^|[\s"'=])-X[ =]+["']?([^\s="']+\.\w+)=`)
	// Other versions, such as that of the database to install, are not the release's.
	ownVersion = regexp.MustCompile(`(?i)^[^$]+\.(git|build|app|operator|release)?_?(version|tag)$`)
	variable   = regexp.MustCompile(`\$[({](\w+)[)}]`)
)

// linkerFlags returns the flags to link a release with, and the stamps that its recipes
// set and these do not. The release's own version is stamped wherever a recipe would.
// Then come the flags in GOFLAGS and the user's, so that they win.
func (b builder) linkerFlags(made build) (flags string, unstamped []string, err error) {
	inherited, err := b.inheritedLinkerFlags()
	if err != nil {
		return "", nil, err
	}
	given := strings.NewReplacer("{version}", made.version, "{commit}", made.commit).Replace(inherited + " " + b.ldflags)
	for _, stamp := range stampsOf(made.tree) {
		switch {
		case slices.Contains(stampsIn(given), stamp):
		case ownVersion.MatchString(stamp):
			flags += " -X " + stamp + "=" + made.version
		default:
			unstamped = append(unstamped, stamp)
		}
	}
	return strings.Join(strings.Fields(flags+" "+given), " "), unstamped, nil
}

// inheritedLinkerFlags returns those in GOFLAGS, which a flag on the command line would replace.
func (b builder) inheritedLinkerFlags() (flags string, err error) {
	setting, err := b.output("/", nil, "go", "env", "GOFLAGS")
	if err != nil {
		return "", err
	}
	words, err := shellwords.Parse(setting)
	for _, word := range words {
		if value, ok := strings.CutPrefix(strings.TrimLeft(word, "-"), "ldflags="); ok {
			flags = value
		}
	}
	return flags, err
}

// stampsOf returns the variables that a source's recipes stamp.
func stampsOf(tree string) (stamps []string) {
	for _, name := range recipes {
		text, err := os.ReadFile(filepath.Join(tree, name))
		if err != nil {
			continue
		}
		for _, stamp := range stampsIn(string(text)) {
			stamps = append(stamps, expand(stamp, string(text)))
		}
	}
	slices.Sort(stamps)
	return slices.Compact(stamps)
}

func stampsIn(text string) (stamps []string) {
	for _, m := range stampFlag.FindAllStringSubmatch(text, -1) {
		stamps = append(stamps, m[1])
	}
	return stamps
}

// expand fills in the variables that a recipe sets to one word, such as a package's path.
func expand(text, recipe string) string {
	const deepest = 4
	for range deepest {
		text = variable.ReplaceAllStringFunc(text, func(reference string) string {
			name := variable.FindStringSubmatch(reference)[1]
			setting := regexp.MustCompile(`(?m)^(?:export |ARG |ENV )?` + name + `\s*[:?]*=\s*"?([^\s"]+)"?\s*$`).FindStringSubmatch(recipe)
			if setting == nil {
				return reference
			}
			return setting[1]
		})
	}
	return text
}

// Stamped returns the variables that the linker sets in the command's program.
func (c *Command) Stamped() []string { return stampsIn(c.LinkerFlags) }
