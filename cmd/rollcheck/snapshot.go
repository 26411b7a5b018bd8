package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/moby/sys/atomicwriter"
	"github.com/spf13/cobra"

	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/realcluster/snapshot"
	"github.com/rollcheck/rollcheck/internal/scenario/state"
)

// scopeFlags say which of a real cluster's objects to read.
type scopeFlags struct{ snapshot.Scope }

func (f *scopeFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringSliceVarP(&f.Namespaces, "namespace", "n", nil, "read a context's objects only in this `NAMESPACE`; repeats")
	cmd.Flags().StringSliceVar(&f.Kinds, "kind", nil, "start from a context's objects of this `KIND`, or of this API group; repeats")
}

func (f *scopeFlags) given() bool { return len(f.Namespaces)+len(f.Kinds) > 0 }

// read returns the state of a context, with the real values of its Secrets. Unless the flags
// name kinds, they are those that a release defines, if one is given.
func (f *scopeFlags) read(ctx context.Context, name string, release *engine.Release, progress io.Writer) (*state.State, error) {
	// Taken as it is, this would mean every namespace.
	if slices.Contains(f.Namespaces, "") {
		return nil, errors.New("--namespace has an empty name")
	}
	cluster, err := snapshot.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	scope := f.Scope
	if len(scope.Kinds) == 0 && release != nil {
		if scope.Groups, err = groupsOf(ctx, release, progress); err != nil {
			return nil, err
		}
	}
	fmt.Fprintf(progress, "reading the context %s, which runs Kubernetes %s\n", printable.Line(name), cluster.Kubernetes)
	taken, err := cluster.Take(ctx, scope)
	if err != nil {
		return nil, fmt.Errorf("the context %s: %w", name, err)
	}
	s, err := state.New("the context "+name, taken.Objects)
	if err != nil {
		return nil, err
	}
	s.Kubernetes, s.Notes = cluster.Kubernetes, taken.Notes
	return s, nil
}

// groupsOf returns the API groups of a release's CRDs.
func groupsOf(ctx context.Context, release *engine.Release, progress io.Writer) (groups []string, err error) {
	manifests, err := release.Manifests(ctx, progress)
	if err != nil {
		return nil, fmt.Errorf("release %q: %w", release.Name, err)
	}
	for _, o := range manifests {
		if o.GetKind() == "CustomResourceDefinition" {
			groups = append(groups, tree.As[string](o.Object, "spec", "group"))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(groups))), nil
}

type snapshotFlags struct {
	scope   scopeFlags
	context string
	secrets bool
}

func newSnapshotCommand() *cobra.Command {
	var f snapshotFlags
	cmd := &cobra.Command{
		Use:   "snapshot FILE --context NAME",
		Short: "Read an operator's objects from a real cluster, to try a release on",
		Long: `Read an operator's objects from the cluster of a kubeconfig context, with all that
they own and refer to, and the nodes and storage. Give FILE to "rollcheck upgrade
--state" to learn which of those pods a release would restart.

Nothing is written to the cluster. Without --kind, the objects are those of every
operator that has pods. The file has stand-ins for the values of Secrets.`,
		Example: `  rollcheck snapshot prod.yaml --context prod
  rollcheck snapshot shop.yaml --context prod --namespace shop --kind example.com`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.save(cmd, args[0]) },
	}
	cmd.Flags().StringVar(&f.context, "context", "", "the `NAME` of the kubeconfig context to read")
	f.scope.add(cmd)
	cmd.Flags().BoolVar(&f.secrets, "with-secrets", false, "save the real values of Secrets, in place of stand-ins")
	return cmd
}

func (f *snapshotFlags) save(cmd *cobra.Command, file string) error {
	if f.context == "" {
		return errors.New("name the cluster with --context, since the current context is never assumed; kubectl config get-contexts lists them")
	}
	if err := prepareFile(file); err != nil {
		return err
	}
	s, err := f.scope.read(cmd.Context(), f.context, nil, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	values := "the real values of Secrets"
	if !f.secrets {
		values = "stand-ins for the values of Secrets"
		if s, err = s.Concealed(); err != nil {
			return err
		}
	}
	var text bytes.Buffer
	if err := s.WriteSnapshot(&text); err != nil {
		return err
	}
	if err := atomicwriter.WriteFile(file, text.Bytes(), 0o600); err != nil {
		return err
	}
	lines := append(inventory(s), fmt.Sprintf("saved %s, with %s", file, values))
	_, err = fmt.Fprintln(cmd.OutOrStdout(), printable.Text(strings.Join(lines, "\n")))
	return err
}

// inventory counts a state's objects by kind, and adds its notes.
func inventory(s *state.State) (lines []string) {
	counts := map[string]int{}
	for _, o := range s.Objects {
		counts[o.GroupVersionKind().GroupKind().String()]++
	}
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		lines = append(lines, fmt.Sprintf("%6d  %s", counts[kind], kind))
	}
	for _, note := range s.Notes {
		lines = append(lines, "note: "+note)
	}
	return lines
}
