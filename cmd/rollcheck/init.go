package main

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/moby/sys/atomicwriter"
	"github.com/spf13/cobra"

	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/operator/build"
	"github.com/rollcheck/rollcheck/internal/operator/chart"
	"github.com/rollcheck/rollcheck/internal/scenario/config"
)

const workflowFile = ".github/workflows/rollcheck.yaml"

type initFlags struct {
	main, deployment           string
	install, samples           []string
	force, noWorkflow, noTrial bool
}

func newInitCommand() *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Find the operator in this repository, and write rollcheck.yaml and a workflow",
		Long: `Search this repository for the operator's main package, its install manifests, and
samples that have pods. Write them to a commented rollcheck.yaml, and write a GitHub
workflow that checks each pull request.

If it finds several samples, it builds the operator and runs them once. Those that
cannot be tested as they are become comments, with what each one needs.

"rollcheck upgrade" makes the same search by itself. The file is for correcting
what it finds, and for adding to it.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return f.run(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.main, "main", "", "take the operator's main package to be at `PATH`")
	flags.StringArrayVar(&f.install, "install", nil, "take the install manifests from `PATH`, where // is each release's source; repeats")
	flags.StringArrayVarP(&f.samples, "filename", "f", nil, "take the samples from `PATH`; repeats")
	flags.StringVar(&f.deployment, "deployment", "", "take the operator's Deployment to be `NAME`, or NAME/CONTAINER")
	flags.BoolVar(&f.force, "force", false, "replace files that are there")
	flags.BoolVar(&f.noWorkflow, "no-workflow", false, "write only rollcheck.yaml")
	flags.BoolVar(&f.noTrial, "no-trial", false, "build nothing, and keep every sample that is found")
	return cmd
}

func (f *initFlags) run(ctx context.Context, out, progress io.Writer) error {
	if _, err := os.Lstat(config.DefaultFile); err == nil && !f.force {
		return fmt.Errorf("there is a %s already; give --force to replace it", config.DefaultFile)
	}
	if f.main == "" && errors.Is(build.HasOperator(engine.WorkingTree), build.ErrNoOperator) {
		return errors.New("there is no Go operator here; run this at the top of its repository or its module, or give --main")
	}
	found, err := f.search(ctx)
	if err != nil {
		return err
	}
	if len(f.samples) == 0 && !f.noTrial {
		if err := found.trySamples(ctx, progress); err != nil {
			return err
		}
	}
	fmt.Fprintln(out, "main:     ", found.Main.Paths[0])
	fmt.Fprintln(out, "manifests:", strings.Join(found.Install.Paths, ", "))
	fmt.Fprintln(out, "samples:  ", strings.Join(found.Samples.Paths, ", "))
	for _, left := range found.LeftOut {
		fmt.Fprintf(out, "left out:  %s, since %s was not tested: %s\n", left.Path, left.Object, left.NotTested)
	}
	for _, note := range found.Notes {
		fmt.Fprintln(out, "note:", note)
	}
	if err := f.write(out, config.DefaultFile, "rollcheck.yaml.tmpl", found); err != nil {
		return err
	}
	if err := f.writeWorkflow(ctx, out); err != nil {
		return err
	}
	if found.tag == "" {
		fmt.Fprintln(out, "next, with a release to upgrade from, run: rollcheck upgrade --from REF")
	} else {
		fmt.Fprintf(out, "next, to check an upgrade from %s, run: rollcheck upgrade\n", found.tag)
	}
	return nil
}

// initialConfig fills in the template of rollcheck.yaml.
type initialConfig struct {
	Main, Install, Samples setting
	Deployment             string
	Kind                   string
	Stamped, Unstamped     []string
	Notes                  []string
	Manual                 string
	LeftOut                []engine.LeftOut
	tag                    string
	// oldest is the release whose samples an upgrade would take.
	oldest surveyed
}

// surveyed is a release, and what was found of it.
type surveyed struct {
	engine.Survey
	release *engine.Release
}

// trySamples fails only if it is interrupted. The file is the place to mend anything else.
func (s *initialConfig) trySamples(ctx context.Context, progress io.Writer) error {
	trial, err := s.oldest.release.TrySamples(ctx, s.oldest.Samples, progress)
	if err != nil {
		s.Notes = append(s.Notes, fmt.Sprintf("the samples could not be tried: %v", err))
	}
	if len(trial.LeftOut) > 0 {
		s.Samples = setting{Field: s.Samples.Field, Paths: trial.Kept}
		s.LeftOut = trial.LeftOut
	}
	return ctx.Err()
}

// setting is a field with paths.
type setting struct {
	Field string
	Paths []string
	// Unpinned is the tag that keeps them elsewhere. The field is then only a comment.
	Unpinned string
}

// search surveys the working tree, and the newest tag, since a setting must suit both.
func (f *initFlags) search(ctx context.Context) (initialConfig, error) {
	current, err := f.survey(ctx, "current", engine.WorkingTree)
	if err != nil {
		return initialConfig{}, err
	}
	s := initialConfig{
		Main:    setting{Field: "main", Paths: []string{current.Main}},
		Install: setting{Field: "install", Paths: current.Install},
		Samples: setting{Field: "samples", Paths: current.Samples},
		Kind:    current.Kind, Stamped: current.Stamped, Unstamped: current.Unstamped, Notes: current.Notes,
		oldest: current, Deployment: f.deployment, Manual: "https://github.com/rollcheck/rollcheck/blob/" + releaseRef() + "/docs",
	}
	// Without a tag, the user names a release.
	tag, _ := build.NewestTag(ctx, engine.WorkingTree)
	if tag == "" {
		return s, ctx.Err()
	}
	old, err := f.survey(ctx, tag, "git:"+tag)
	if err != nil {
		s.Notes = append(s.Notes, fmt.Sprintf("an upgrade from the newest tag will not start: %v", err))
		return s, ctx.Err()
	}
	s.tag, s.oldest = tag, old
	s.Main.compare(s.tag, []string{old.Main})
	s.Install.compare(s.tag, old.Install)
	s.Samples.compare(s.tag, old.Samples)
	return s, nil
}

func (s *setting) compare(tag string, paths []string) {
	if !slices.Equal(s.Paths, paths) {
		s.Unpinned = tag
	}
}

func (f *initFlags) survey(ctx context.Context, name, command string) (surveyed, error) {
	release := &engine.Release{Name: name, Command: command, Install: f.install, Deployment: f.deployment}
	release.Render = chart.Render
	if f.main != "" {
		var err error
		if release.Main, err = filepath.Abs(f.main); err != nil {
			return surveyed{}, err
		}
	}
	survey, err := release.Survey(ctx, f.samples)
	return surveyed{survey, release}, err
}

// workflow fills in the template of the workflow.
type workflow struct {
	build.Clone
	// Ref is the version of the action.
	Ref string
}

func (f *initFlags) writeWorkflow(ctx context.Context, out io.Writer) error {
	if f.noWorkflow {
		return nil
	}
	clone, found := build.CloneOf(ctx, engine.WorkingTree)
	if !found {
		fmt.Fprintln(out, "wrote no workflow, since this folder is not in a git repository")
		return nil
	}
	return f.write(out, filepath.Join(clone.Top, workflowFile), "workflow.yaml.tmpl", workflow{clone, releaseRef()})
}

var releaseVersion = regexp.MustCompile(`^v\d+\.\d+\.\d+$`)

// releaseRef is this program's tag in its repository, or else the main branch.
func releaseRef() string { return cmp.Or(releaseVersion.FindString(version()), "main") }

//go:embed templates
var templates embed.FS

var plainWord = regexp.MustCompile(`^[./]*[A-Za-z_][\w.-]*/[\w./-]*$|^[./]+[\w./-]*[A-Za-z_][\w./-]*$`)

// yamlWord quotes text, unless it is a path that YAML would take as it is.
func yamlWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// write fills in a template. It keeps a file that is there, unless it is forced.
func (f *initFlags) write(out io.Writer, path, name string, data any) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) && !f.force {
		fmt.Fprintf(out, "kept %s; give --force to replace it\n", path)
		return nil
	}
	comment := func(text string) string { return strings.ReplaceAll(text, "\n", "\n# ") }
	t, err := template.New(name).Funcs(template.FuncMap{"word": yamlWord, "comment": comment}).ParseFS(templates, "templates/"+name)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := errors.Join(t.Execute(&text, data), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	if err := atomicwriter.WriteFile(path, text.Bytes(), 0o644); err != nil {
		return err
	}
	fmt.Fprintln(out, "wrote", path)
	return nil
}
