package mutants

import "testing"

// The mutants run only at night, so this tells at once when one's code has changed.
func TestEveryMutantApplies(t *testing.T) {
	if _, err := writeOverlay(t.TempDir(), mutants); err != nil {
		t.Fatal(err)
	}
}

func TestMutantOfMissingCodeIsRefused(t *testing.T) {
	stale := mutant{name: "stale", file: "kinds/job.go", statement: "noSuchCall()"}
	if _, err := writeOverlay(t.TempDir(), []mutant{stale}); err == nil {
		t.Error("it was accepted")
	}
}
