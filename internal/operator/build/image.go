package build

import (
	"context"
	"errors"
	"io"
	"path"
	"strings"
)

// ImagePrefix begins the word for a release that is a container image. Alone, it stands for
// the image that the release's Deployment names.
const ImagePrefix = "image:"

// Image is a container image whose files are on disk.
type Image struct {
	// Name is what a pod would call it. One from a file may have only a Tag, or neither.
	Name, Tag string
	// Published is set if it came from a registry, under that Name.
	Published bool
	// ID is the digest of its configuration, in hexadecimal, as docker images shows it.
	ID string
	// Root has its files. It is shared, and must not be written to.
	Root                 string
	Entrypoint, Cmd, Env []string
	WorkingDir           string
}

// Puller gets an image from a registry, or from a path that starts from dir.
type Puller func(ctx context.Context, reference, dir string, progress io.Writer) (*Image, error)

// IsImage tells whether a command line runs an image.
func IsImage(line string) bool {
	_, word, _, _ := split(line)
	return strings.HasPrefix(word, ImagePrefix)
}

// Reference returns the image that a command names, which is empty if it leaves that to its
// Deployment. It returns false for a command that is a program.
func (c *Command) Reference() (string, bool) { return strings.CutPrefix(c.Args[0], ImagePrefix) }

// Pull is Build for an image. deployed is the one that its Deployment names.
func (c *Command) Pull(ctx context.Context, pull Puller, deployed string, progress io.Writer) (err error) {
	reference, _ := c.Reference()
	if reference == "" {
		reference = deployed
	}
	if reference == "" {
		return errors.New("its manifests have no Deployment to take the image from; name it as image:REF")
	}
	c.Origin = ImagePrefix + reference
	c.Image, err = pull(ctx, reference, c.Dir, progress)
	return err
}

// imageLabel is an image's tag, or else the name of its file.
func imageLabel(reference string) string {
	name, _, _ := strings.Cut(path.Base(reference), "@")
	if _, tag, tagged := strings.Cut(name, ":"); tagged {
		return tag
	}
	if reference == "" {
		return "current"
	}
	for _, ending := range []string{".gz", ".tar", ".tgz"} {
		name = strings.TrimSuffix(name, ending)
	}
	return name
}
