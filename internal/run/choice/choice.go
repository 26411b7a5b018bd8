// Package choice is the one source of chance in a run. Schedule and faults are
// all drawn from a Stream, in which zero means "nothing unusual".
package choice

import "math/rand/v2"

// Stream is a sequence of choices. The zero Stream always chooses zero.
type Stream struct {
	script []byte
	random *rand.Rand
}

// FromSeed returns an endless random stream, or the zero Stream for seed 0.
func FromSeed(seed uint64) *Stream {
	if seed == 0 {
		return &Stream{}
	}
	return &Stream{random: rand.New(rand.NewPCG(seed, ^seed))}
}

// FromBytes returns a stream that spends one byte a choice, and chooses zero
// when they run out. Cutting or zeroing bytes makes a run more ordinary, which
// is what a fuzzer's minimiser tries.
func FromBytes(script []byte) *Stream { return &Stream{script: script} }

// Spent tells whether it chooses zero from here on.
func (s *Stream) Spent() bool { return s.random == nil && len(s.script) == 0 }

// Pick chooses among n alternatives. Choosing among one spends nothing.
func (s *Stream) Pick(n int) int {
	switch {
	case n <= 1:
		return 0
	case s.random != nil:
		return s.random.IntN(n)
	case len(s.script) == 0:
		return 0
	}
	next := s.script[0]
	s.script = s.script[1:]
	return int(next) % n
}

// OneIn is true about one time in n, and never on a zero choice.
func (s *Stream) OneIn(n int) bool { return s.Pick(max(n, 2)) == 1 }
