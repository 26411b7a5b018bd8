package engine

import (
	"cmp"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/operator/build"
	"github.com/rollcheck/rollcheck/internal/operator/command"
	"github.com/rollcheck/rollcheck/internal/scenario/state"
)

// Program says what ran as a release.
type Program struct {
	Release string `json:"release"`
	// Runs is a command as it was resolved, or what runs in process.
	Runs string `json:"runs"`
	// Digest is the start of the SHA-256 of the executable, with any scripts that it was
	// given. For a release in process, the executable is this one.
	Digest    string `json:"digest"`
	InProcess bool   `json:"inProcess,omitempty"`
	// LinkerFlags are those that rollcheck built it with, and Image the one that it was
	// told it runs in.
	LinkerFlags string `json:"linkerFlags,omitempty"`
	Image       string `json:"image,omitempty"`
	// Watched is for how long it ran in one run, such as "1h0m4s". That is on the run's
	// Clock.
	Watched string `json:"watched,omitempty"`
}

func (p Program) String() string {
	text := p.Release + " is " + p.Runs
	if !p.InProcess {
		text += " (" + strings.Join(p.particulars(), ", ") + ")"
	}
	if p.Watched != "" {
		text += ", watched for " + p.Watched
	}
	return text
}

func (p Program) particulars() []string {
	all := []string{"sha256 " + p.Digest}
	if p.LinkerFlags != "" {
		all = append(all, "linked with "+p.LinkerFlags)
	}
	if p.Image != "" {
		all = append(all, "image "+p.Image)
	}
	return all
}

// describe reads a command's files anew. The release must have been resolved.
func (r *Release) describe() (p Program, err error) {
	p = Program{Release: r.Name, Runs: r.Description, InProcess: r.command == nil}
	if p.InProcess {
		p.Runs = cmp.Or(p.Runs, runtime.FuncForPC(reflect.ValueOf(r.Setup).Pointer()).Name()) + ", in process"
		p.Digest, err = build.OwnDigest()
		return p, err
	}
	p.Runs = cmp.Or(p.Runs, strings.Join(slices.Concat(r.command.Env, []string{r.command.Origin}, r.command.Args[1:]), " "))
	p.LinkerFlags = r.command.LinkerFlags
	p.Digest, err = r.command.Digest()
	return p, err
}

// watched returns for how long a release was the one installed.
func watched(h history.History, release string) time.Duration {
	var total time.Duration
	current := ""
	for i, e := range h {
		if current == release && i > 0 {
			total += e.At - h[i-1].At
		}
		if setting, ok := e.Fact.(history.Setting); ok {
			current = setting.Release
		}
	}
	return total
}

// imageTags sees to it that two programs never share an image. Manifests in a repository
// name "latest", or the last release, whatever has changed since. An operator that puts
// its own image in pods would then seem to restart none, though its release will.
type imageTags struct {
	// taken has the program that each image stands for.
	taken map[string]string
}

func newImageTags(stored *state.State) imageTags {
	tags := imageTags{map[string]string{}}
	if stored != nil && stored.Maker.Image != "" {
		tags.taken[stored.Maker.Image] = stored.Maker.Program
	}
	return tags
}

// imageFor returns the image that a release is to run as: that of its manifests, unless
// an earlier release that is another program has it.
func (t imageTags) imageFor(b *built) string {
	if b.Image == "" {
		return ""
	}
	if b.published {
		t.taken[b.Image] = b.identity
		return b.Image
	}
	candidates := []string{b.Image, command.WithTag(b.Image, cmp.Or(b.version, b.identity)), command.WithTag(b.Image, b.identity)}
	for _, image := range candidates {
		if program, taken := t.taken[image]; !taken || program == b.identity {
			t.taken[image] = b.identity
			return image
		}
	}
	panic(fmt.Sprintf("two programs have the identity %s", b.identity))
}
