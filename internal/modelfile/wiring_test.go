package modelfile

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/testkit"
)

// stranger is a network in another program's terms.
type stranger struct {
	tensors []nn.Tensor
	weights []float32
}

func (s *stranger) add(rng *rand.Rand, name string, dims ...int) {
	for _, t := range []nn.Tensor{{Name: name + ".weight", Dims: dims}, {Name: name + ".bias", Dims: dims[:1]}} {
		t.Offset = len(s.weights)
		s.tensors = append(s.tensors, t)
		for range t.Size() {
			s.weights = append(s.weights, rng.Float32()-0.4)
		}
	}
}

// addChain adds dense layers with these outputs, and returns their names.
func (s *stranger) addChain(rng *rand.Rand, name string, inputs int, outputs ...int) (names []string) {
	for i, size := range outputs {
		names = append(names, fmt.Sprint(name, i))
		s.add(rng, names[i], size, inputs)
		inputs = size
	}
	return names
}

func withConvolutions(rng *rand.Rand, names ...string) *stranger {
	s := &stranger{}
	for i, c := range nn.Encoder {
		s.add(rng, names[i], c.Out, c.In, c.Kernel, c.Kernel)
	}
	return s
}

// through passes x through dense layers, with a ReLU after each but the last.
func (s *stranger) through(x []float32, names ...string) []float32 {
	for i, name := range names {
		at := slices.IndexFunc(s.tensors, func(t nn.Tensor) bool { return t.Name == name+".weight" })
		y := slices.Clone(s.tensors[at+1].Of(s.weights))
		for k, weight := range s.tensors[at].Of(s.weights) {
			y[k/len(x)] += weight * x[k%len(x)]
		}
		for k := range y {
			if i < len(names)-1 {
				y[k] = max(y[k], 0)
			}
		}
		x = y
	}
	return x
}

func (s *stranger) imported(t *testing.T, sorted bool, pixels Pixels) (Model, error) {
	file := testkit.Zip(t, testkit.TorchParts(s.tensors, s.weights))
	if sorted {
		file = bare(t, s.tensors, s.weights)
	}
	return Import(bytes.NewReader(file), int64(len(file)), Foreign{Game: "breakout", Actions: 4, Pixels: pixels})
}

func TestAnyPlainOrDuellingHeadKeepsItsOutputs(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 1))
		widths := func(least int, last ...int) (all []int) {
			for range least + rng.IntN(3-least) {
				all = append(all, 5+rng.IntN(3)) // often equal, so that only the names can tell
			}
			return append(all, last...)
		}
		s, shared, inputs := withConvolutions(rng, "c1", "c2", "c3"), widths(0), nn.Features
		trunk := s.addChain(rng, "fc", inputs, shared...)
		if len(shared) > 0 {
			inputs = shared[len(shared)-1]
		}
		least := max(0, 1-len(shared))
		streams := [][]string{s.addChain(rng, "advantage.", inputs, widths(least, 4)...)}
		if seed%4 > 0 {
			streams = append(streams, s.addChain(rng, "value.", inputs, widths(least, 1)...))
		}
		features := make([]float32, nn.Features)
		for i := range features {
			features[i] = rng.Float32() / 100
		}
		var want []float32
		for _, stream := range streams {
			want = append(want, s.through(features, slices.Concat(trunk, stream)...)...)
		}

		m := testkit.Must(s.imported(t, seed%2 == 0, UnitPixels))(t)
		ours, names := stranger{m.Shape.Tensors(), m.Weights}, []string(nil)
		for layer := range m.Shape.Layers + 1 {
			names = append(names, fmt.Sprint("head.", layer+1))
		}
		near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }
		if got := ours.through(features, names...); !slices.EqualFunc(got, want, near) || len(m.Assumptions) != 2 {
			t.Errorf("seed %d: got %v, want %v, assuming %q", seed, got, want, m.Assumptions)
		}
	}
}

func TestAKnownLibrarysScaleOfPixelsIsUsedAndStated(t *testing.T) {
	for _, c := range []struct {
		layers, said string
		told         Pixels
		gain         float32
	}{
		{"0.layers.0 0.layers.1 0.layers.2 0.output 1", "0-1, as in PFRL's", "", 1},
		{"model.net.0.0 model.net.0.2 model.net.0.4 model.net.1 model.net.3", "0-255, as in Tianshou's", "", 255},
		{"model.net.0.0 model.net.0.2 model.net.0.4 model.net.1 model.net.3", "0-1, as --pixels says", UnitPixels, 1},
		{"a b c d e", "0-255, as --pixels says", BytePixels, 255},
	} {
		rng, names := rand.New(rand.NewPCG(1, 1)), strings.Fields(c.layers)
		s := withConvolutions(rng, names...)
		s.add(rng, names[3], 8, nn.Features)
		s.add(rng, names[4], 4, 8)
		m, first := testkit.Must(s.imported(t, false, c.told))(t), s.tensors[0].Size()
		if m.Weights[0] != c.gain*s.weights[0] || !slices.Equal(m.Weights[first:], s.weights[first:]) || !strings.Contains(strings.Join(m.Assumptions, "\n"), c.said) {
			t.Errorf("%s: the first weight went from %v to %v, assuming %q", c.layers, s.weights[0], m.Weights[0], m.Assumptions)
		}
	}
}
