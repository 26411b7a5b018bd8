package runner

import (
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/historytest"
)

func TestOnlyTheLeaseOfAnElectionIsGivenUp(t *testing.T) {
	b := historytest.New()
	b.Release("v1")
	owner := b.Put(history.User, &corev1.ConfigMap{ObjectMeta: historytest.Meta("db")})
	elected := coordinationv1.LeaseSpec{HolderIdentity: new("someone"), RenewTime: &metav1.MicroTime{}, LeaseTransitions: new(int32(0))}
	for _, lease := range []*coordinationv1.Lease{
		{ObjectMeta: historytest.Meta("plain-lock"), Spec: coordinationv1.LeaseSpec{HolderIdentity: new("db-0")}},
		{ObjectMeta: historytest.Meta("owned-lock", owner), Spec: elected},
		{ObjectMeta: historytest.Meta("leader"), Spec: elected},
		{ObjectMeta: historytest.Meta("later-lock"), Spec: elected},
	} {
		b.Put(b.Operator(), lease)
	}
	if got := leaderLease(b.History(), b.Operator()); got.GetName() != "leader" {
		t.Errorf("got %s", got.GetName())
	}
	if got := leaderLease(b.History(), history.Operator("v1", 2)); got != nil {
		t.Errorf("a process that took none has %s", got.Name)
	}
}
