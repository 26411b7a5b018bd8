package main

import (
	"github.com/spf13/cobra"

	"github.com/rollcheck/rollcheck/internal/search"
)

func newMergeCommand() *cobra.Command {
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "merge FOLDER...",
		Short: "Add up the results of the shards of a search",
		Long: `Add up the searches that "rollcheck fuzz" saved under these folders. Findings that
several made are reported once. A shard that is missing or unfinished makes the
result inconclusive.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, folders []string) error {
			return output.reportSearch(cmd, func() (*search.Report, error) { return search.Merge(folders...) })
		},
	}
	output.add(cmd)
	return cmd
}
