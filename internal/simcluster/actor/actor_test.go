package actor

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

type syncFunc func(context.Context, kube.Key) (time.Duration, error)

func (syncFunc) Observe(w kube.Write) []kube.Key { return []kube.Key{w.Key} }

func (f syncFunc) Sync(ctx context.Context, key kube.Key) (time.Duration, error) { return f(ctx, key) }

func TestStepTakesTheChosenItemOnce(t *testing.T) {
	var got []string
	a := New("tester", syncFunc(func(ctx context.Context, key kube.Key) (time.Duration, error) {
		got = append(got, kube.ActorOf(ctx)+":"+key.Name)
		return 0, nil
	}))
	a.Add(kube.Key{Name: "a"}, kube.Key{Name: "b"}, kube.Key{Name: "a"}, kube.Key{Name: "c"})
	for _, i := range []int{1, 5, 0, 0, 0} {
		a.Step(t.Context(), i)
	}
	if want := []string{"tester:b", "tester:a", "tester:c"}; !slices.Equal(got, want) {
		t.Errorf("synced %v, want %v", got, want)
	}
}

func TestErrorsBackOffUpToALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := New("tester", syncFunc(func(context.Context, kube.Key) (time.Duration, error) {
			return 0, errors.New("refused")
		}))
		a.Add(kube.Key{Name: "a"})
		var waits []time.Duration
		for range 20 {
			a.Step(t.Context(), 0)
			at, _ := a.NextAt()
			waits = append(waits, time.Until(at))
			time.Sleep(time.Until(at))
		}
		if waits[0] != 5*time.Millisecond || waits[3] != 40*time.Millisecond || waits[19] != 1000*time.Second {
			t.Errorf("waited %v", waits)
		}
	})
}

func TestASyncReplacesItsItemsDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		after := time.Hour
		a := New("tester", syncFunc(func(context.Context, kube.Key) (time.Duration, error) { return after, nil }))
		a.Add(kube.Key{Name: "a"})
		a.Step(t.Context(), 0)
		if at, _ := a.NextAt(); time.Until(at) != time.Hour || a.Ready() != 0 {
			t.Fatalf("next at %v with %d ready, want one item in an hour", at, a.Ready())
		}
		after = 0
		a.Add(kube.Key{Name: "a"})
		a.Step(t.Context(), 0)
		if at, ok := a.NextAt(); ok {
			t.Errorf("still due at %v", at)
		}
	})
}

func TestABlockedActorOffersNoWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		a := New("tester", syncFunc(func(context.Context, kube.Key) (time.Duration, error) {
			<-release
			return 0, nil
		}))
		a.Add(kube.Key{Name: "a"})
		go a.Step(t.Context(), 0)
		synctest.Wait()
		a.Add(kube.Key{Name: "a"})
		during := a.Ready()
		close(release)
		synctest.Wait()
		if after := a.Ready(); during != 0 || after != 1 {
			t.Errorf("%d ready during the step and %d after, want 0 and 1", during, after)
		}
	})
}
