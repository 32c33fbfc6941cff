package fast

import (
	"slices"

	"github.com/breakout/breakout/internal/nn/fast/kernel"
)

// A stage is one layer at work on one batch.
type stage struct {
	*layer
	tuples     []uint32 // rows × taps
	learntRows int
	pairs      pairs // of the learnt rows at least

	sums     []float32 // chunks × rows × width; only the head's stages keep them
	dSums    []float32 // chunks × learntRows × width: the loss's gradient by the sums
	firstOut int       // the id of its first output vector
}

func (s *stage) reset() {
	s.tuples = s.tuples[:0]
	s.learntRows = 0
}

func (s *stage) rows() int { return len(s.tuples) / s.taps }

// addRow appends a tuple for the caller to fill.
func (s *stage) addRow() []uint32 {
	end := len(s.tuples)
	s.tuples = slices.Grow(s.tuples, s.taps)[:end+s.taps]
	return s.tuples[end:]
}

// outID is the id of one chunk of a row's output.
func (s *stage) outID(chunk, row int) int { return s.firstOut + chunk*s.rows() + row }

func (s *stage) findPairs(in *kernel.Sparse, tmp *scratch) {
	s.pairs.find(s.tuples, s.taps, s.learntRows, in, tmp)
}

// convolveAll computes a convolution's rows from the vectors in, and appends their ReLU to out.
func (s *stage) convolveAll(in, out *kernel.Sparse, weights []float32, tmp *scratch) {
	s.findPairs(in, tmp)
	s.convolve(&s.pairs, in, out, weights, tmp)
}

// convolveInTiles is convolveAll for rows that share next to nothing. Their products would not fit
// the cache all at once.
func (s *stage) convolveInTiles(in, out *kernel.Sparse, weights []float32, tmp *scratch) {
	const tileRows = 256
	for tile := range slices.Chunk(s.tuples, tileRows*s.taps) {
		s.convolveRows(tile, in, out, weights, tmp)
	}
	s.pairs.find(s.tuples[:s.learntRows*s.taps], s.taps, s.learntRows, in, tmp)
}

// prepareSums makes a head's stage ready for sumChunk.
func (s *stage) prepareSums(in *kernel.Sparse, tmp *scratch) {
	s.findPairs(in, tmp)
	s.sums = resize(s.sums, s.chunks*s.rows()*s.width)
}

func (s *stage) sumChunk(chunk int, in *kernel.Sparse, weights []float32, tmp *scratch) {
	size := s.rows() * s.width
	s.multiply(s.sums[chunk*size:][:size], &s.pairs, in, weights, chunk, tmp)
}

// rectify appends the ReLU of the sums to out.
func (s *stage) rectify(out *kernel.Sparse) {
	s.firstOut = out.Len()
	kernel.Rectify(out, s.sums, s.width)
}

func (s *stage) clearGradient() {
	s.dSums = resize(s.dSums, s.chunks*s.learntRows*s.width)
	clear(s.dSums)
}

func (s *stage) dSumsOf(chunk, row int) []float32 {
	return s.dSums[(chunk*s.learntRows+row)*s.width:][:s.width]
}

// receive sets dSums and the bias's gradient from the gradient of the output's entries. The ReLU
// passes nothing to the outputs that are not entries.
func (s *stage) receive(out *kernel.Sparse, dOut *halves, gradient []float32) {
	s.clearGradient()
	for chunk := range s.chunks {
		var dBias [kernel.Wide]float32
		firstID := s.outID(chunk, 0)
		for row := range s.learntRows {
			from, to := out.Start[firstID+row], out.Start[firstID+row+1]
			channels := out.Channel[from:to]
			even, odd := dOut[0][from:][:len(channels)], dOut[1][from:][:len(channels)]
			dSums := s.dSumsOf(chunk, row)
			for entry, channel := range channels {
				sum := even[entry] + odd[entry]
				dSums[channel] = sum
				dBias[channel%kernel.Wide] += sum // the remainder only spares a bounds check
			}
		}
		if s.biasAt != noBias {
			copy(s.bias(gradient, chunk), dBias[:s.width])
		}
	}
}

// pairGradient returns the vectors of a tap's learnt pairs, and the gradient of their products,
// which is pairs × width.
func (s *stage) pairGradient(chunk, tap int, tmp *scratch) (vectors []uint32, dProducts []float32) {
	p := &s.pairs
	first := p.firstAtTap[tap]
	vectors = p.vector[first:][:p.learnt[tap]]
	tmp.products = resize(tmp.products, len(vectors)*s.width)
	kernel.Scatter(tmp.products, s.dSums[chunk*s.learntRows*s.width:], p.ofRow[tap*p.rows:][:s.learntRows], first, s.width)
	return vectors, tmp.products
}
