package choice_test

import (
	"slices"
	"testing"

	"github.com/rollcheck/rollcheck/internal/run/choice"
)

func picks(s *choice.Stream, among ...int) (got []int) {
	for _, n := range among {
		got = append(got, s.Pick(n))
	}
	return got
}

func TestBytesAreSpentThenZero(t *testing.T) {
	got := picks(choice.FromBytes([]byte{7, 2}), 5, 1, 5, 5)
	if want := []int{2, 0, 2, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSeeds(t *testing.T) {
	draw := func(seed uint64) []int { return picks(choice.FromSeed(seed), 1000, 1000, 1000) }
	if first, again, other := draw(1), draw(1), draw(2); !slices.Equal(first, again) || slices.Equal(first, other) {
		t.Errorf("seed 1 gave %v then %v, seed 2 gave %v", first, again, other)
	}
	if !slices.Equal(draw(0), []int{0, 0, 0}) || choice.FromSeed(0).OneIn(1) {
		t.Error("seed 0 chose something unusual")
	}
}
