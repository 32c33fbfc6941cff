package saliency

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/backends"
	"github.com/breakout/breakout/internal/sys/pool"
	"github.com/breakout/breakout/internal/testkit"
)

func forEachShape(test func(shape nn.Shape, weights []float32)) {
	for _, head := range nn.HeadNames() {
		for layers := 1; layers <= 2; layers++ {
			shape := nn.Shape{Head: head, Actions: 4, Layers: layers, Width: 16}
			test(shape, shape.InitialWeights(rand.New(rand.NewPCG(1, 1))))
		}
	}
}

func TestWithoutBiasesTheSharesAddUpToTheBackendsAdvantage(t *testing.T) {
	states := testkit.GameStates(t, 4)
	forEachShape(func(shape nn.Shape, weights []float32) {
		backend := testkit.Must(backends.New(backends.Fast, shape, pool.New(1)))(t)
		backend.Import(nn.Online, weights)
		head, outputs := shape.NewHead(), make([]float32, shape.Outputs())
		tolerance := 0.01
		if _, curved := head.(nn.Distribution); curved {
			tolerance = 0.1
		}
		for _, state := range states {
			backend.NewActor().Outputs(state.Observation(), outputs)
			advantage := head.Value(outputs, nn.Greedy(head, outputs, make([]float32, shape.Actions)))
			for action := range shape.Actions {
				advantage -= head.Value(outputs, action) / float32(shape.Actions)
			}
			var sum float64
			for _, share := range New(shape, weights).Explain(state.Observation()) {
				sum += float64(share)
			}
			if !(math.Abs(sum/float64(advantage)-1) < tolerance) {
				t.Errorf("%+v: the shares add up to %v, and the advantage is %v", shape, sum, advantage)
			}
		}
	})
}

func TestANetworkThatLooksAtOneRegionIsLitUpThere(t *testing.T) {
	const row, column = 1, 5                   // of the one place among the features that the head reads
	const stride, reach, blurRadius = 8, 36, 4 // in pixels
	region := image.Rect(0, 0, reach, reach).Add(image.Pt(column, row).Mul(stride))
	noise := testkit.NoiseStates(1)[0].Observation()
	forEachShape(func(shape nn.Shape, weights []float32) {
		first := shape.Tensors()[2*len(nn.Encoder)].Of(weights)
		for i := range first {
			if i%(nn.FeatureSide*nn.FeatureSide) != row*nn.FeatureSide+column {
				first[i] = 0
			}
		}
		picture := New(shape, weights).Explain(noise).Picture()
		peakInside := false
		for i, strength := range picture.Pix {
			at := image.Pt(i%env.Side, i/env.Side)
			peakInside = peakInside || strength == 255 && at.In(region)
			if strength > 0 && !at.In(region.Inset(-blurRadius)) {
				t.Fatalf("%+v: %v is lit", shape, at)
			}
		}
		if !peakInside {
			t.Errorf("%+v: the brightest place is not in %v", shape, region)
		}
	})
}
