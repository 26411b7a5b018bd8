package build

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"
)

// part is a repository or one of its submodules, at a commit.
type part struct {
	// folder is where it belongs, from the top of the repository.
	folder, commit string
	// clone is the folder in which git has that commit.
	clone string
}

// checkOut takes the whole repository, since a module may replace others in it. It also
// returns the submodules that it had to leave empty, which may not be needed.
func (b builder) checkOut(commit string) (checkout string, absent []string, err error) {
	top, err := b.git(nil, "rev-parse", "--show-toplevel")
	if err != nil {
		return "", nil, err
	}
	parts, absent, err := b.partsOf(part{commit: commit, clone: top})
	if err != nil {
		return "", nil, err
	}
	var key []string
	for _, p := range parts {
		key = append(key, p.commit)
	}
	checkout, err = Keep("trees", key, func(scratch Scratch) error {
		b.group = scratch.group
		for i, p := range parts {
			b.dir = p.clone
			index := []string{"GIT_INDEX_FILE=" + filepath.Join(scratch.Folder, fmt.Sprint("index-", i)), "GIT_LFS_SKIP_SMUDGE=1"}
			if _, err := b.git(index, "read-tree", "--no-sparse-checkout", "--no-recurse-submodules", p.commit); err != nil {
				return err
			}
			if _, err := b.git(index, "checkout-index", "--all", "--prefix", filepath.Join(scratch.Result, p.folder)+"/"); err != nil {
				return err
			}
		}
		return nil
	})
	return checkout, absent, err
}

// partsOf returns a part, and then its submodules at any depth. Those whose commits are not
// in the user's clone are absent: to fetch them would change it.
func (b builder) partsOf(whole part) (parts []part, absent []string, err error) {
	b.dir = whole.clone
	listing, err := b.git(nil, "ls-tree", "-r", "-d", "-z", whole.commit)
	if err != nil {
		return nil, nil, err
	}
	parts = []part{whole}
	for line := range strings.SplitSeq(listing, "\x00") {
		entry, isSubmodule := strings.CutPrefix(line, "160000 commit ")
		if !isSubmodule {
			continue
		}
		commit, folder, _ := strings.Cut(entry, "\t")
		submodule := part{folder: path.Join(whole.folder, folder), commit: commit, clone: filepath.Join(whole.clone, folder)}
		if !b.has(submodule) {
			absent = append(absent, submodule.folder)
			continue
		}
		more, moreAbsent, err := b.partsOf(submodule)
		if err != nil {
			return nil, nil, err
		}
		parts = append(parts, more...)
		absent = append(absent, moreAbsent...)
	}
	return parts, absent, nil
}

func (b builder) has(submodule part) bool {
	if !exists(filepath.Join(submodule.clone, ".git")) {
		return false
	}
	b.dir = submodule.clone
	_, err := b.commit(submodule.commit)
	return err == nil
}

// withSubmodules adds those that are absent to an error, since they may be its cause.
func withSubmodules(err error, absent []string) error {
	if err == nil || len(absent) == 0 {
		return err
	}
	return fmt.Errorf("%w\nthis clone lacks that release's commit of the submodule %s; get it with git submodule update --init --recursive, and git fetch there",
		err, strings.Join(absent, ", "))
}
