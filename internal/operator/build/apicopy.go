package build

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
)

// Where no published k8s.io/api will do, a bump builds with an altered copy. The copies are kept,
// since Go keeps what it has compiled by the folder.

// withDroppedPackages returns a copy of a newer k8s.io/api that still has every package of the
// present one. Most releases drop an alpha or beta version of some group, and the older client-go
// imports them all.
func (b bumper) withDroppedPackages(target *version.Version) (folder string, err error) {
	present, err := b.download(apiModule, "v"+b.mod.versionOf(apiModule).String())
	if err != nil {
		return "", err
	}
	newer, err := b.download(apiModule, "v"+target.String())
	if err != nil {
		return "", err
	}
	return Keep("libraries", []string{newer.Dir, "with the packages of", present.Dir}, func(scratch Scratch) error {
		if err := os.CopyFS(scratch.Result, os.DirFS(newer.Dir)); err != nil {
			return err
		}
		packages, err := fs.Glob(os.DirFS(present.Dir), "*/v[0-9]*")
		if err != nil {
			return err
		}
		for _, name := range packages {
			to := filepath.Join(scratch.Result, name)
			if exists(to) {
				continue
			}
			if err := os.CopyFS(to, os.DirFS(filepath.Join(present.Dir, name))); err != nil {
				return err
			}
		}
		return nil
	})
}

// newField is what a release of Kubernetes adds, as far as a hash can tell: an optional field,
// and its part in what String prints.
var newField = []struct{ file, after, text string }{
	{"types.go", "\ntype PodSpec struct {\n", "\tFutureField *string `json:\"futureField,omitempty\"`\n"},
	{"generated.pb.go", "`&PodSpec{`,\n", "\t\t`FutureField:nil,`,\n"},
}

func (b bumper) withNewField() (*Bump, error) {
	current := apiModule + "@v" + b.mod.versionOf(apiModule).String()
	api, err := b.download(apiModule, strings.TrimPrefix(current, apiModule+"@"))
	if err != nil {
		return nil, err
	}
	grown, err := Keep("libraries", []string{current, "with a new field"}, func(scratch Scratch) error {
		return copyWithNewField(api.Dir, scratch.Result)
	})
	if err != nil {
		return nil, err
	}
	return b.buildWith("a copy of "+current+", the newest, that has one more field", func(run func(...string) error) error {
		return run("mod", "edit", "-replace="+apiModule+"="+grown)
	})
}

func copyWithNewField(from, to string) error {
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		return err
	}
	for _, insertion := range newField {
		file := filepath.Join(to, "core", "v1", insertion.file)
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if !bytes.Contains(text, []byte(insertion.after)) {
			return fmt.Errorf("%s of %s is not laid out as rollcheck expects, so no field can be added", insertion.file, from)
		}
		text = bytes.Replace(text, []byte(insertion.after), []byte(insertion.after+insertion.text), 1)
		if err := os.WriteFile(file, text, 0o644); err != nil {
			return err
		}
	}
	return nil
}
