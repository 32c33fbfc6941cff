package modelfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/breakout/breakout/internal/nn"
)

const convLayers = len(nn.Encoder)

// A network is what recognise finds.
type network struct {
	shape       nn.Shape
	tensors     []nn.Tensor // to read, under the file's names
	wiring      *wiring     // what turns those into the shape's weights; nil if they are just those
	library     library
	assumptions []string
}

// recognise tells the network from its tensors' sizes, which come in the file's order.
func recognise(listed []nn.Tensor, game string, actions int) (network, error) {
	candidates := findCandidates(listed)
	if len(candidates) == 0 {
		var names []string
		for _, t := range listed[:min(len(listed), 3)] {
			names = append(names, t.Name)
		}
		return network{}, cmp.Or(diagnose(listed), fmt.Errorf("it is another network, with %d tensors such as %.60q", len(listed), names))
	}
	best := candidates[0]
	found, err := best.settle(game, actions)
	if err != nil {
		// The parts of an actor-critic policy lie beside the encoders.
		others := slices.DeleteFunc(slices.Clone(listed), func(t nn.Tensor) bool { return len(t.Dims) == 4 && !strings.HasPrefix(t.Name, best.prefix) })
		return network{}, cmp.Or(diagnose(others), err)
	}
	if len(candidates) > 1 && !looksLikeTarget(candidates[1].prefix) {
		found.assumptions = append(found.assumptions, fmt.Sprintf("the file holds several networks, and %q is the one that acts, not %q; to play another, save it alone",
			strings.TrimSuffix(best.prefix, "."), strings.TrimSuffix(candidates[1].prefix, ".")))
	}
	return found, nil
}

// A candidate is the tensors under a prefix, one of which could be Nature DQN's first convolution.
type candidate struct {
	prefix  string
	tensors []nn.Tensor
}

var (
	looksLikeTarget = regexp.MustCompile(`(?i)targ|tgt|frozen|fixed|lagged|teacher|(^|[^a-z])(old|tar|hat)([^a-z]|$)`).MatchString
	looksLikeOnline = regexp.MustCompile(`(?i)online|policy|local|main|eval|current|^(model|state_dict|q_?net(work)?)[._]`).MatchString
)

func isConvolution(t nn.Tensor, c nn.Conv) bool {
	return strings.HasSuffix(t.Name, ".weight") && slices.Equal(t.Dims, []int{c.Out, c.In, c.Kernel, c.Kernel})
}

// findCandidates puts first the network that is likeliest to be the one that acts.
func findCandidates(listed []nn.Tensor) (all []candidate) {
	const most = 8
	firsts := slices.DeleteFunc(slices.Clone(listed), func(t nn.Tensor) bool { return !isConvolution(t, nn.Encoder[0]) })
	firsts = firsts[:min(len(firsts), most)]
	for _, first := range firsts {
		all = append(all, candidateAround(first, firsts, listed))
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

// candidateAround takes all the layers that are nearer by name to one first convolution than to any other.
func candidateAround(first nn.Tensor, firsts, listed []nn.Tensor) (c candidate) {
	var names []string
	for _, t := range listed {
		own := len(sharedPrefix(t.Name, first.Name))
		nearer := slices.ContainsFunc(firsts, func(other nn.Tensor) bool {
			return other.Name != first.Name && len(sharedPrefix(t.Name, other.Name)) >= own
		})
		// A layer that was left out would be played without, and nobody would know.
		isLayer := strings.HasSuffix(t.Name, ".weight") || strings.HasSuffix(t.Name, ".bias") || diagnoseName(t.Name) != nil
		if isLayer && (t.Name == first.Name || !nearer) {
			names = append(names, t.Name)
		}
	}
	// Where it is alone, its layers may lie at the top, with a target network under a name of its own.
	c.prefix = first.Name
	for _, name := range names {
		c.prefix = sharedPrefix(c.prefix, name)
	}
	for _, t := range listed {
		// A lone number beside the layers is a loss or a count of steps.
		if rest, within := strings.CutPrefix(t.Name, c.prefix); within && (len(t.Dims) > 0 || strings.Contains(rest, ".")) && (len(firsts) == 1 || c.prefix != "" || !looksLikeTarget(t.Name)) {
			c.tensors = append(c.tensors, t)
		}
	}
	return c
}

// sharedPrefix is the parts with which two dotted names both start, each with its dot.
func sharedPrefix(a, b string) string {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return a[:strings.LastIndex(a[:same], ".")+1]
}

// errOtherGame is the kind of error for a network that could be played, if on another game.
var errOtherGame = errors.New("another game's")

// settle tries the game's own actions, and then the full set.
func (c candidate) settle(game string, actions int) (network, error) {
	for _, count := range []int{actions, nn.MaxActions} {
		if found, ok := c.asOurs(count); ok {
			return found, nil
		}
	}
	if err := diagnose(c.relative()); err != nil {
		return network{}, err
	}
	w, err := wire(c.tensors, game, actions)
	if err != nil {
		return network{}, err
	}
	found := network{shape: w.shape(), tensors: w.tensors(), wiring: w, library: libraryOf(w)}
	if found.library.name == "" {
		found.assumptions = w.assumptions()
	}
	if err := found.shape.Validate(); err != nil {
		return network{}, fmt.Errorf("it is larger than can be played: %w", err)
	}
	return found, nil
}

func (c candidate) relative() []nn.Tensor {
	tensors := slices.Clone(c.tensors)
	for i := range tensors {
		tensors[i].Name = tensors[i].Name[len(c.prefix):]
	}
	return tensors
}

// asOurs finds a network under our own names, which can have any of our heads.
func (c candidate) asOurs(actions int) (network, bool) {
	dims := map[string][]int{}
	for _, t := range c.relative() {
		dims[t.Name] = t.Dims
	}
	layers := 0
	for len(dims[fmt.Sprintf("head.%d.weight", layers+1)]) > 0 {
		layers++
	}
	for _, head := range nn.HeadNames() {
		s := nn.Shape{Head: head, Actions: actions, Layers: layers}
		if s.HasOutputLayer() {
			s.Layers--
		}
		if s.Layers < 1 {
			continue
		}
		if s.Width = dims["head.1.weight"][0] / s.Branches(); s.Validate() != nil {
			continue
		}
		tensors, wanted := s.Tensors(), map[string][]int{}
		for i, t := range tensors {
			wanted[t.Name], tensors[i].Name = t.Dims, c.prefix+t.Name
		}
		if maps.EqualFunc(dims, wanted, slices.Equal) {
			return network{shape: s, tensors: tensors, library: library{name: "breakout", pixels: UnitPixels, fixed: true}}, true
		}
	}
	return network{}, false
}
