package runner

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/history"
)

// A leader that does not renew its lease within seconds of setting out to exits. No request may
// show that it has set out, since that can be waiting in the client behind others. But it renews
// at a steady pace, so a renewal that is overdue is under way, and no stride may begin.

// longestRenewal is how long an overdue one is waited for. client-go gives up well before.
const longestRenewal = 2 * time.Minute

// renewals follows the pace at which the operator renews its leader lease.
type renewals struct {
	last time.Time
	// period is zero until it has been seen.
	period time.Duration
	// missedAt is when the next was first found to be overdue, or zero.
	missedAt time.Time
}

func (r *renewals) note(now time.Time) {
	// The first renewal follows the election at once.
	gap := now.Sub(r.last)
	isPeriod := !r.last.IsZero() && gap >= time.Second
	isShortest := r.period == 0 || gap < r.period
	if isPeriod && isShortest {
		r.period = gap
	}
	r.last, r.missedAt = now, time.Time{}
}

func (r *renewals) underWay(now time.Time) bool {
	// The period was measured on timers that each fired a little late.
	const slack = 50 * time.Millisecond
	if r.period == 0 || now.Sub(r.last) < r.period-slack {
		return false
	}
	if r.missedAt.IsZero() {
		r.missedAt = now
	}
	return now.Sub(r.missedAt) < longestRenewal
}

// electionOf returns the lease that a write takes or renews as an election does, or nil. Any
// other is the operator's own business, such as a lock on a database.
func electionOf(w history.Write) *coordinationv1.Lease {
	lease, ok := w.After.(*coordinationv1.Lease)
	if !ok || !history.IsOperator(w.Actor) || len(lease.OwnerReferences) > 0 {
		return nil
	}
	if spec := lease.Spec; ptr.Deref(spec.HolderIdentity, "") == "" || spec.RenewTime == nil || spec.LeaseTransitions == nil {
		return nil
	}
	return lease
}

// leaderLease returns the first lease that a process took in an election, or nil.
func leaderLease(h history.History, actor string) *coordinationv1.Lease {
	for _, e := range h {
		w, _ := e.Fact.(history.Write)
		if lease := electionOf(w); lease != nil && w.Actor == actor {
			return lease
		}
	}
	return nil
}
