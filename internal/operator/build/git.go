package build

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
)

const fetchAdvice = "a shallow clone has few refs: git fetch --tags --unshallow"

func (b builder) git(env []string, args ...string) (string, error) {
	return b.output(b.dir, env, append([]string{"git"}, args...)...)
}

func (b builder) commit(ref string) (string, error) {
	return b.git(nil, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
}

// fromGit builds a package as it was at a ref. It touches neither the working
// tree nor the index.
func (b builder) fromGit(pkg, ref string) (made build, err error) {
	prefix, err := b.git(nil, "rev-parse", "--show-prefix")
	if err != nil {
		return made, fmt.Errorf("looking for the git ref %s: %w", ref, err)
	}
	commit, err := b.commit(ref)
	if err != nil {
		return made, fmt.Errorf("this repository has no ref %s (%s)", ref, fetchAdvice)
	}
	checkout, err := b.checkOut(commit)
	if err != nil {
		return made, fmt.Errorf("checking out %s: %w", ref, err)
	}
	folder := filepath.Join(checkout, prefix, pkg)
	if made.tree, err = moduleRoot(folder); err != nil || len(made.tree) < len(checkout) || !exists(folder) {
		return made, fmt.Errorf("at %s, %s is not a folder of a Go module", ref, filepath.Join(prefix, pkg))
	}
	if made.pkg, err = mainPackage(made.tree, folder); err != nil {
		return made, err
	}
	made.origin, made.version, made.commit = made.pkg+" at "+ref, b.versionAt(ref), commit
	made.fixedAt = commit + strings.TrimPrefix(made.tree, checkout)
	var env []string
	if !exists(filepath.Join(made.tree, "go.work")) && !exists(filepath.Join(checkout, "go.work")) {
		env = []string{"GOWORK=off"}
	}
	err = b.compileOnce(&made, env)
	return made, err
}

// releaseTags are the patterns of tags that are versions, the surest first. A repository
// may also tag its other modules, as in pkg/client/v1.2.0.
var releaseTags = []string{"v[0-9]*", "[0-9]*", "*"}

// describe runs git describe on the release tags.
func (b builder) describe(args ...string) (text string, err error) {
	for _, pattern := range releaseTags {
		if text, err = b.git(nil, append([]string{"describe", "--tags", "--match", pattern}, args...)...); err == nil {
			break
		}
	}
	return text, err
}

// NewestTag returns the latest release that the commit in a folder descends from.
func NewestTag(ctx context.Context, dir string) (string, error) {
	b := builder{ctx: ctx, dir: dir}
	if _, err := b.commit("HEAD"); err != nil {
		return "", errors.New("this folder is not in a git repository with a commit")
	}
	tag, err := b.describe("--abbrev=0")
	if err != nil {
		return "", fmt.Errorf("this repository has no tag (%s)", fetchAdvice)
	}
	return tag, nil
}

// untagged is the version of sources that no tag comes before.
const untagged = "v0.0.0"

// versionAt returns what a release made at a ref would call itself.
func (b builder) versionAt(ref string) string {
	if _, err := b.commit("refs/tags/" + ref); err == nil {
		return path.Base(ref)
	}
	commit, _ := b.commit(ref)
	if version, err := b.describe(commit); err == nil {
		return path.Base(version)
	}
	return fmt.Sprintf("%s-g%.7s", untagged, commit)
}

// describeWorkingTree fills in what git knows, if the tree is in a repository.
func (b builder) describeWorkingTree(made *build) {
	b.dir, made.version = made.tree, untagged
	commit, err := b.commit("HEAD")
	if err != nil {
		return
	}
	made.commit, made.version = commit, b.versionAt(commit)
	// A file that is new counts only if it is code. rollcheck.yaml and reports do not.
	changed, err := b.git(nil, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no")
	added, _ := b.git(nil, "ls-files", "--others", "--exclude-standard", "--", "*.go")
	if err != nil || changed+added != "" {
		made.version += "-dirty"
		return
	}
	prefix, _ := b.git(nil, "rev-parse", "--show-prefix")
	made.fixedAt = strings.TrimSuffix(commit+"/"+prefix, "/")
}

// checkOut takes the whole repository, since a module may replace others in it.
func (b builder) checkOut(commit string) (string, error) {
	checkout, err := Cached("trees", commit)
	if err != nil || exists(checkout) {
		return checkout, err
	}
	if b.dir, err = b.git(nil, "rev-parse", "--show-toplevel"); err != nil {
		return "", err
	}
	return checkout, produce(checkout, func(scratch, result string) error {
		index := []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index"), "GIT_LFS_SKIP_SMUDGE=1"}
		if _, err := b.git(index, "read-tree", "--no-sparse-checkout", commit); err != nil {
			return err
		}
		_, err := b.git(index, "checkout-index", "--all", "--prefix", result+"/")
		return err
	})
}
