package main

import (
	"slices"
	"testing"

	"github.com/rollcheck/rollcheck/reference/store/catalogue"
)

func TestTheCatalogueHasEachFlawOnce(t *testing.T) {
	var listed []flaw
	for _, f := range catalogue.Flaws {
		listed = append(listed, flaw(f.Name))
	}
	slices.Sort(listed)
	if want := slices.Sorted(slices.Values(flaws)); !slices.Equal(listed, want) {
		t.Errorf("got %v, want %v", listed, want)
	}
}
