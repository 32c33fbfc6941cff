package nn

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/breakout/breakout/env"
)

func TestWhitenedFiltersAnswerWithTheScaleAndIndependently(t *testing.T) {
	// A bright still picture, noise that lasts over the frames, and fainter noise that does not.
	rng := rand.New(rand.NewPCG(1, 2))
	states := make([]env.Observation, 8)
	for i := range states {
		for pixel := range states[i][0] {
			still := 100 + pixel%2*30 + rng.IntN(60)
			for frame := range History {
				states[i][frame][pixel] = byte(still + rng.IntN(60))
			}
		}
	}
	const scale, filters = 0.25, 32
	whitening, err := NewWhitening(states, scale)
	if err != nil {
		t.Fatal(err)
	}
	shape := Shape{Head: PaperHead, Actions: 2, Layers: 1, Width: 1}
	weights := make([]float32, shape.Size())
	for filter := range filters {
		weights[filter*PatchSize+filter*7] = 1 // each looks at one pixel
	}
	shape.Whiten(weights, whitening)

	const across = 20
	var moments [filters][filters]float64
	for place := range len(states) * across * across {
		state, top, left := &states[place/across/across], place/across%across*4, place%across*4
		var answers [filters]float64
		for i, w := range weights[:filters*PatchSize] {
			answers[i/PatchSize] += float64(w) * float64(state[i/64%History][(top+i/8%8)*env.Side+left+i%8]) / 255
		}
		for i := range filters * filters {
			moments[i/filters][i%filters] += answers[i/filters] * answers[i%filters] / float64(len(states)*across*across)
		}
	}
	for i := range moments {
		moments[i][i] -= scale * scale
		for j, miss := range moments[i] {
			if math.Abs(miss) > 0.03*scale*scale {
				t.Fatalf("the mean product of filters %d and %d is off by %g", i, j, miss)
			}
		}
	}
	if _, err := NewWhitening(nil, scale); err == nil {
		t.Error("no states gave a whitening")
	}
}

func TestStressingActionsIsASmoothedOneHotCode(t *testing.T) {
	const actions, sharing = 3, 0.6
	shape := Shape{Head: PaperHead, Actions: actions, Layers: 2, Width: 2}
	plain := shape.InitialWeights(rand.New(rand.NewPCG(1, 2)))
	stressed := append([]float32(nil), plain...)
	shape.StressActions(stressed, 1-sharing)

	head := shape.Tensors()[EncoderTensors]
	branchSize := head.Size() / actions
	for i, got := range stressed {
		want := plain[i]
		if at := i - head.Offset; at >= 0 && at < head.Size() {
			want *= 1 - sharing
			for action := range actions {
				want += sharing / actions * head.Of(plain)[action*branchSize+at%branchSize]
			}
		}
		if math.Abs(float64(got-want)) > 1e-7 {
			t.Fatalf("weight %d is %g, want %g", i, got, want)
		}
	}
}
