package modelfile

// A state_dict lists layers, and not what feeds what. This file works that out from their sizes, for
// Nature DQN's convolutions under a plain or a duelling head, and lays the result out as one of our networks.

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/sys/errkind"
)

// A layer is a weight tensor, and its bias if it has one.
type layer struct {
	name    string
	weight  nn.Tensor
	bias    *nn.Tensor
	out, in int
}

// wiring has the layers in their order. Each stream takes the shared layers' result, and ends in its outputs.
type wiring struct {
	convolutions, shared []layer
	streams              [][]layer // the Q-values; or the advantages, and the state's value
}

func findLayers(tensors []nn.Tensor) (convolutions, dense []layer, err error) {
	byName := map[string]nn.Tensor{}
	for _, t := range tensors {
		byName[t.Name] = t
	}
	for _, t := range tensors {
		name, isWeight := strings.CutSuffix(t.Name, ".weight")
		if !isWeight || len(t.Dims) != 2 && len(t.Dims) != 4 || slices.Min(t.Dims) < 1 {
			continue
		}
		l := layer{name: name, weight: t, out: t.Dims[0], in: t.Dims[1]}
		delete(byName, t.Name)
		if bias := byName[name+".bias"]; slices.Equal(bias.Dims, []int{l.out}) {
			l.bias = &bias
			delete(byName, bias.Name)
		}
		if len(t.Dims) == 2 {
			dense = append(dense, l)
		} else {
			convolutions = append(convolutions, l)
		}
	}
	for _, t := range tensors {
		if _, left := byName[t.Name]; left {
			return nil, nil, fmt.Errorf("it has the further tensor %.80q, which is neither a convolution's nor a dense layer's", t.Name)
		}
	}
	return convolutions, dense, nil
}

var digits = regexp.MustCompile(`\d+`)

func (l layer) stem() string { return digits.ReplaceAllString(l.name, "") }

// kin reports whether two layers' names differ only in their numbers.
func (l layer) kin(other layer) bool { return l.stem() == other.stem() }

// likeness counts the letters that two layers' names share.
func (l layer) likeness(other layer) int {
	return max(len(l.stem()), len(other.stem())) - levenshtein.ComputeDistance(l.stem(), other.stem())
}

// inOrder keeps the file's order, but a file that is sorted by name has 10 before 2, and its first layers anywhere.
func inOrder(dense []layer) []layer {
	place := func(l layer) int {
		switch {
		case l.in == nn.Features:
			return -2
		case slices.ContainsFunc(dense, func(other layer) bool { return other.in == nn.Features && other.kin(l) }):
			return -1
		}
		return slices.IndexFunc(dense, l.kin)
	}
	return slices.SortedStableFunc(slices.Values(dense), func(a, b layer) int {
		if place(a) != place(b) || place(a) == -2 {
			return place(a) - place(b)
		}
		return cmp.Or(len(a.name)-len(b.name), strings.Compare(a.name, b.name))
	})
}

func wire(tensors []nn.Tensor, game string, actions int) (*wiring, error) {
	const mostDense = 12
	convolutions, dense, err := findLayers(tensors)
	if err != nil {
		return nil, err
	}
	w := &wiring{}
	for i, c := range nn.Encoder {
		at := slices.IndexFunc(convolutions, func(l layer) bool { return isConvolution(l.weight, c) })
		if at < 0 || len(convolutions) != convLayers {
			return nil, fmt.Errorf("it does not have Nature DQN's convolution %d, and only those", i+1)
		}
		w.convolutions = append(w.convolutions, convolutions[at])
	}
	if len(dense) < 2 || len(dense) > mostDense {
		return nil, fmt.Errorf("it has %d dense layers, and a head can have 2 to %d", len(dense), mostDense)
	}
	dense = inOrder(dense)
	for _, count := range []int{actions, nn.MaxActions} {
		if w.connect(dense, count) {
			return w, nil
		}
	}
	for _, last := range slices.Backward(dense) {
		switch {
		case last.out == 1 || !w.connect(dense, last.out):
		case last.out > nn.MaxActions:
			return nil, fmt.Errorf("its last layer has %d outputs, and %s has %d actions: it is not a plain DQN for that game", last.out, game, actions)
		default:
			return nil, errkind.Errorf(errOtherGame, "it has %d outputs, and %s has %d actions: name its game with --game", last.out, game, actions)
		}
	}
	return nil, errors.New("its dense layers do not join up into a plain or a duelling head")
}

// connect gives each hidden layer to the shared ones or to a stream, in every way, and keeps the way
// whose sizes join up. Among several, it goes by the names.
func (w *wiring) connect(dense []layer, actions int) bool {
	hidden := slices.Clone(dense)
	var lasts []layer
	for _, outputs := range []int{actions, 1} {
		for i, l := range slices.Backward(hidden) {
			if l.out == outputs {
				lasts, hidden = append(lasts, l), slices.Delete(hidden, i, i+1)
				break
			}
		}
		if len(lasts) == 0 || len(hidden) == 0 {
			return false
		}
	}
	placeOf := func(l layer) int {
		return slices.IndexFunc(dense, func(other layer) bool { return other.name == l.name })
	}
	ways, bestScore, fitting := 1, 0, 0
	for range hidden[:len(hidden)*(len(lasts)-1)] {
		ways *= 3
	}
	for way := range ways {
		parts, score := make([][]layer, 1+len(lasts)), 0
		for i, l := range hidden {
			part := way % 3
			way /= 3
			parts[part] = append(parts[part], l)
			if part > 0 {
				score += 100 * (l.likeness(lasts[part-1]) - l.likeness(lasts[2-part]))
				// Where the names do not tell, the streams come in the order of their last layers.
				if placeOf(lasts[part-1]) < placeOf(lasts[2-part]) {
					score -= i
				}
				score--
			}
		}
		// A letter that two names share by chance does not take a layer into one stream alone.
		unrelated := func(part int) int { return len(slices.DeleteFunc(slices.Clone(parts[part]), lasts[part-1].kin)) }
		if unrelated(1) != unrelated(len(lasts)) {
			score -= 150
		}
		fits := true
		for i, last := range lasts {
			parts[i+1] = append(parts[i+1], last)
			fits = fits && joinsUp(slices.Concat(parts[0], parts[i+1]))
		}
		if fits {
			if fitting++; fitting == 1 || score > bestScore {
				w.shared, w.streams, bestScore = parts[0], parts[1:], score
			}
		}
	}
	return fitting > 0
}

func joinsUp(layers []layer) bool {
	width := nn.Features
	for _, l := range layers {
		if l.in != width {
			return false
		}
		width = l.out
	}
	return true
}

func (w *wiring) layers() []layer {
	return slices.Concat(w.convolutions, w.shared, slices.Concat(w.streams...))
}

func (w *wiring) tensors() (all []nn.Tensor) {
	offset := 0
	for _, l := range w.layers() {
		for _, t := range []*nn.Tensor{&l.weight, l.bias} {
			if t != nil {
				all = append(all, nn.Tensor{Name: t.Name, Dims: t.Dims, Offset: offset})
				offset += t.Size()
			}
		}
	}
	return all
}

func (w *wiring) assumptions() []string {
	path := func(stream []layer) string {
		var names []string
		for _, l := range slices.Concat(w.shared, stream) {
			names = append(names, fmt.Sprintf("%.60s", l.name))
		}
		return strings.Join(names, " → ")
	}
	text := "the network has strides of 4, 2 and 1, a ReLU after each layer but the last, and its frames oldest first; "
	if len(w.streams) == 1 {
		return []string{text + "its Q-values come from " + path(w.streams[0])}
	}
	return []string{text + fmt.Sprintf("its advantages come from %s, and its value from %s", path(w.streams[0]), path(w.streams[1]))}
}

// A block is one of the file's layers within one of ours.
type block struct {
	layer
	top, left int
}

// blocks lays the layers out level by level, with the streams side by side. A stream that is shorter than
// the other first passes its input on, which a ReLU leaves as it is; that layer has no name.
func (w *wiring) blocks() (levels [][]block) {
	for _, l := range w.shared {
		levels = append(levels, []block{{layer: l}})
	}
	depth := max(len(w.streams[0]), len(w.streams[len(w.streams)-1]))
	for i := range depth {
		var level []block
		top := 0
		for s, stream := range w.streams {
			b := block{out: stream[0].in, in: stream[0].in, top: top}
			if own := i - (depth - len(stream)); own >= 0 {
				b.layer = stream[own]
			}
			if i > 0 {
				b.left = levels[len(levels)-1][s].top
			}
			level = append(level, b)
			top += b.out
		}
		levels = append(levels, level)
	}
	return levels
}

// shape is as wide as the widest level. The others are filled up with units that stay at zero.
func (w *wiring) shape() nn.Shape {
	levels := w.blocks()
	s := nn.Shape{Head: nn.LinearHead, Actions: levels[len(levels)-1][0].out, Layers: len(levels) - 1}
	if len(w.streams) > 1 {
		s.Head = nn.DuellingHead
	}
	for _, level := range levels[:s.Layers] {
		s.Width = max(s.Width, level[len(level)-1].top+level[len(level)-1].out)
	}
	return s
}

// weights turns the values of tensors into those of shape.
func (w *wiring) weights(read []float32) []float32 {
	values := map[string][]float32{}
	for _, t := range w.tensors() {
		values[t.Name] = t.Of(read)
	}
	shape := w.shape()
	weights, ours := make([]float32, shape.Size()), shape.Tensors()
	var levels [][]block
	for _, l := range w.convolutions {
		levels = append(levels, []block{{layer: l}})
	}
	for i, level := range append(levels, w.blocks()...) {
		matrix, bias := ours[2*i], ours[2*i+1]
		for _, b := range level {
			copy(bias.Of(weights)[b.top:], values[b.name+".bias"])
			theirs := values[b.name+".weight"]
			for row := range b.out {
				to := matrix.Of(weights)[(b.top+row)*matrix.Size()/matrix.Dims[0]+b.left:]
				if theirs == nil {
					to[row] = 1
				}
				copy(to, theirs[row*len(theirs)/b.out:][:len(theirs)/b.out])
			}
		}
	}
	return weights
}
