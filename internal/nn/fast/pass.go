package fast

import (
	"math/bits"

	"github.com/breakout/breakout/internal/cell"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
)

// A pass is the working memory for sending one batch through one network. That takes three calls,
// so that threads can share the second: encode, bulkShare and finish.
type pass struct {
	*layout
	weights []float32
	states  []nn.State
	actions []int // of the learnt states

	index   indexer
	convs   [convolutions]stage
	levels  [][]stage       // only the bulk level has several stages
	vectors []kernel.Sparse // levels + 1: vectors[i] is level i's input, and vectors[i+1] its output
	tracks  []track
	tmp     scratch
}

func newPass(n *layout) *pass {
	p := &pass{layout: n}
	for i, l := range n.conv {
		p.convs[i].layer = l
		p.levels = append(p.levels, p.convs[i:i+1])
	}
	branches := make([]stage, len(n.branches))
	for i, l := range n.branches {
		branches[i].layer = l
	}
	p.levels = append(p.levels, branches)
	for _, l := range n.later {
		p.levels = append(p.levels, []stage{{layer: l}})
	}
	p.vectors = make([]kernel.Sparse, len(p.levels)+1)
	return p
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

// encode sends the states through the convolutions, and lays out the bulk layer's rows.
func (p *pass) encode(weights []float32, cells []cell.Cell, learnt []nn.State, actions []int, others []nn.State) {
	p.weights = weights
	p.actions = actions
	p.states = append(p.states[:0], learnt...)
	p.states = append(p.states, others...)
	if len(p.states) == 0 {
		return
	}
	p.vectors[0].Reset()
	p.resetFrom(0)
	p.addPatches(cells)
	for i := range p.convs {
		if p.index.gaveUp() {
			p.convs[i].convolveInTiles(&p.vectors[i], &p.vectors[i+1], weights, &p.tmp)
		} else {
			p.convs[i].convolveAll(&p.vectors[i], &p.vectors[i+1], weights, &p.tmp)
		}
	}
	p.addBulkRows()
	for i := range p.levels[bulkLevel] {
		p.levels[bulkLevel][i].prepareSums(&p.vectors[bulkLevel], &p.tmp)
	}
}

func (p *pass) addPatches(cells []cell.Cell) {
	p.index.reset(len(p.states))
	p.index.useCells(cells)
	for i := range p.states {
		var like *nn.State
		if j := p.mostAlike(i); j >= 0 {
			like = &p.states[j]
			p.index.grids[i] = p.index.grids[j]
		}
		p.index.add(&p.index.grids[i], &p.states[i], like, &p.vectors[0], &p.convs)
		if i == len(p.actions)-1 {
			for level := range p.convs {
				p.convs[level].learntRows = p.convs[level].rows()
			}
		}
	}
}

// mostAlike picks the earlier state that shares the most frames with state i, or else the one before it.
func (p *pass) mostAlike(i int) int {
	const newest = nn.History - 1
	for frame := newest; frame >= 0; frame-- {
		for j := range i {
			if p.states[j][newest] == p.states[i][frame] {
				return j
			}
		}
	}
	return i - 1
}

// liveShare is the share of features that are not zero in at least one learnt state.
func (p *pass) liveShare() float64 {
	features := &p.vectors[bulkLevel]
	live := 0
	for place := range featurePlaces {
		var channels uint64
		lastID := -1
		for state := range p.actions {
			id := int(p.index.grids[state].conv3[place])
			if id == lastID {
				continue
			}
			lastID = id
			for _, channel := range features.Channels(id) {
				channels |= 1 << (channel % kernel.Wide)
			}
		}
		live += bits.OnesCount64(channels)
	}
	return float64(live) / nn.Features
}
