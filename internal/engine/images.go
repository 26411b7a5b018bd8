package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/rollcheck/rollcheck/internal/operator/build"
	"github.com/rollcheck/rollcheck/internal/operator/command"
	"github.com/rollcheck/rollcheck/internal/operator/sandbox"
)

func (r *Release) isImage() bool { return build.IsImage(r.Command) }

// checkImage finds what would keep an image from running, before it is pulled.
func (r *Release) checkImage() error {
	switch {
	case r.Pull == nil:
		return errors.New("only the rollcheck command runs images; name a program or a Go package")
	case !sandbox.Private():
		return errors.New("an image needs a private sandbox, and so Linux with user namespaces; " +
			"on Ubuntu, allow them with sysctl kernel.apparmor_restrict_unprivileged_userns=0")
	case len(r.Install) == 0:
		return errors.New("an image brings no manifests; give --install its chart, or the files with its CRDs and its Deployment")
	}
	return r.checkDiffers()
}

// checkDiffers refuses an upgrade from a chart to itself, which would pass whatever the next
// release does. That is what comes of a value whose key is misspelled.
func (r *Release) checkDiffers() error {
	before := r.previous
	if before == nil || r.Command != build.ImagePrefix || before.Command != r.Command {
		return nil
	}
	// Random values may tell two renderings of one chart apart.
	sameInputs := reflect.DeepEqual(r.Install, before.Install) && reflect.DeepEqual(r.Helm, before.Helm)
	if sameInputs || reflect.DeepEqual(r.manifests, before.manifests) {
		return fmt.Errorf("it has the same manifests as %s, and so the same image; tell them apart with --from image:REF and --to image:REF, "+
			"or with each one's own manifests or Helm values", before.Name)
	}
	return nil
}

// pull gets the release's image, and returns what pods are to call it. deployed is the one
// that its manifests name.
func (r *Release) pull(ctx context.Context, deployed string, progress io.Writer) (string, error) {
	if err := r.command.Pull(ctx, r.Pull, deployed, progress); err != nil {
		return "", err
	}
	name := cmp.Or(r.command.Image.Name, deployed)
	if tag := r.command.Image.Tag; tag != "" && deployed != "" {
		name = command.WithTag(deployed, tag)
	}
	if stale := command.StaleMentions(r.manifests, deployed, name); len(stale) > 0 {
		r.note("%s runs as %s, but its manifests are for %s, and still have %s; if pods get that, give it manifests or Helm values of its own",
			r.Name, name, deployed, strings.Join(stale, ", "))
	}
	return name, nil
}

// noteLeftOut tells of the containers that a cluster would run to install the release, and
// that do not run here.
func (r *Release) noteLeftOut(program *command.Program) {
	if others := program.LeftOut(); len(others) > 0 {
		r.note("only the operator's own image runs, and so not %s", strings.Join(others, ", "))
	}
}
