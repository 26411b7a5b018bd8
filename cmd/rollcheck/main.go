// Command rollcheck checks that a Kubernetes operator restarts the pods that it
// should, and no others.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/base/printable"
)

// exit is an error that a command has already reported, as its exit status.
type exit int

const (
	exitFindings     exit = 1
	exitInconclusive exit = 2
)

func (e exit) Error() string { return fmt.Sprint("exit status ", int(e)) }

var errInterrupted = errors.New("interrupted")

func main() {
	tuneHeap()
	manifest.HushKustomize()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	status := execute(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

func newRoot(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "rollcheck",
		Short: "Check that a Kubernetes operator restarts the pods that it should, and no others",
		Long: "rollcheck runs a Kubernetes operator in a simulated cluster, and reports rollouts that are spurious, missed or unsafe.\n\n" +
			"Exit status: 0 passed, 1 findings, 2 inconclusive or bad input.",
		Version: version(), SilenceUsage: true, SilenceErrors: true,
	}
	root.AddCommand(
		newRunCommand(), new(upgradeFlags).command(commandLine(args...)), newFuzzCommand(args), newMergeCommand(), newSaveCommand(), newServeCommand(),
		newInitCommand(), newSnapshotCommand(), newForecastCommand(commandLine(args...)),
	)
	completeValues(root)
	return root
}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := newRoot(args)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if status, reported := errors.AsType[exit](err); reported || err == nil {
		return int(status)
	}
	if errors.Is(err, context.Canceled) {
		err = errInterrupted
	}
	fmt.Fprintln(stderr, "rollcheck:", printable.Text(err.Error()))
	return int(exitInconclusive)
}

// stamped is set by make dist.
var stamped string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && stamped == "" {
		return info.Main.Version
	}
	return stamped
}
