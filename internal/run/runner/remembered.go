package runner

import (
	"sync/atomic"

	"k8s.io/utils/lru"

	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// remembered has the latest twins, since every seed of a scenario needs the same.
var remembered = newMemory()

// Twins are forgotten from this many bytes on, but for the last few, however large.
const memoryBytes, alwaysRemembered = 32 << 20, 8

type memory struct {
	twins *lru.Cache
	bytes atomic.Int64
}

func newMemory() *memory {
	m := &memory{}
	m.twins = lru.NewWithEvictionFunc(0, func(_ lru.Key, forgotten any) { m.bytes.Add(-forgotten.(*twin.Twin).Bytes()) })
	return m
}

func (m *memory) get(key twinKey) *twin.Twin {
	known, _ := m.twins.Get(key)
	made, _ := known.(*twin.Twin)
	return made
}

func (m *memory) add(key twinKey, made *twin.Twin) {
	m.twins.Remove(key)
	m.twins.Add(key, made)
	m.bytes.Add(made.Bytes())
	for m.bytes.Load() > memoryBytes && m.twins.Len() > alwaysRemembered {
		m.twins.RemoveOldest()
	}
}
