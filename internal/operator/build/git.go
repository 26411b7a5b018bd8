package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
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
	if made.repository, made.absentSubmodules, err = b.checkOut(commit); err != nil {
		return made, fmt.Errorf("checking out %s: %w", ref, err)
	}
	made.here = filepath.Join(made.repository, prefix)
	folder := filepath.Join(made.here, pkg)
	if folder == made.repository {
		made.tree, made.pkg, err = operatorIn(folder)
	} else {
		made.tree, made.pkg, err = mainPackage(folder)
	}
	outside := err == nil && len(made.tree) < len(made.repository)
	if outside || errors.Is(err, errNoModule) || !exists(folder) {
		return made, fmt.Errorf("at %s, %s is not a folder of a Go module", ref, filepath.Join(prefix, pkg))
	}
	if err != nil {
		return made, fmt.Errorf("at %s: %w", ref, err)
	}
	made.origin, made.version, made.commit = made.pkg+" at "+ref, b.versionAt(ref), commit
	made.fixedAt = commit + strings.TrimPrefix(made.tree, made.repository)
	if !exists(filepath.Join(made.tree, "go.work")) && !exists(filepath.Join(made.repository, "go.work")) {
		made.goEnv = []string{"GOWORK=off"}
	}
	err = b.keepOnce(&made)
	return made, err
}

// releaseTags are the patterns of tags that are versions, the surest first. A repository
// may also tag its other modules, as in pkg/client/v1.2.0.
var releaseTags = [][]string{{"--match=v[0-9]*", "--match=[0-9]*.[0-9]*"}, {"--match=[0-9]*"}, {"--match=*"}}

// describe runs git describe on the release tags.
func (b builder) describe(args ...string) (text string, err error) {
	for _, patterns := range releaseTags {
		if text, err = b.git(nil, slices.Concat([]string{"describe", "--tags"}, patterns, args)...); err == nil {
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
	b.dir, made.version, made.repository = made.tree, untagged, made.tree
	commit, err := b.commit("HEAD")
	if err != nil {
		return
	}
	// This way up keeps any links in the tree's path.
	up, _ := b.git(nil, "rev-parse", "--show-cdup")
	made.repository = filepath.Join(made.tree, up)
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

// Clone is the git repository that a folder is in.
type Clone struct {
	// Top is the way from the folder to the repository's top, and Folder the way back.
	Top, Folder string
	// Branch is the one that changes are merged into.
	Branch     string
	Submodules bool
}

// CloneOf returns false for a folder that is in none.
func CloneOf(ctx context.Context, dir string) (Clone, bool) {
	b := builder{ctx: ctx, dir: dir}
	top, err := b.git(nil, "rev-parse", "--show-cdup")
	if err != nil {
		return Clone{}, false
	}
	// Each of these is empty if git does not know.
	prefix, _ := b.git(nil, "rev-parse", "--show-prefix")
	upstream, _ := b.git(nil, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
	current, _ := b.git(nil, "branch", "--show-current")
	return Clone{
		Top: path.Clean(top), Folder: path.Clean(prefix), Branch: cmp.Or(strings.TrimPrefix(upstream, "origin/"), current, "main"),
		Submodules: exists(filepath.Join(dir, top, ".gitmodules")),
	}, true
}
