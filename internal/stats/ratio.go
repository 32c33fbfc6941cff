package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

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

// Distance estimates the Euclidean distance between the weights behind two sketches.
func (s *Sketch) Distance(other *Sketch) float64 {
	var sum float64
	for i := range s {
		d := float64(s[i]) - float64(other[i])
		sum += d * d
	}
	return math.Sqrt(sum)
}

// FitRatio returns the ratio r of the least-squares fit of log distances[t] to a + t·log r. Zero
// distances are left out. With fewer than three points the rate is undefined, and ok is false.
func FitRatio(distances []float64) (r float64, ok bool) {
	var ts, logs []float64
	for t, d := range distances {
		if d > 0 && !math.IsInf(d, 0) {
			ts = append(ts, float64(t))
			logs = append(logs, math.Log(d))
		}
	}
	if len(ts) < 3 {
		return 0, false
	}
	_, slope := stat.LinearRegression(ts, logs, nil, false)
	return math.Exp(slope), true
}

// PlainRate is the mean factor by which some distances shrink from one to the next.
func PlainRate(distances []float64) float64 {
	last := len(distances) - 1
	if last < 1 || !(distances[0] > 0) {
		return math.NaN()
	}
	return math.Pow(distances[last]/distances[0], 1/float64(last))
}

// PlainRateNulls returns the PlainRate of the distances from the final weights at the start of each
// episode, for weights that do not converge at all: ones that drift in a straight line, and ones
// that walk at random.
func PlainRateNulls(episodes int) (drift, walk float64) {
	drift = math.Pow(1/float64(episodes), 1/float64(episodes-1))
	return drift, math.Sqrt(drift)
}
