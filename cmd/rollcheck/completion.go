package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/realcluster/provision"
	"github.com/rollcheck/rollcheck/internal/report"
	"github.com/rollcheck/rollcheck/internal/search/generate"
	"github.com/rollcheck/rollcheck/kindconfigs"
	"github.com/rollcheck/rollcheck/reference/flawed"
)

// completeValues teaches `rollcheck completion` the names that flags take.
func completeValues(root *cobra.Command) {
	var flaws []string
	for _, flaw := range flawed.All() {
		flaws = append(flaws, flaw.Name)
	}
	for flag, names := range map[string][]string{
		"flaw": flaws, "check": check.Names(), "output": report.Formats, "without": generate.Features(),
		"cluster": {provision.Kind, provision.Local}, "kind-config": kindconfigs.Names(),
	} {
		for _, cmd := range root.Commands() {
			// It fails for a command that has no such flag.
			_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
		}
	}
}

// completeScenarios offers the catalogue. If none fits, the shell offers files.
func completeScenarios(_ *cobra.Command, _ []string, begun string) (names []string, _ cobra.ShellCompDirective) {
	all, _ := catalogue() // Its tests load it.
	for _, s := range all {
		if begun != "" && strings.HasPrefix(s.argument, begun) {
			names = append(names, s.argument)
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}
