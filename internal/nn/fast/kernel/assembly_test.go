//go:build (amd64 || arm64) && !noasm

package kernel

import (
	"encoding/binary"
	"hash/crc32"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const (
	guardCells = 32
	guard      = -12345.5
	vectors    = 9
	seeds      = 60
)

// A trial makes one routine's inputs from a seed, and checks that nothing is written around them.
type trial struct {
	*rand.Rand
	width, rows int
	guarded     [][]float32
}

func newTrial(seed int) *trial {
	return &trial{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), width: []int{Narrow, Wide}[seed%2], rows: seed / 2}
}

func (t *trial) floats(n int) []float32 {
	all := slices.Repeat([]float32{guard}, n+2*guardCells)
	t.guarded = append(t.guarded, all[:guardCells], all[guardCells+n:])
	inside := all[guardCells:][:n:n]
	for i := range inside {
		inside[i] = float32(t.NormFloat64())
	}
	return inside
}

func (t *trial) ids(n, from, count int) []uint32 {
	ids := make([]uint32, n)
	for i := range ids {
		ids[i] = uint32(from + t.IntN(count))
	}
	return ids
}

// sparse makes vectors that range from empty to full. Every third has just 16 channels, in a row.
func (t *trial) sparse() *Sparse {
	s := new(Sparse)
	s.Reset()
	for i := range vectors {
		for channel := range Wide {
			if i%3 == 1 && channel-i/4 >= 0 && channel-i/4 < 16 || i%3 != 1 && t.IntN(vectors-1) < i {
				s.Channel, s.Value = append(s.Channel, uint8(channel)), append(s.Value, t.Float32())
			}
		}
		s.Start = append(s.Start, uint32(len(s.Value)))
	}
	return s
}

func asFloats[T uint8 | uint32](values []T) (all []float32) {
	for _, v := range values {
		all = append(all, float32(v))
	}
	return all
}

// routines run each routine once, and return all that it wrote.
var routines = map[string]func(*trial) []float32{
	"Rectify": func(t *trial) []float32 {
		s := t.sparse()
		Rectify(s, t.floats(t.rows*t.width), t.width)
		return slices.Concat(asFloats(s.Start), asFloats(s.Channel), s.Value)
	},
	"Number": func(t *trial) []float32 {
		numbers, idOf, last := make([]uint32, t.rows), make([]uint32, t.rows+10), t.ids(vectors, 0, 7)
		next := Number(numbers, idOf, last, t.ids(3*t.rows, 0, vectors), 3, 5, 7)
		return asFloats(slices.Concat(numbers, idOf[7:next], last))
	},
	"Products": func(t *trial) []float32 {
		p := t.floats(t.rows * t.width)
		Products(p, t.sparse(), t.ids(t.rows, 0, vectors), t.floats(Wide*t.width), t.width, []int{0, 1 << 20, NextMatrix}[t.IntN(3)])
		return p
	},
	"Gather": func(t *trial) []float32 {
		y, first, fan := t.floats(t.rows*t.width), [][]float32{nil, t.floats(t.width)}[t.IntN(2)], 1+t.IntN(7)
		Gather(y, first, t.floats(vectors*t.width), t.ids(t.rows*fan, 4, vectors), 4, fan, t.width)
		return y
	},
	"Scatter": func(t *trial) []float32 {
		const base = 4
		index := make([]uint32, t.rows)
		end := Number(index, make([]uint32, base+t.rows), make([]uint32, vectors), t.ids(t.rows, 0, vectors), 1, base, base)
		dp := t.floats((end - base) * t.width)
		Scatter(dp, t.floats(t.rows*t.width), index, base, t.width)
		return dp
	},
	"Outer": func(t *trial) []float32 {
		dw := t.floats(Wide * t.width)
		Outer(dw, t.sparse(), t.ids(t.rows, 0, vectors), t.floats(t.rows*t.width), t.width)
		return dw
	},
	"Dots": func(t *trial) []float32 {
		x := t.sparse()
		dx := t.floats(len(x.Value))
		Dots(dx, x, t.ids(t.rows, 0, vectors), t.floats(t.rows*Wide), t.floats(Wide*Wide), t.IntN(2)<<20)
		return dx
	},
	"Adam": func(t *trial) []float32 {
		w, m, v, g := t.floats(16*t.rows), t.floats(16*t.rows), t.floats(16*t.rows), t.floats(16*t.rows)
		for i := range v {
			v[i] *= v[i]
			// Stretches with no gradient, no moment or neither, which do not line up with the registers.
			if i/40%2 == 0 {
				g[i] = 0
			}
			if i/70%2 == 0 {
				m[i] = 0
			}
		}
		Adam(w, m, v, g, &AdamStep{0.9, 0.1, 0.999, 0.001, 0.25, 0.01})
		return slices.Concat(w, m, v, g)
	},
	"HeavyBall": func(t *trial) []float32 {
		w, m, g := t.floats(16*t.rows), t.floats(16*t.rows), t.floats(16*t.rows)
		HeavyBall(w, m, g, 0.25, 0.9)
		return slices.Concat(w, m, g)
	},
}

// compare runs every routine with a switch as it is and turned off.
func compare(t *testing.T, on *bool, tolerance float64) {
	was := *on
	if !was {
		t.Skip("this processor lacks those instructions, so there is nothing to compare")
	}
	defer func() { *on = was }()
	for name, routine := range routines {
		for seed := range seeds {
			var results [2][]float32
			for i, setting := range []bool{was, false} {
				*on = setting
				trial := newTrial(seed)
				results[i] = routine(trial)
				if slices.ContainsFunc(slices.Concat(trial.guarded...), func(v float32) bool { return v != guard }) {
					t.Fatalf("%s, seed %d: it wrote outside its slices", name, seed)
				}
			}
			if !slices.EqualFunc(results[0], results[1], func(a, b float32) bool { return math.Abs(float64(a-b)) <= tolerance }) {
				t.Fatalf("%s, seed %d: the two versions differ", name, seed)
			}
		}
	}
}

func TestAssemblyMatchesItsTwin(t *testing.T) { compare(t, &useAssembly, 1e-4) }

// The sum is the AVX2 routines' own. That it is NEON's too lets a run give one result on both.
func TestAllProcessorsGiveTheSameBits(t *testing.T) {
	if !useAssembly {
		t.Skip("this processor runs the twins, which round differently")
	}
	sum := crc32.NewIEEE()
	for _, name := range slices.Sorted(maps.Keys(routines)) {
		for seed := range seeds {
			_ = binary.Write(sum, binary.LittleEndian, routines[name](newTrial(seed)))
		}
	}
	if sum.Sum32() != 0xbed7e141 {
		t.Errorf("the sum is %#x", sum.Sum32())
	}
}
