// Package kernel holds the stateless float32 routines of the fast backend. Each has a version in
// assembly, for AVX2 and for NEON, and a portable twin; the noasm build tag selects the twins. The
// assembly versions round alike on all processors.
//
// Matrices are row-major, and their rows are Narrow or Wide floats long. The assembly trusts the
// row numbers it is given. Every sum runs in the order of its inputs, so a row's result does not
// depend on the rows around it.
package kernel

import (
	"slices"
)

// The row widths that the routines accept.
const (
	Narrow = 32
	Wide   = 64
)

// Portable is the Path of the Go twins.
const Portable = "portable"

// Path names the routines in use.
func Path() string {
	if useAssembly {
		return assemblyName
	}
	return Portable
}

// Sparse is a list of vectors without their zeros: vector i is entries Start[i] to Start[i+1],
// in the order of their channels.
type Sparse struct {
	Start   []uint32
	Channel []uint8
	Value   []float32
}

// Reset empties the list and keeps its memory. The zero Sparse needs it before use.
func (s *Sparse) Reset() {
	s.Start = append(s.Start[:0], 0)
	s.Channel = s.Channel[:0]
	s.Value = s.Value[:0]
}

// Len is the number of vectors.
func (s *Sparse) Len() int { return len(s.Start) - 1 }

// Channels returns the channels of a vector's entries.
func (s *Sparse) Channels(id int) []uint8 { return s.Channel[s.Start[id]:s.Start[id+1]] }

// Values returns the values of a vector's entries.
func (s *Sparse) Values(id int) []float32 { return s.Value[s.Start[id]:s.Start[id+1]] }

// Rectify appends the ReLU of each row of y to s. It keeps NaN, so that divergence shows.
func Rectify(s *Sparse, y []float32, width int) {
	first, used := len(s.Start), len(s.Value)
	rows := len(y) / width
	s.Start = slices.Grow(s.Start, rows)[:first+rows]
	s.Channel = slices.Grow(s.Channel, len(y))[:used+len(y)]
	s.Value = slices.Grow(s.Value, len(y))[:used+len(y)]
	if useAssembly {
		rectifyAsm(s.Start[first:], s.Channel, s.Value, y, width, used)
	} else {
		rectifyGo(s.Start[first:], s.Channel, s.Value, y, width, used)
	}
	used = int(s.Start[first+rows-1])
	s.Channel, s.Value = s.Channel[:used], s.Value[:used]
}

// Number gives each id a number, the same for equal ids, and returns the next free one. It reads
// ids[0], ids[stride] and so on, writes their numbers to numbers, and records each new id at
// idOf[number]. last[id] is the id's latest number, and counts only if it is first or more.
func Number(numbers, idOf, last, ids []uint32, stride, first, next int) int {
	idOf = idOf[:next+len(numbers)]
	if useAssembly {
		return numberAsm(numbers, idOf, last, ids, stride, first, next)
	}
	return numberGo(numbers, idOf, last, ids, stride, first, next)
}

// NextMatrix is the ahead at which a Wide Products prefetches all of the Wide × Wide matrix after w.
const NextMatrix = -1

// Products sets row i of p to vector ids[i] of x times the matrix w. If ahead is positive, each Wide
// row of w that is read also prefetches the row that many floats later.
func Products(p []float32, x *Sparse, ids []uint32, w []float32, width, ahead int) {
	p = p[:len(ids)*width]
	if useAssembly {
		productsAsm(p, x, ids, w, width, ahead)
	} else {
		productsGo(p, x, ids, w, width, ahead)
	}
}

// Gather adds fan rows of p to each row of y: to row i, rows index[f*rows+i]-base for each f.
// When first is not nil, the sums start from that one row and not from y.
func Gather(y, first, p []float32, index []uint32, base, fan, width int) {
	index = index[:len(y)/width*fan]
	if useAssembly {
		gatherAsm(y, first, p, index, base, fan, width)
	} else {
		gatherGo(y, first, p, index, base, fan, width)
	}
}

// Scatter sets each row r of dp to the sum of the rows i of dy with index[i]-base = r. It is the
// gradient of Gather. The rows of dp must be numbered by first occurrence, as Number does it.
func Scatter(dp, dy []float32, index []uint32, base, width int) {
	dy = dy[:len(index)*width]
	if useAssembly {
		scatterAsm(dp, dy, index, base, width)
	} else {
		scatterGo(dp, dy, index, base, width)
	}
}

// Outer adds to dw the gradient of Products by w, given the gradient dp of its result.
func Outer(dw []float32, x *Sparse, ids []uint32, dp []float32, width int) {
	dp = dp[:len(ids)*width]
	if useAssembly {
		outerAsm(dw, x, ids, dp, width)
	} else {
		outerGo(dw, x, ids, dp, width)
	}
}

// Dots adds to dx the gradient of a Wide Products by x.Value, given the gradient dp of its result.
func Dots(dx []float32, x *Sparse, ids []uint32, dp, w []float32, ahead int) {
	dp = dp[:len(ids)*Wide]
	if useAssembly {
		dotsAsm(dx, x, ids, dp, w, ahead)
	} else {
		dotsGo(dx, x, ids, dp, w, ahead)
	}
}

// AdamStep holds the factors of one Adam step, bias corrections included.
type AdamStep struct {
	Beta1, Gain1        float32 // m = Beta1·m + Gain1·g
	Beta2, Gain2        float32 // v = Beta2·v + Gain2·g²
	LearningRate, Floor float32 // w -= LearningRate·m / (√v + Floor)
}

// Adam applies one step and zeroes g, whose length is a multiple of 16. Denormals become zero.
func Adam(w, m, v, g []float32, step *AdamStep) {
	w, m, v = w[:len(g)], m[:len(g)], v[:len(g)]
	if useAssembly {
		adamAsm(w, m, v, g, step)
	} else {
		adamGo(w, m, v, g, step)
	}
}

// HeavyBall sets m = beta·m + g and w -= rate·m, and zeroes g, on the same terms as Adam.
func HeavyBall(w, m, g []float32, rate, beta float32) {
	w, m = w[:len(g)], m[:len(g)]
	if useAssembly {
		heavyBallAsm(w, m, g, rate, beta)
	} else {
		heavyBallGo(w, m, g, rate, beta)
	}
}
