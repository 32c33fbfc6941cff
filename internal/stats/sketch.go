package stats

import "math"

// SketchSize is the length of a sketch. A distance between sketches has a relative standard error
// of 1/√(2·SketchSize), about 1%.
const SketchSize = 4096

// A Sketch is a fixed random projection of the weights (a CountSketch), which keeps distances.
type Sketch [SketchSize]float32

// Take sets s to the sketch of weights.
func (s *Sketch) Take(weights []float32) {
	var sums [SketchSize]float64
	for i, w := range weights {
		// SplitMix64 picks the weight's bucket and its sign.
		h := uint64(i+1) * 0x9e3779b97f4a7c15
		h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
		h = (h ^ h>>27) * 0x94d049bb133111eb
		bucket, signBit := h>>40%SketchSize, uint32(h>>63)<<31
		sums[bucket] += float64(math.Float32frombits(math.Float32bits(w) ^ signBit))
	}
	for i, sum := range &sums {
		s[i] = float32(sum)
	}
}
