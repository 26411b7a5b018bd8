package generate

import (
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/search/draft"
)

// EveryField returns a scenario for each value that the samples set outside their pod templates.
// It changes that value, and then removes it. If there are several releases, the upgrade to the
// newest comes between the two, and a value that cannot be removed is changed back.
func (s *Space) EveryField() (drafts []draft.Draft) {
	if !s.permits("fields") {
		return nil
	}
	start := func(seed uint64) *story {
		t := s.newStory(choice.FromSeed(seed))
		for _, alternatives := range s.samples {
			t.objects = append(t.objects, alternatives[0])
		}
		if s.permits("releases") {
			t.release = s.previous()
		}
		t.install()
		return t
	}
	plain := start(1)
	for _, o := range plain.subjects() {
		paths, _ := plain.sites(o)
		for _, path := range paths {
			t := start(uint64(len(drafts) + 1))
			t.changeThenRemove(draft.Ref(o), path)
			if len(t.Steps) > len(plain.Steps) {
				drafts = append(drafts, t.Draft)
			}
		}
	}
	return drafts
}

func (s *story) changeThenRemove(ref string, path tree.Path) {
	sampled := tree.Get(s.object(ref), path...)
	if inferred(sampled) == nil {
		return
	}
	// A value that is drawn may be the one that it has.
	for tries, before := 0, len(s.Steps); tries < 5 && len(s.Steps) == before; tries++ {
		s.change(s.object(ref), func(s *story, o tree.Map) { s.fill(o, path) })
	}
	if s.release != s.newest() {
		s.do("release", s.newest().name)
	}
	s.change(s.object(ref), func(s *story, o tree.Map) {
		if mayRemove(s.schemaAt(o, path.Parent()), o, path) {
			tree.Remove(o, path)
		} else if len(s.releases) > 1 {
			tree.Set(o, path, sampled)
		}
	})
}
