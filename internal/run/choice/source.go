package choice

import "math/rand"

// Source lets libraries that take a random source draw on the stream, a choice
// for each number. A zero choice is the number zero.
func (s *Stream) Source() rand.Source { return source{s} }

type source struct{ *Stream }

func (s source) Int63() int64 {
	// Every bit depends on the byte, whichever of them the caller goes by.
	const spread = 0x9e3779b97f4a7c15
	return int64(uint64(s.Pick(256)) * spread >> 1)
}

func (source) Seed(int64) {}

// Of chooses among items, of which there must be some.
func Of[T any](s *Stream, items ...T) T { return items[s.Pick(len(items))] }

// Weighted chooses an index, each as often as its weight says; or -1 if all are 0.
func (s *Stream) Weighted(weights ...int) int {
	total := 0
	for _, w := range weights {
		total += w
	}
	// A scripted choice is only a byte.
	const radix = 256
	n := s.Pick(min(total, radix))
	if total > radix {
		n = (n*radix + s.Pick(radix)) * total / (radix * radix)
	}
	for i, w := range weights {
		n -= w
		if n < 0 {
			return i
		}
	}
	return -1
}
