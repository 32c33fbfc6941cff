package fast

import "github.com/breakout/breakout/internal/nn/fast/kernel"

// pairs numbers the distinct pairs of some rows: tap by tap, and within a tap by first occurrence.
// The learnt rows come first, so their pairs do too, in an order that the other rows cannot change.
type pairs struct {
	rows       int
	vector     []uint32 // by pair: its input vector's id
	ofRow      []uint32 // taps × rows: the pair there
	firstAtTap []int    // taps + 1
	learnt     []int    // by tap: how many of its pairs are in learnt rows
}

// scratch is working memory for one thread.
type scratch struct {
	products []float32 // pairs × width, or their gradient
	sums     []float32 // rows × width
	lastPair []uint32  // by vector id
	pairs    pairs     // of rows that get no gradient
}

// resize returns s with length n and undefined contents. It grows with room to spare, so the
// training loop soon stops allocating.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		s = make([]T, n+n/2)
	}
	return s[:n]
}

// find numbers the pairs of tuples, which is rows × taps ids of the vectors in.
func (p *pairs) find(tuples []uint32, taps, learntRows int, in *kernel.Sparse, tmp *scratch) {
	const firstPair = 1 // in lastPair, 0 means "not seen"
	p.rows = len(tuples) / taps
	p.vector = resize(p.vector, firstPair+len(tuples)+1)
	p.ofRow = resize(p.ofRow, len(tuples))
	p.firstAtTap = resize(p.firstAtTap, taps+1)
	p.learnt = resize(p.learnt, taps)
	tmp.lastPair = resize(tmp.lastPair, in.Len())
	clear(tmp.lastPair)

	next := firstPair
	for tap := range taps {
		first := next
		ofRow := p.ofRow[tap*p.rows:][:p.rows]
		if learntRows > 0 {
			next = kernel.Number(ofRow[:learntRows], p.vector, tmp.lastPair, tuples[tap:], taps, first, next)
		}
		p.firstAtTap[tap] = first
		p.learnt[tap] = next - first
		if learntRows < p.rows {
			next = kernel.Number(ofRow[learntRows:], p.vector, tmp.lastPair, tuples[learntRows*taps+tap:], taps, first, next)
		}
	}
	p.firstAtTap[taps] = next
}

// multiply sets sums, which is rows × width, to one chunk of every row. Chunks may run side by side.
func (l *layer) multiply(sums []float32, p *pairs, in *kernel.Sparse, weights []float32, chunk int, tmp *scratch) {
	ahead := 0
	if l.prefetchAhead > 0 {
		ahead = kernel.NextMatrix // a batch reads most of each block
	}
	start := l.bias(weights, chunk)
	for firstTap := 0; firstTap < l.taps; firstTap += l.sweepTaps {
		endTap := firstTap + l.sweepTaps
		base := p.firstAtTap[firstTap]
		tmp.products = resize(tmp.products, (p.firstAtTap[endTap]-base)*l.width)
		for tap := firstTap; tap < endTap; tap++ {
			first, end := p.firstAtTap[tap], p.firstAtTap[tap+1]
			kernel.Products(tmp.products[(first-base)*l.width:], in, p.vector[first:end], l.block(weights, chunk, tap), l.width, ahead)
		}
		kernel.Gather(sums, start, tmp.products, p.ofRow[firstTap*p.rows:], base, l.sweepTaps, l.width)
		start = nil // later sweeps add to the sums
	}
}

// convolve appends to out the ReLU of each row of a convolution, which is a single chunk.
func (l *layer) convolve(p *pairs, in, out *kernel.Sparse, weights []float32, tmp *scratch) {
	tmp.sums = resize(tmp.sums, p.rows*l.width)
	l.multiply(tmp.sums, p, in, weights, 0, tmp)
	kernel.Rectify(out, tmp.sums, l.width)
}

// convolveRows is convolve for rows whose pairs need not be kept.
func (l *layer) convolveRows(tuples []uint32, in, out *kernel.Sparse, weights []float32, tmp *scratch) {
	tmp.pairs.find(tuples, l.taps, 0, in, tmp)
	l.convolve(&tmp.pairs, in, out, weights, tmp)
}
