package modelfile

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/breakout/breakout/internal/nn"
)

// A naming is what one library calls the layers, counted from 0 at the first convolution.
type naming struct {
	layer func(i int) string
	heads []string // that the library has
}

const convLayers = len(nn.Encoder)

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

// A network is what recognise finds.
type network struct {
	shape      nn.Shape
	tensors    []nn.Tensor // in our order, under the file's names
	assumption string      // empty unless the file holds several that might be the one that acts
}

// recognise tells the network from its tensors' names and sizes, which come in the file's order.
func recognise(listed []nn.Tensor, game string, actions int) (network, error) {
	candidates := findCandidates(listed)
	if len(candidates) == 0 {
		var names []string
		for _, t := range listed[:min(len(listed), 3)] {
			names = append(names, t.Name)
		}
		return network{}, cmp.Or(diagnose(listed), fmt.Errorf("it is another network, with %d tensors such as %.60q; %s", len(listed), names, readable))
	}
	best := candidates[0]
	shape, tensors, err := best.settle(game, actions)
	if err != nil {
		others := slices.DeleteFunc(slices.Clone(listed), func(t nn.Tensor) bool { return len(t.Dims) == 4 && best.dims[t.Name] == nil })
		return network{}, cmp.Or(diagnose(others), err)
	}
	found := network{shape: shape, tensors: tensors}
	if len(candidates) > 1 && !looksLikeTarget(candidates[1].prefix) {
		found.assumption = fmt.Sprintf("the file holds several networks, and %q is the one that acts, not %q; to play another, save it alone",
			strings.TrimSuffix(best.prefix, "."), strings.TrimSuffix(candidates[1].prefix, "."))
	}
	return found, nil
}

// A candidate is the tensors under a prefix, the first of which has one library's name.
type candidate struct {
	naming
	prefix string
	dims   map[string][]int
}

var (
	looksLikeTarget = regexp.MustCompile(`(?i)targ|tgt|frozen|fixed|lagged|teacher|(^|[^a-z])(old|tar|hat)([^a-z]|$)`).MatchString
	looksLikeOnline = regexp.MustCompile(`(?i)online|policy|local|main|eval|current|^(model|state_dict|q_?net(work)?)[._]`).MatchString
)

// findCandidates puts first the network that is likeliest to be the one that acts.
func findCandidates(listed []nn.Tensor) (all []candidate) {
	const most = 8
	for _, t := range listed {
		for _, n := range namings() {
			if prefix, found := strings.CutSuffix(t.Name, n.layer(0)+".weight"); found && len(all) < most {
				all = append(all, candidate{n, prefix, map[string][]int{}})
			}
		}
	}
	for _, t := range listed {
		var owner *candidate
		for i, c := range all {
			if strings.HasPrefix(t.Name, c.prefix) && (owner == nil || len(c.prefix) > len(owner.prefix)) {
				owner = &all[i]
			}
		}
		// A lone number beside the layers is a loss or a count of steps.
		if owner != nil && (len(t.Dims) > 0 || strings.Contains(t.Name[len(owner.prefix):], ".")) {
			owner.dims[t.Name] = t.Dims
		}
	}
	rank := func(c candidate) int {
		switch {
		case looksLikeTarget(c.prefix):
			return 2
		case looksLikeOnline(c.prefix):
			return 0
		}
		return 1
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return rank(a) - rank(b) })
	return all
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
	if len(rows) == 1 && !slices.Contains(c.heads, nn.PaperHead) {
		return nn.Shape{}, nil, fmt.Errorf("it has one dense layer, and Nature DQN has a hidden one before its outputs; %s", readable)
	}
	if outputs > nn.MaxActions {
		return nn.Shape{}, nil, fmt.Errorf("its last layer has %d outputs, and %s has %d actions: it is not a plain DQN for that game; %s", outputs, game, actions, readable)
	}
	if _, err := c.match(shapeOf(nn.LinearHead, outputs)); err != nil {
		return nn.Shape{}, nil, fmt.Errorf("it is another network than Nature DQN's: %w; %s", err, readable)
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
