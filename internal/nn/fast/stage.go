package fast

import (
	"slices"

	"github.com/breakout/breakout/internal/nn/fast/kernel"
)

// A stage is one layer at work on one batch. A row is a tuple of input vectors, named by id. Rows
// often share a vector at the same tap, so each such pair is multiplied once.
//
// The rows that are learnt from come first. Pairs are numbered by first occurrence, so theirs come
// first at each tap too, in an order that the other rows cannot change.
type stage struct {
	*layer
	tuples []uint32 // rows × taps
	learnt int      // how many rows get a gradient
	done   int      // how many rows an earlier call computed

	rows        int
	pairIDs     []uint32 // the input vector of each pair
	pairOf      []uint32 // taps × rows
	firstPair   []int    // by tap, and one past the last
	learntPairs []int    // by tap

	y        []float32 // chunks × rows × width, before the ReLU; only a wide stage keeps it
	dy       []float32 // chunks × learnt × width
	firstOut int       // the id of the first output vector
}

// scratch is working memory for one thread.
type scratch struct {
	pairs    []float32
	y        []float32 // the last chunk computed, before its ReLU
	lastPair []uint32
}

// resize returns s with length n and undefined contents. It grows with room to spare, so the
// training loop soon stops allocating.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		s = make([]T, n+n/2)
	}
	return s[:n]
}

func (s *stage) reset() { s.tuples, s.learnt, s.done = s.tuples[:0], 0, 0 }

func (s *stage) count() int { return len(s.tuples) / s.taps }

// addRow appends a tuple for the caller to fill.
func (s *stage) addRow() []uint32 {
	end := len(s.tuples)
	s.tuples = slices.Grow(s.tuples, s.taps)[:end+s.taps]
	return s.tuples[end:]
}

// outID is the id of one chunk of a row's output.
func (s *stage) outID(chunk, row int) int { return s.firstOut + chunk*s.rows + row }

func (s *stage) findPairs(vectors int, tmp *scratch) {
	tuples := s.tuples[s.done*s.taps:]
	s.rows = s.count() - s.done
	s.pairIDs, s.pairOf = resize(s.pairIDs, len(tuples)+2), resize(s.pairOf, len(tuples))
	s.firstPair, s.learntPairs = resize(s.firstPair, s.taps+1), resize(s.learntPairs, s.taps)
	tmp.lastPair = resize(tmp.lastPair, vectors)
	clear(tmp.lastPair)
	next := 1 // 0 means "not seen"
	for tap := range s.taps {
		first, pairOf := next, s.pairOf[tap*s.rows:][:s.rows]
		if s.learnt > 0 {
			next = kernel.Number(pairOf[:s.learnt], s.pairIDs, tmp.lastPair, tuples[tap:], s.taps, first, next)
		}
		s.firstPair[tap], s.learntPairs[tap] = first, next-first
		if s.learnt < s.rows {
			rest := tuples[s.learnt*s.taps+tap:]
			next = kernel.Number(pairOf[s.learnt:], s.pairIDs, tmp.lastPair, rest, s.taps, first, next)
		}
	}
	s.firstPair[s.taps] = next
}

// forward computes the rows from the vectors in, and appends their ReLU to out.
func (s *stage) forward(weights []float32, in, out *kernel.Sparse, tmp *scratch) {
	s.findPairs(in.Len(), tmp)
	s.firstOut, tmp.y = out.Len(), resize(tmp.y, s.rows*s.width)
	for chunk := range s.chunks {
		s.multiply(tmp.y, weights, in, chunk, tmp)
		kernel.Rectify(out, tmp.y, s.width)
	}
}

// forwardInTiles is forward for a convolution whose rows share next to nothing. Their products
// would not fit the cache all at once.
func (s *stage) forwardInTiles(weights []float32, in, out *kernel.Sparse, tmp *scratch) {
	const tileRows = 256
	tuples, rows, learnt := s.tuples, s.count(), s.learnt
	for s.learnt = 0; s.done < rows; s.done += tileRows {
		s.tuples = tuples[:min(s.done+tileRows, rows)*s.taps]
		s.forward(weights, in, out, tmp)
	}
	if s.learnt, s.done, s.firstOut = learnt, 0, 0; learnt > 0 {
		s.findPairs(in.Len(), tmp)
	}
}

// multiply sets y to one chunk of every row, once findPairs has run. Chunks may run side by side.
func (s *stage) multiply(y, weights []float32, in *kernel.Sparse, chunk int, tmp *scratch) {
	start, ahead := s.bias(weights, chunk), 0
	if s.ahead > 0 {
		ahead = kernel.NextMatrix // a batch reads most rows of each block
	}
	for from := 0; from < s.taps; from += s.fan {
		base := s.firstPair[from]
		tmp.pairs = resize(tmp.pairs, (s.firstPair[from+s.fan]-base)*s.width)
		for tap := from; tap < from+s.fan; tap++ {
			first, end := s.firstPair[tap], s.firstPair[tap+1]
			kernel.Products(tmp.pairs[(first-base)*s.width:], in, s.pairIDs[first:end], s.block(weights, chunk, tap), s.width, ahead)
		}
		kernel.Gather(y, start, tmp.pairs, s.pairOf[from*s.rows:], base, s.fan, s.width)
		start = nil
	}
}

func (s *stage) clearGradient() {
	s.dy = resize(s.dy, s.chunks*s.learnt*s.width)
	clear(s.dy)
}

// receive sets dy from the gradient of the output's nonzero entries, which is the sum of the two
// lanes, and adds it to the bias's gradient.
func (s *stage) receive(out *kernel.Sparse, lanes *[2][]float32, gradient []float32) {
	s.clearGradient()
	for chunk := range s.chunks {
		var bias [kernel.Wide]float32
		for row := range s.learnt {
			id := s.outID(chunk, row)
			from, to := out.Start[id], out.Start[id+1]
			channels := out.Channel[from:to]
			even, odd := lanes[0][from:][:len(channels)], lanes[1][from:][:len(channels)]
			dy := s.dy[(chunk*s.learnt+row)*s.width:][:s.width]
			for e, channel := range channels {
				sum := even[e] + odd[e]
				dy[channel] = sum
				bias[channel%kernel.Wide] += sum
			}
		}
		if s.biasAt >= 0 {
			copy(gradient[s.biasAt+chunk*s.width:], bias[:s.width])
		}
	}
}

// pairGradient returns the learnt pairs of a tap and the gradient of their products.
func (s *stage) pairGradient(chunk, tap int, tmp *scratch) (ids []uint32, dp []float32) {
	first := s.firstPair[tap]
	ids = s.pairIDs[first:][:s.learntPairs[tap]]
	tmp.pairs = resize(tmp.pairs, len(ids)*s.width)
	clear(tmp.pairs)
	kernel.Scatter(tmp.pairs, s.dy[chunk*s.learnt*s.width:], s.pairOf[tap*s.rows:][:s.learnt], first, s.width)
	return ids, tmp.pairs
}
