package source

import (
	"fmt"
	"path/filepath"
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
	path := filepath.Join(checkout, prefix, pkg)
	if made.tree, err = moduleRoot(path); err != nil || len(made.tree) < len(checkout) || !exists(path) {
		return made, fmt.Errorf("at %s, %s is not a folder of a Go module", ref, filepath.Join(prefix, pkg))
	}
	if made.program, err = b.kept(commit, filepath.Join(prefix, pkg)); err != nil || exists(made.program) {
		return made, err
	}
	local, err := mainPackage(made.tree, path)
	if err != nil {
		return made, err
	}
	var env []string
	if !exists(filepath.Join(made.tree, "go.work")) && !exists(filepath.Join(checkout, "go.work")) {
		env = []string{"GOWORK=off"}
	}
	return made, b.compile(local+" at "+ref, made.program, made.tree, local, env)
}

// checkOut takes the whole repository, since a module may replace others in it.
func (b builder) checkOut(commit string) (string, error) {
	checkout, err := cached("trees", commit)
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
