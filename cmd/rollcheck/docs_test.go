package main

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"

	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/scenario/accepted"
	"github.com/rollcheck/rollcheck/internal/scenario/config"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
	"github.com/rollcheck/rollcheck/sim"
)

var repository = must(filepath.Abs("../.."))

// shown calls check with the first group of each match in the manual.
func shown(t *testing.T, pattern string, check func(page, text string)) {
	t.Helper()
	matches := 0
	for _, page := range append(must(filepath.Glob(filepath.Join(repository, "docs", "*.md"))), filepath.Join(repository, "README.md")) {
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(must(os.ReadFile(page)), -1) {
			matches++
			check(page, string(match[1]))
		}
	}
	if matches == 0 {
		t.Errorf("the manual has nothing like %s", pattern)
	}
}

func TestTheReadmeShowsWhatIsPrinted(t *testing.T) {
	shown(t, "(?s)\\$ (?:go run ./cmd/)?rollcheck (run hash-sees.*?)```", func(_, text string) {
		line, want, _ := strings.Cut(text, "\n")
		if _, stdout, _ := command(t, line); stdout != want {
			t.Errorf("the README shows:\n%s\nbut the command prints:\n%s", want, stdout)
		}
	})
}

// readersOwn matches a command that needs the reader's operator, cluster or files, or
// that takes long. e2e/commands, e2e/install and e2e/confirm run those.
var readersOwn = regexp.MustCompile(`--(operator|release|from|state|cluster|context|shard|help)|^(serve|merge|snapshot|forecast|save|fuzz|upgrade)$|^(serve|merge) |^fuzz --reference`)

func TestTheManualsCommands(t *testing.T) {
	// The scenario that the manual has its reader save.
	t.Chdir(t.TempDir())
	shown(t, "(?s)```yaml\n(# issue.yaml.*?)```", func(_, text string) {
		if err := errors.Join(os.WriteFile("issue.yaml", []byte(text), 0o644), os.Symlink(filepath.Join(repository, "scenarios"), "scenarios")); err != nil {
			t.Fatal(err)
		}
	})
	var ran []string
	shown(t, "(?m)(?:^ *|`|run: )(?:go run ./cmd/)?rollcheck ((?:run|upgrade|forecast|fuzz|save|snapshot|serve|merge|completion|-+\\w+)\\b[^`\n]*)", func(page, line string) {
		line, _, _ = strings.Cut(line, " # ")
		args := must(shellwords.Parse(os.Expand(line, func(string) string { return "1" })))
		cmd, flags, err := newRoot(args).Find(args)
		if err == nil {
			cmd.InitDefaultHelpFlag()
			cmd.InitDefaultVersionFlag()
			err = cmd.ParseFlags(flags)
		}
		if line = strings.Join(args, " "); err != nil && args[0] != "completion" {
			t.Errorf("%s: %s: %v", page, line, err)
		}
		if readersOwn.MatchString(line) || regexp.MustCompile(`[A-Z]{3}`).MatchString(line) || slices.Contains(ran, line) {
			return
		}
		status := 0
		if slices.Contains(args, "--flaw") {
			status = int(exitFindings)
		}
		runArgs(t, status, args...)
		ran = append(ran, line)
	})
	t.Log("ran ", strings.Join(ran, "; "))
}

func TestTheManualsFilesLoad(t *testing.T) {
	t.Chdir(filepath.Join(repository, "examples/kubebuilder/test/rollout"))
	shown(t, "(?s)```yaml\n((?:#[^\n]*\n)*(?:version: 1|declare:|waive:|fuzz:|- ).*?)```", func(page, text string) {
		if strings.HasPrefix(text, "- ") {
			text = "steps:\n" + text
		}
		if !strings.Contains(text, "version: 1\n") {
			text = "version: 1\n" + text
		}
		var err error
		if file := filepath.Join(t.TempDir(), config.DefaultFile); strings.Contains(text, "\nsteps:") {
			_, err = sim.Parse("shown.yaml", []byte(text))
		} else if err = os.WriteFile(file, []byte(text), 0o644); err == nil && strings.Contains(text, "\naccepted:") {
			_, err = accepted.Load(file)
		} else if err == nil {
			_, err = config.Load(file)
		}
		if err != nil {
			t.Errorf("%s: %v", page, err)
		}
	})
}

func TestTheManualsTargetsAndLinksExist(t *testing.T) {
	targets := strings.Fields(string(must(exec.Command("make", "-s", "-C", repository, "help").Output())))
	shown(t, "(?m)(?:^ *|`)make ([a-z0-9-]+)", func(page, target string) {
		if !slices.Contains(targets, target) {
			t.Errorf("%s: make help lacks %s", page, target)
		}
	})
	shown(t, `\]\(([^):]+)\)`, func(page, link string) {
		file, heading, _ := strings.Cut(link, "#")
		file = filepath.Join(filepath.Dir(page), cmp.Or(file, filepath.Base(page)))
		text, _ := os.ReadFile(file)
		if _, err := os.Stat(file); err != nil || heading != "" && !regexp.MustCompile(`(?im)^#+ `+strings.ReplaceAll(heading, "-", ".")+`$`).Match(text) {
			t.Errorf("%s: the link %s leads nowhere", page, link)
		}
	})
}

func TestTheManualHasEveryCheckAndStep(t *testing.T) {
	for page, names := range map[string][]string{"checks.md": check.Names(), "scenarios.md": step.Kinds()} {
		text := string(must(os.ReadFile("../../docs/" + page)))
		for _, name := range names {
			if !regexp.MustCompile("`" + name + "[`:]").MatchString(text) {
				t.Errorf("docs/%s does not describe %s", page, name)
			}
		}
	}
}

func TestTheArchitectureNamesFilesThatExist(t *testing.T) {
	text := string(must(os.ReadFile("../../docs/architecture.md"))) + string(must(os.ReadFile("../../docs/contributing.md")))
	paths := regexp.MustCompile("`((?:internal|cmd)/[\\w./]+)`").FindAllStringSubmatch(text, -1)
	for _, path := range paths {
		if _, err := os.Stat("../../" + path[1]); err != nil {
			t.Error(err)
		}
	}
	if len(paths) == 0 {
		t.Error("it names none")
	}
}
