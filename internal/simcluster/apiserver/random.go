package apiserver

import (
	"fmt"
	"math/rand/v2"
	"sync"

	"k8s.io/apimachinery/pkg/types"
)

// random makes up identifiers from a seed.
type random struct {
	mu     sync.Mutex
	source *rand.Rand
}

func newRandom(seed uint64) *random {
	return &random{source: rand.New(rand.NewPCG(seed, 0x9e3779b97f4a7c15))}
}

// uid returns a version 4 UUID.
func (r *random) uid() types.UID {
	r.mu.Lock()
	defer r.mu.Unlock()
	a, b := r.source.Uint64(), r.source.Uint64()
	return types.UID(fmt.Sprintf("%08x-%04x-4%03x-%04x-%012x", a>>32, a>>16&0xffff, a&0xfff, b>>50|0x8000, b&(1<<48-1)))
}

const suffixLength = 5

// suffix returns the end of a generated name, in Kubernetes' alphabet.
func (r *random) suffix() string {
	const alphabet = "bcdfghjklmnpqrstvwxz2456789"
	r.mu.Lock()
	defer r.mu.Unlock()
	var suffix [suffixLength]byte
	for i := range suffix {
		suffix[i] = alphabet[r.source.IntN(len(alphabet))]
	}
	return string(suffix[:])
}
