package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func sketchDistance(a, b *Sketch) (length float64) {
	for i := range a {
		length = math.Hypot(length, float64(a[i])-float64(b[i]))
	}
	return length
}

// distancesFromLast sketches weights that move by step(t) along one direction, or along a new one each time.
func distancesFromLast(episodes int, walk bool, step func(t int) float64) []float64 {
	weights, sketches := make([]float32, 10_000), make([]Sketch, episodes+1)
	for episode := range sketches {
		direction := rand.New(rand.NewPCG(1, 1))
		if walk {
			direction = rand.New(rand.NewPCG(2, uint64(episode)))
		}
		size := step(episode)
		for i := range weights {
			weights[i] += float32(size * direction.NormFloat64())
		}
		sketches[episode].Take(weights)
	}
	var distances []float64
	for i := range episodes {
		distances = append(distances, sketchDistance(&sketches[i], &sketches[episodes]))
	}
	return distances
}

func TestAPlantedRateAndBothNullsAreFound(t *testing.T) {
	drift, walk := PlainRateNulls(200)
	even := func(int) float64 { return 1 }
	fitted := FitRatio(distancesFromLast(200, false, func(t int) float64 { return math.Pow(0.95, float64(t)) }))
	for name, c := range map[string][3]float64{
		"decay":           {fitted, 0.95, 0.004},
		"drift":           {PlainRate(distancesFromLast(200, false, even)), drift, 1e-5},
		"walk":            {PlainRate(distancesFromLast(200, true, even)), walk, 3e-4},
		"the walk's null": {walk, 0.9868, 1e-4},
	} {
		if math.Abs(c[0]-c[1]) > c[2] {
			t.Errorf("%s: got %.5f, want %.5f", name, c[0], c[1])
		}
	}
	if !math.IsNaN(FitRatio([]float64{2, 1, 0})) {
		t.Error("two points gave a rate")
	}
}

func TestASketchKeepsLengths(t *testing.T) {
	weights := make([]float32, 1_000_000)
	for i := range weights {
		weights[i] = 1 // all alike, which a sketch without random signs would get wrong
	}
	var s Sketch
	if s.Take(weights); math.Abs(sketchDistance(&s, new(Sketch))-1000) > 40 {
		t.Errorf("the length is %.0f, want 1000", sketchDistance(&s, new(Sketch)))
	}
}
