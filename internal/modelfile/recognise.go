package modelfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/breakout/breakout/internal/nn"
)

// A naming is what one library calls the layers, counted from 0 at the first convolution.
type naming struct {
	layer func(i int) string
	heads []string // that the library has
}

const convLayers = len(nn.Front)

func namings() []naming {
	ours := func(i int) string {
		if i < convLayers {
			return fmt.Sprint("conv", i+1)
		}
		return fmt.Sprint("head.", i+1-convLayers)
	}
	stableBaselines := func(i int) string {
		switch {
		case i < convLayers:
			return fmt.Sprint("features_extractor.cnn.", 2*i)
		case i == convLayers:
			return "features_extractor.linear.0"
		}
		return fmt.Sprint("q_net.", 2*(i-convLayers-1))
	}
	cleanRL := func(i int) string {
		if i < convLayers {
			return fmt.Sprint("network.", 2*i)
		}
		return fmt.Sprint("network.", 2*i+1) // after a Flatten
	}
	linear := []string{nn.LinearHead}
	return []naming{{ours, nn.HeadNames()}, {stableBaselines, linear}, {cleanRL, linear}}
}

// strangers are the networks that people may bring and we cannot play, by a part of a tensor's name.
var strangers = []struct{ mark, name string }{
	{"action_net", "an actor-critic policy, as PPO and A2C train"},
	{"critic", "an actor-critic policy, as PPO and SAC train"},
	{"actor", "an actor-critic policy, as PPO and SAC train"},
	{"quantile_net", "a QR-DQN"},
	{"atoms", "a C51 network"},
	{"support", "a Rainbow network"},
}

// recognise tells the network from its tensors' names and sizes. It returns the tensors in our
// order, under the file's names.
func recognise(dims map[string][]int, game string, actions int) (nn.Shape, []nn.Tensor, error) {
	maps.DeleteFunc(dims, func(name string, _ []int) bool { return strings.Contains(name, "target") })
	names := slices.Sorted(maps.Keys(dims))
	for _, stranger := range strangers {
		if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(strings.Split(name, "."), stranger.mark) }) {
			return nn.Shape{}, nil, fmt.Errorf("it is %s, and only a plain DQN can be played; %s", stranger.name, readable)
		}
	}
	for _, n := range namings() {
		for _, name := range names {
			if prefix, found := strings.CutSuffix(name, n.layer(0)+".weight"); found {
				return candidate{n, prefix, dims}.settle(game, actions)
			}
		}
	}
	if slices.Contains(names, "q_net.q_net.0.weight") || slices.Contains(names, "network.1.weight") {
		return nn.Shape{}, nil, fmt.Errorf("it is another network, with no convolutions, such as an MlpPolicy; %s", readable)
	}
	return nn.Shape{}, nil, fmt.Errorf("it is another network, with %d tensors such as %.60q; %s", len(names), names[:min(len(names), 3)], readable)
}

// A candidate is a file whose first tensor has one library's name, after a prefix.
type candidate struct {
	naming
	prefix string
	dims   map[string][]int
}

// settle tries each head with the game's own actions, and then with the full set.
func (c candidate) settle(game string, actions int) (nn.Shape, []nn.Tensor, error) {
	var rows []int // of each dense layer
	for {
		dims := c.dims[c.prefix+c.layer(convLayers+len(rows))+".weight"]
		if len(dims) == 0 {
			break
		}
		rows = append(rows, dims[0])
	}
	if len(rows) == 0 {
		return nn.Shape{}, nil, fmt.Errorf("it is another network, with no tensor %q; %s", c.prefix+c.layer(convLayers)+".weight", readable)
	}
	shapeOf := func(head string, actions int) nn.Shape {
		s := nn.Shape{Head: head, Actions: actions, Layers: len(rows)}
		s.Width = rows[0] / s.Branches()
		if s.HasOutputLayer() {
			s.Layers--
		}
		return s
	}
	for _, count := range []int{actions, nn.MaxActions} {
		for _, head := range c.heads {
			if tensors, err := c.match(shapeOf(head, count)); err == nil {
				return shapeOf(head, count), tensors, nil
			}
		}
	}
	outputs := rows[len(rows)-1]
	if _, err := c.match(shapeOf(nn.LinearHead, outputs)); err != nil {
		return nn.Shape{}, nil, fmt.Errorf("it is another network than Nature DQN's, or one for another game than %s: %w", game, err)
	}
	return nn.Shape{}, nil, fmt.Errorf("it has %d outputs, and %s has %d actions: name its game with --game", outputs, game, actions)
}

// match returns a shape's tensors under the file's names, if the file has just those.
func (c candidate) match(shape nn.Shape) ([]nn.Tensor, error) {
	if err := shape.Validate(); err != nil {
		return nil, err
	}
	others := maps.Clone(c.dims)
	tensors := shape.Tensors()
	layer := -1
	for i, t := range tensors {
		part := ".bias"
		if !t.IsBias() {
			part = ".weight"
			layer++
		}
		name := c.prefix + c.layer(layer) + part
		switch found, there := c.dims[name]; {
		case !there:
			return nil, fmt.Errorf("it has no tensor %q", name)
		case !slices.Equal(found, t.Dims):
			return nil, fmt.Errorf("its tensor %q is %v, and would have to be %v", name, found[:min(len(found), 8)], t.Dims)
		}
		tensors[i].Name = name
		delete(others, name)
	}
	if len(others) > 0 {
		return nil, fmt.Errorf("it has the further tensor %.80q", slices.Min(slices.Collect(maps.Keys(others))))
	}
	return tensors, nil
}
