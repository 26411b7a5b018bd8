package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
	"github.com/rollcheck/rollcheck/reference/revision"
)

const defaultHistoryLimit = 10

type olderRevision struct {
	revision.Revision
	// meansNewest is true if only the hash differs from the newest revision's,
	// as it would after a release that hashes differently.
	meansNewest bool
}

// Revision returns the revision in use with that hash. There is none for pods
// that a release without history built from an earlier spec.
func (s *State) Revision(hash string) (revision.Revision, bool) {
	if hash == s.Newest.Hash {
		return s.Newest, true
	}
	older, ok := s.older[hash]
	return older.Revision, ok
}

func (r *Reconciler) observeHistory(ctx context.Context, s *State) (err error) {
	if s.Stored, err = r.Revisions(ctx, s.Set, s.inUse); err != nil {
		return fmt.Errorf("listing revisions: %w", err)
	}
	slices.SortFunc(s.Stored, func(a, b *appsv1.ControllerRevision) int {
		return cmp.Or(cmp.Compare(a.Revision, b.Revision), cmp.Compare(a.Name, b.Name))
	})
	noteOrphans(r, s, s.Stored...)

	s.older = map[string]olderRevision{}
	for _, stored := range s.Stored {
		hash := hashOf(stored)
		if hash == s.Newest.Hash || !slices.Contains(s.inUse, hash) {
			continue
		}
		roles, err := revision.Decode(stored.Data.Raw)
		if err != nil {
			return fmt.Errorf("reading revision %s: %w", stored.Name, err)
		}
		rehashed, err := r.Hash(roles)
		if err != nil {
			return err
		}
		s.older[hash] = olderRevision{revision.Revision{Hash: hash, Roles: roles}, rehashed == s.Newest.Hash}
	}
	return nil
}

// revisions believes the cache when it has a revision, since their data never
// changes, but not when it lacks one.
func (r *Reconciler) revisions(ctx context.Context, set *v1alpha1.GroupSet, needed []string) ([]*appsv1.ControllerRevision, error) {
	list := func(from client.Reader) ([]*appsv1.ControllerRevision, error) {
		var list appsv1.ControllerRevisionList
		err := from.List(ctx, &list, labelledFor(set)...)
		return ownedBy(r, set, list.Items), err
	}
	cached, err := list(r.client)
	if err != nil || !slices.ContainsFunc(needed, func(hash string) bool { return !holds(cached, hash) }) {
		return cached, err
	}
	return list(r.live)
}

func holds(stored []*appsv1.ControllerRevision, hash string) bool {
	return slices.ContainsFunc(stored, func(o *appsv1.ControllerRevision) bool { return hashOf(o) == hash })
}

// record stores the newest revision. Pods from a release without history carry
// the same hash, so this adopts them without touching them.
func (r *Reconciler) record(ctx context.Context, s *State) error {
	data, err := r.Encode(s.Newest.Roles)
	if err != nil {
		return err
	}
	stored := &appsv1.ControllerRevision{
		ObjectMeta: ownedMeta(s.Set, s.Set.Name+"-"+s.Newest.Hash),
		Data:       runtime.RawExtension{Raw: data},
		Revision:   1,
	}
	stored.Labels[v1alpha1.RevisionLabel] = s.Newest.Hash
	if n := len(s.Stored); n > 0 {
		stored.Revision = s.Stored[n-1].Revision + 1
	}
	if err := r.client.Create(ctx, stored); client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("storing revision %s: %w", stored.Name, err)
	}
	return nil
}

// expired returns the oldest revisions that are over the limit and not in use.
func expired(s *State) []*appsv1.ControllerRevision {
	excess := len(s.Stored) - limitsOf(s.Set).history
	var prune []*appsv1.ControllerRevision
	for _, stored := range s.Stored {
		if len(prune) < excess && !slices.Contains(s.inUse, hashOf(stored)) {
			prune = append(prune, stored)
		}
	}
	return prune
}
