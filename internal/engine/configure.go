package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/operator/build"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/scenario/config"
)

// WorkingTree is the command for the operator in the current folder, as it is now.
const WorkingTree = "."

// With returns the options with a configuration's releases, and its ways of judging, added.
func (o Options) With(c config.Config) Options {
	var previous *Release
	for i, name := range releaseNames(c.Releases) {
		r := c.Releases[i]
		if len(r.Install) == 0 {
			r.Install = c.Install
		}
		release := &Release{
			Name: name, Command: r.Command, Dir: r.Dir, Install: r.Install,
			Deployment: cmp.Or(r.Deployment, c.Deployment), LDFlags: cmp.Or(r.LDFlags, c.LDFlags),
			Shipping: Shipping{Main: c.Main, Files: c.Files, Helm: c.Helm.Then(r.Helm), Kubernetes: c.Kubernetes, previous: previous},
		}
		o.Releases = append(o.Releases, release)
		previous = release
	}
	o.Checks = slices.Concat(o.Checks, c.Checks)
	o.Declarations = slices.Concat(o.Declarations, c.Declarations)
	o.Waivers = slices.Concat(o.Waivers, c.Waivers)
	o.Pods = slices.Concat(o.Pods, c.Pods)
	o.Quiet = c.Quiet.Duration
	return o
}

// releaseNames calls a release that has no name after its version or its program.
// If those do not tell them apart, it goes by their order.
func releaseNames(releases []config.Release) (names []string) {
	for _, r := range releases {
		names = append(names, cmp.Or(r.Name, build.Label(r.Command)))
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(names)))
	if len(distinct) == len(names) {
		return names
	}
	if len(releases) == 2 {
		return []string{cmp.Or(releases[0].Name, "old"), cmp.Or(releases[1].Name, "new")}
	}
	for i, r := range releases {
		names[i] = cmp.Or(r.Name, fmt.Sprint("release-", i+1))
	}
	return names
}

// ReleasesFor returns the commands that a scenario is to run with. A lone command plays
// the scenario's lone release, whatever that is called. called is how errors name the scenario.
func ReleasesFor(s *scenario.Scenario, called string, commands []*Release) ([]*Release, error) {
	names, r := s.Releases(), commands[0]
	switch {
	case len(names) == 0:
		return nil, fmt.Errorf(`%s would not run your operator; start it with the step "release: %s"`, called, r.Name)
	case len(commands) > 1:
		return commands, nil
	case len(names) > 1:
		return nil, fmt.Errorf("%s switches between %s; give --release NAME=CMD for each", called, strings.Join(names, " and "))
	case names[0] != r.Name:
		return []*Release{r.alone(names[0])}, nil
	}
	return commands, nil
}

// alone returns a command's release anew, under a name, and as the upgrade of no other.
func (r *Release) alone(name string) *Release {
	lone := &Release{Name: name, Command: r.Command, Dir: r.Dir, Install: r.Install, Deployment: r.Deployment, LDFlags: r.LDFlags, Shipping: r.Shipping}
	lone.previous = nil
	return lone
}

// DefaultRelease is the operator to run if none is named: the one in the working tree. Where
// there is none, it is the image that the manifests name.
func DefaultRelease(c config.Config) (config.Release, error) {
	return defaultRelease(c, len(c.Install) > 0)
}

func defaultRelease(c config.Config, hasManifests bool) (config.Release, error) {
	if c.Main != "" {
		return config.Release{Command: WorkingTree}, nil
	}
	err := build.HasOperator(WorkingTree)
	if errors.Is(err, build.ErrNoOperator) && hasManifests {
		return config.Release{Command: build.ImagePrefix}, nil
	}
	return config.Release{Command: WorkingTree}, err
}

// Chain is what the flags of an upgrade say of its releases. The configuration has the rest.
type Chain struct {
	From string
	To   []string
	// Install is for every release. FromInstall adds to it for the oldest, and ToInstall for
	// each of To, by its index.
	Install, FromInstall []string
	ToInstall            map[int][]string
	// FromHelm and ToHelm add to the configuration's settings in the same way.
	FromHelm config.Helm
	ToHelm   map[int]config.Helm
	// FromState is set if stored state takes the place of the oldest release.
	FromState bool
}

// Resolve returns the releases to go through, oldest first. With none named anywhere, they
// are the newest tag and the working tree.
func (c Chain) Resolve(ctx context.Context, file config.Config) (_ []config.Release, err error) {
	configured := file.Releases
	if c.From == "" && len(c.To) == 0 && len(configured) == 0 {
		if configured, err = c.defaults(ctx, file); err != nil {
			return nil, err
		}
	}
	if c, err = c.withImages(file); err != nil {
		return nil, err
	}
	older, newer := c.split(configured)
	for i, paths := range c.ToInstall {
		if i < len(newer) {
			newer[i].Install = slices.Concat(c.Install, paths)
		}
	}
	for i, helm := range c.ToHelm {
		if i < len(newer) {
			newer[i].Helm = newer[i].Helm.Then(helm)
		}
	}
	if c.FromHelm.HasValues() {
		if len(older) == 0 {
			return nil, errors.New("--from-helm-values and --from-helm-set need an old release; name one with --from")
		}
		older[0].Helm = older[0].Helm.Then(c.FromHelm)
	}
	if len(c.FromInstall) > 0 {
		if len(older) == 0 {
			return nil, errors.New("--from-install needs an old release to install; name one with --from")
		}
		older[0].Install = slices.Concat(c.Install, c.FromInstall)
	}
	return slices.Concat(older, newer), nil
}

func (c Chain) defaults(ctx context.Context, file config.Config) ([]config.Release, error) {
	current, err := defaultRelease(file, len(file.Install) > 0 || len(c.ToInstall) > 0)
	if err != nil || c.FromState {
		return []config.Release{current}, err
	}
	if current.Command == build.ImagePrefix {
		return []config.Release{current, current}, nil
	}
	tag, err := build.NewestTag(ctx, WorkingTree)
	if err != nil {
		return nil, fmt.Errorf("there is no release to upgrade from: %w; name one with --from", err)
	}
	return []config.Release{{Command: "git:" + tag}, current}, nil
}

// withImages fills in the other end of an upgrade from an image, or to one. If that end has
// manifests or values of its own, it is the image that they name.
func (c Chain) withImages(file config.Config) (Chain, error) {
	if len(file.Releases) > 0 {
		return c, nil
	}
	oldIsDescribed := len(c.FromInstall) > 0 || c.FromHelm.HasValues()
	toImage := len(c.To) > 0 && build.IsImage(c.To[0])
	if c.From == "" && toImage && oldIsDescribed && !c.FromState {
		c.From = build.ImagePrefix
	}
	if len(c.To) > 0 || !build.IsImage(c.From) {
		return c, nil
	}
	current, err := defaultRelease(file, len(c.ToInstall) > 0 || len(c.ToHelm) > 0)
	if err != nil {
		return c, errors.New("there is no release to upgrade to; name one with --to")
	}
	c.To = []string{current.Command}
	return c, nil
}

// split returns the releases that --from stands for, and those that --to does. Where a
// flag is missing, the configuration's oldest or newest release fills in.
func (c Chain) split(configured []config.Release) (older, newer []config.Release) {
	configured = slices.Clone(configured)
	last := len(configured) - 1
	if c.From == "" && len(c.To) == 0 {
		return configured[:last], configured[last:]
	}
	switch {
	case c.From != "":
		older = []config.Release{{Command: c.From}}
		if c.From == build.ImagePrefix {
			older[0].Name = "old"
		}
	case len(configured) > 1 && !c.FromState:
		older = configured[:1]
	}
	for _, command := range c.To {
		newer = append(newer, config.Release{Command: command})
	}
	switch {
	case len(newer) > 0:
	case len(configured) > 1 && configured[last].Command != c.From:
		newer = configured[last:]
	default:
		newer = []config.Release{{Command: WorkingTree}}
	}
	return older, newer
}

// Pick is Resolve for releases that are built in, where From and To are their names.
func (c Chain) Pick(all []*Release) (chosen []*Release, err error) {
	var names []string
	for _, r := range all {
		names = append(names, r.Name)
	}
	from, to := cmp.Or(c.From, names[0]), c.To
	if len(to) == 0 {
		to = names[slices.Index(names, from)+1:]
	}
	for _, name := range slices.Concat([]string{from}, to) {
		i := slices.Index(names, name)
		if i < 0 {
			return nil, strict.Unknown("built-in release", name, names)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}
