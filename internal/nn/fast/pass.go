package fast

import (
	"math/bits"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
)

// wideLevel is the first head layer's place among the levels, after the three convolutions.
const wideLevel = 3

// A pass is the working memory for sending one batch through one network.
type pass struct {
	*layout
	index   indexer
	weights []float32
	states  []nn.State
	actions []int // of the states that are learnt from, which come first
	conv    [3]stage
	levels  [][]stage       // the stages of each layer; only the wide level has several
	vectors []kernel.Sparse // vectors[i] is level i's input, and vectors[i+1] its output
	results []result
	tmp     scratch
}

// A result is a row of the head. The paper's head has one for each Q-value, and the linear head
// one for each state.
type result struct {
	stage *stage
	row   int
}

func (r result) id(chunk int) int { return r.stage.outID(chunk, r.row) }

func newPass(n *layout) *pass {
	p := &pass{layout: n}
	for i, l := range n.conv {
		p.conv[i].layer = l
		p.levels = append(p.levels, p.conv[i:i+1])
	}
	wide := make([]stage, len(n.wide))
	for i, l := range n.wide {
		wide[i].layer = l
	}
	p.levels = append(p.levels, wide)
	for _, l := range n.deep {
		p.levels = append(p.levels, []stage{{layer: l}})
	}
	p.vectors = make([]kernel.Sparse, len(p.levels)+1)
	return p
}

// front sends the states through the convolutions. With wideShare and finish, it finds the value of
// each learnt state's action, and all the values of the other states.
func (p *pass) front(weights []float32, learnt []nn.State, actions []int, others []nn.State) {
	p.weights, p.actions, p.states = weights, actions, append(append(p.states[:0], learnt...), others...)
	if len(p.states) == 0 {
		return
	}
	p.vectors[0].Reset()
	p.resetFrom(0)
	p.addPatches(len(learnt))
	forward := (*stage).forward
	if p.index.gaveUp() {
		forward = (*stage).forwardInTiles
	}
	for i := range p.conv {
		forward(&p.conv[i], weights, &p.vectors[i], &p.vectors[i+1], &p.tmp)
	}
	p.addWideRows()
	for i := range p.levels[wideLevel] {
		s := &p.levels[wideLevel][i]
		s.findPairs(p.vectors[wideLevel].Len(), &p.tmp)
		s.y = resize(s.y, s.chunks*s.rows*s.width)
	}
}

// wideShare multiplies one of several shares of the wide layer's chunks.
func (p *pass) wideShare(share, shares int, tmp *scratch) {
	stages := p.levels[wideLevel]
	for i := share; i < len(stages)*stages[0].chunks && len(p.states) > 0; i += shares {
		s, chunk := &stages[i/stages[0].chunks], i%stages[0].chunks
		s.multiply(s.y[chunk*s.rows*s.width:][:s.rows*s.width], p.weights, &p.vectors[wideLevel], chunk, tmp)
	}
}

// resetFrom empties a level and those after it.
func (p *pass) resetFrom(level int) {
	for i := level; i < len(p.levels); i++ {
		p.vectors[i+1].Reset()
		for j := range p.levels[i] {
			p.levels[i][j].reset()
		}
	}
}

// finish goes from the wide layer's sums to the Q-values.
func (p *pass) finish(q, othersQ []float32) {
	if len(p.states) == 0 {
		return
	}
	for i := range p.levels[wideLevel] {
		s, out := &p.levels[wideLevel][i], &p.vectors[wideLevel+1]
		s.firstOut = out.Len()
		kernel.Rectify(out, s.y, s.width)
	}
	learnt := len(p.actions)
	for i := wideLevel + 1; i < len(p.levels); i++ {
		s := &p.levels[i][0]
		p.addDeepRows(s, learnt)
		s.forward(p.weights, &p.vectors[i], &p.vectors[i+1], &p.tmp)
	}
	for i, action := range p.actions {
		q[i] = p.value(p.results[i], action)
	}
	rest, perRow := p.results[learnt:], p.shape.Actions/len(p.wide)
	for i := range (len(p.states) - learnt) * p.shape.Actions {
		othersQ[i] = p.value(rest[i/perRow], i%p.shape.Actions)
	}
}

func (p *pass) addPatches(learnt int) {
	p.index.reset(len(p.states))
	for i := range p.states {
		var like *nn.State
		if j := p.mostAlike(i); j >= 0 {
			like, p.index.grids[i] = &p.states[j], p.index.grids[j]
		}
		p.index.add(&p.index.grids[i], &p.states[i], like, &p.vectors[0], &p.conv)
		if i == learnt-1 {
			for c := range p.conv {
				p.conv[c].learnt = p.conv[c].count()
			}
		}
	}
}

// mostAlike picks the earlier state that shares the most frames with state i, or else the one before it.
func (p *pass) mostAlike(i int) int {
	for frame := nn.History - 1; frame >= 0; frame-- {
		for j := range i {
			if p.states[j][nn.History-1] == p.states[i][frame] {
				return j
			}
		}
	}
	return i - 1
}

// addWideRows gives a learnt state to its action's block alone, and any other to every block.
func (p *pass) addWideRows() {
	blocks := p.levels[wideLevel]
	p.results = p.results[:0]
	add := func(s *stage, state int) {
		p.results = append(p.results, result{s, s.count()})
		copy(s.addRow(), p.index.grids[state].conv3[:])
	}
	for state, action := range p.actions {
		s := &blocks[action%len(blocks)]
		add(s, state)
		s.learnt++
	}
	for state := len(p.actions); state < len(p.states); state++ {
		for b := range blocks {
			add(&blocks[b], state)
		}
	}
}

func (p *pass) addDeepRows(s *stage, learnt int) {
	s.learnt = learnt
	for i, r := range p.results {
		tuple := s.addRow()
		for chunk := range tuple {
			tuple[chunk] = uint32(r.id(chunk))
		}
		p.results[i] = result{s, i}
	}
}

func (p *pass) value(r result, action int) float32 {
	if p.shape.Head != nn.PaperHead {
		y := p.tmp.y[r.row*kernel.Wide:] // the output layer is one chunk, and came last
		if p.shape.Head == nn.LinearHead {
			return y[action]
		}
		var sum float32
		for _, advantage := range y[:p.shape.Actions] {
			sum += advantage
		}
		return y[p.shape.Actions] + (y[action] - sum/float32(p.shape.Actions))
	}
	out := &p.vectors[len(p.levels)]
	var sum float32
	for chunk := range r.stage.chunks {
		id := r.id(chunk)
		for _, v := range out.Value[out.Start[id]:out.Start[id+1]] {
			sum += v
		}
	}
	return sum / float32(p.shape.Width)
}

// liveShare is the share of features that are not zero in at least one of the first n states.
func (p *pass) liveShare(n int) float64 {
	features, live := &p.vectors[wideLevel], 0
	for place := range featurePlaces {
		var channels uint64
		last := uint32(features.Len())
		for state := range n {
			id := p.index.grids[state].conv3[place]
			if id == last {
				continue
			}
			last = id
			for _, channel := range features.Channel[features.Start[id]:features.Start[id+1]] {
				channels |= 1 << (channel % kernel.Wide)
			}
		}
		live += bits.OnesCount64(channels)
	}
	return float64(live) / nn.Features
}
