package command

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// pathMap stands in for mounts where there can be none: it rewrites the pod's
// paths in arguments, variables and ConfigMaps. Its zero value rewrites nothing.
type pathMap map[string]string

// absolutePath matches a whole path, with what comes before it.
var absolutePath = regexp.MustCompile(`(^|[\s="',\[]|:)(/[\w.-][\w./-]*)`)

// Replace rewrites each path in text that is, or lies under, a mount.
func (m pathMap) Replace(text string) string {
	mounts := slices.SortedFunc(maps.Keys(m), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return absolutePath.ReplaceAllStringFunc(text, func(found string) string {
		start := strings.IndexByte(found, '/')
		for _, mount := range mounts {
			if strings.HasPrefix(found[start:]+"/", mount+"/") {
				return found[:start] + m[mount] + found[start+len(mount):]
			}
		}
		return found
	})
}

// linkTemporary makes the mounts under /tmp appear under a folder that the
// program is given as TMPDIR.
func (m pathMap) linkTemporary(folder string) error {
	for _, mount := range slices.Sorted(maps.Keys(m)) {
		if inside, under := strings.CutPrefix(mount, "/tmp/"); under {
			link := filepath.Join(folder, inside)
			if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil {
				return err
			}
			if err := os.Symlink(m[mount], link); err != nil {
				return err
			}
		}
	}
	return nil
}
