package fast

// A track follows one state through one branch of the head, and says which row it has reached.
// The learnt states have one track each, and come first. Every other state has one for each branch.
type track struct {
	stage *stage
	row   int
}

func (t track) outID(chunk int) int { return t.stage.outID(chunk, t.row) }

// addBulkRows gives a learnt state to its action's branch alone, and any other to every branch.
func (p *pass) addBulkRows() {
	branches := p.levels[bulkLevel]
	p.tracks = p.tracks[:0]
	add := func(branch *stage, state int) {
		p.tracks = append(p.tracks, track{branch, branch.rows()})
		copy(branch.addRow(), p.index.grids[state].conv3[:])
	}
	for state, action := range p.actions {
		branch := &branches[action%len(branches)]
		add(branch, state)
		branch.learntRows++
	}
	for state := len(p.actions); state < len(p.states); state++ {
		for i := range branches {
			add(&branches[i], state)
		}
	}
}

// bulkShare multiplies one of several shares of the bulk layer's chunks.
func (p *pass) bulkShare(share, shares int, tmp *scratch) {
	if len(p.states) == 0 {
		return
	}
	branches := p.levels[bulkLevel]
	chunks := branches[0].chunks
	for i := share; i < len(branches)*chunks; i += shares {
		branches[i/chunks].sumChunk(i%chunks, &p.vectors[bulkLevel], p.weights, tmp)
	}
}

// finish goes from the bulk layer's sums to the outputs, which are states × outputs: those of the
// learnt states, and those of the others.
func (p *pass) finish(learnt, others []float32) {
	if len(p.states) == 0 {
		return
	}
	for i := range p.levels[bulkLevel] {
		p.levels[bulkLevel][i].rectify(&p.vectors[bulkLevel+1])
	}
	for level := bulkLevel + 1; level < len(p.levels); level++ {
		p.forwardLater(level)
	}

	for state, action := range p.actions {
		p.read(learnt[state*p.outputs:][:p.outputs], p.tracks[state], action)
	}
	for i, t := range p.tracks[len(p.actions):] {
		state, branch := i/len(p.branches), i%len(p.branches)
		p.read(others[state*p.outputs:][:p.outputs], t, branch)
	}
}

// forwardLater moves every track through one of the head's later layers.
func (p *pass) forwardLater(level int) {
	s := &p.levels[level][0]
	s.learntRows = len(p.actions)
	for i, t := range p.tracks {
		tuple := s.addRow()
		for chunk := range tuple {
			tuple[chunk] = uint32(t.outID(chunk))
		}
		p.tracks[i] = track{s, i}
	}
	in := &p.vectors[level]
	s.prepareSums(in, &p.tmp)
	for chunk := range s.chunks {
		s.sumChunk(chunk, in, p.weights, &p.tmp)
	}
	s.rectify(&p.vectors[level+1])
}

// read copies what a finished track gives to its state's outputs: the sums of the output layer, or
// without one the mean of the last units, which is the output of the track's branch.
func (p *pass) read(outputs []float32, t track, branch int) {
	s := t.stage
	if p.shape.HasOutputLayer() {
		for chunk := range s.chunks {
			copy(outputs[chunk*s.width:], s.sums[(chunk*s.rows()+t.row)*s.width:][:s.width])
		}
		return
	}
	units := &p.vectors[len(p.levels)]
	var sum float32
	for chunk := range s.chunks {
		for _, value := range units.Values(t.outID(chunk)) {
			sum += value
		}
	}
	outputs[branch] = sum / float32(p.shape.Width)
}

// seed is the gradient of finish's last step. It sets the last level's dSums from dOutputs, which is
// learnt states × outputs, and adds to the gradient of an output layer's bias.
func (p *pass) seed(dOutputs, gradient []float32) {
	last := p.levels[len(p.levels)-1]
	for i := range last {
		last[i].clearGradient()
	}
	for state, action := range p.actions {
		t := p.tracks[state]
		dState := dOutputs[state*p.outputs:][:p.outputs]
		if p.shape.HasOutputLayer() {
			seedOutputLayer(t, dState, gradient)
		} else {
			p.seedMean(t, dState[action])
		}
	}
}

func seedOutputLayer(t track, dOutputs, gradient []float32) {
	s := t.stage
	for chunk := range s.chunks {
		copy(s.dSumsOf(chunk, t.row), dOutputs[chunk*s.width:])
	}
	dBias := s.bias(gradient, 0)
	for i, d := range dOutputs {
		dBias[i] += d
	}
}

func (p *pass) seedMean(t track, dMean float32) {
	units := &p.vectors[len(p.levels)]
	dUnit := dMean / float32(p.shape.Width)
	for chunk := range t.stage.chunks {
		dSums := t.stage.dSumsOf(chunk, t.row)
		for _, channel := range units.Channels(t.outID(chunk)) {
			dSums[channel] = dUnit
		}
	}
}
