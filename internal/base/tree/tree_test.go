package tree

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
)

func randomValue(r *rand.Rand, depth int) any {
	switch kind := r.IntN(4); {
	case depth == 0 || kind == 0:
		return int64(r.IntN(3))
	case kind == 1:
		list := List{}
		for range r.IntN(4) {
			list = append(list, randomValue(r, depth-1))
		}
		return list
	}
	m := Map{}
	for range r.IntN(3) {
		m[[]string{"a", "b/c", "~d"}[r.IntN(3)]] = randomValue(r, depth-1)
	}
	return m
}

func TestADiffIsAJSONPatchBetweenItsValues(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		before, after := Map{"spec": randomValue(r, 3)}, Map{"spec": randomValue(r, 3)}
		patch := Diff(before, after)
		if got := Patched(before, patch); !reflect.DeepEqual(got, after) {
			t.Fatalf("%v with %v is %v, want %v", before, patch, got, after)
		}
		encode := func(value any) []byte { text, _ := json.Marshal(value); return text }
		standard, err := jsonpatch.DecodePatch(encode(append(List{}, patch...)))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := standard.Apply(encode(before)); err != nil || !jsonpatch.Equal(got, encode(after)) {
			t.Fatalf("a server makes %s of %v with %v, want %v: %v", got, before, patch, after, err)
		}
	}
}

func TestPatterns(t *testing.T) {
	value := Map{"roles": List{Map{}, Map{}}, "labels": Map{"a.io/b": "c"}}
	for text, want := range map[string]string{
		".roles[*].size":  "[.roles[0].size .roles[1].size]",
		".labels.*":       "[.labels[a.io/b]]",
		".labels[a.io/x]": "[.labels[a.io/x]]",
		".absent[*].size": "[]",
	} {
		if pattern, err := ParsePattern(text); err != nil || fmt.Sprint(pattern.Expand(value)) != want {
			t.Errorf("%s means %v, want %s: %v", text, pattern.Expand(value), want, err)
		}
	}
	for _, text := range []string{"", "spec", ".spec.", ".roles[", ".a b"} {
		if _, err := ParsePattern(text); err == nil {
			t.Errorf("%q was taken for a path", text)
		}
	}
}
