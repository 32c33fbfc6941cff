package agent

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/replay"
	"github.com/breakout/breakout/internal/sys/errkind"
)

const (
	stateVersion   = 3 // version 2 has a single actor, and version 1 also another form of replay
	maxStateHeader = 1 << 20
)

type stateHeader struct {
	Version                 int
	Game                    string
	Shape                   nn.Shape
	WithAverage, WithReplay bool
	Counters                counters
	Actors                  []actorCounters
	WithSampler             bool `json:"WithPriorities,omitempty"` // it has a state of its own
}

// parts is how many of the backend's are in use.
func (a *Agent) parts() nn.Part {
	if a.settings.AverageCopies > 0 {
		return nn.Parts
	}
	return nn.Average
}

func (a *Agent) samplerHasState() bool { return a.settings.Sampling.Kind().StepBytes > 0 }

// WriteState saves the networks, the optimiser and the random streams. With the replay buffer too,
// ReadState gives an agent that goes on exactly as this one would.
func (a *Agent) WriteState(w io.Writer, withReplay bool) error {
	var actors []actorCounters
	for _, actor := range a.actors {
		actors = append(actors, actor.counters)
	}
	header, err := json.Marshal(stateHeader{stateVersion, a.game, a.shape, a.settings.AverageCopies > 0, withReplay, a.counters, actors, a.samplerHasState()})
	if err != nil {
		return err
	}
	if _, err := w.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(header))), header...)); err != nil {
		return err
	}
	for part := range a.parts() {
		a.backend.Export(part, a.flat)
		if !nn.Finite(a.flat) {
			return ErrDiverged
		}
		if err := binary.Write(w, binary.LittleEndian, a.flat); err != nil {
			return err
		}
	}
	if !withReplay {
		return nil
	}
	for _, store := range a.buffer {
		if err := store.Write(w); err != nil {
			return err
		}
	}
	return a.sampler.Write(w)
}

// ReadState restores what WriteState saved into a new agent with the same settings. After an
// error the agent is fit only to be closed. A bufio.Reader makes it much quicker than a file.
func (a *Agent) ReadState(r io.Reader) error {
	if steps, _ := a.steps(); steps > 0 {
		return errors.New("a saved state can only be read into a new agent")
	}
	err := a.readState(r)
	if err == nil {
		return nil
	}
	if !errors.Is(err, ErrNewerFormat) && !errors.Is(err, ErrSettings) && !errors.Is(err, ErrDiverged) {
		err = errkind.Mark(ErrDamaged, err)
	}
	return fmt.Errorf("cannot restore the agent: %w", err)
}

func (a *Agent) readHeader(r io.Reader) (header stateHeader, err error) {
	var size uint32
	if err := binary.Read(r, binary.LittleEndian, &size); err != nil {
		return header, err
	}
	text, err := io.ReadAll(io.LimitReader(r, min(int64(size), maxStateHeader)))
	if err != nil {
		return header, err
	}
	if err = json.Unmarshal(text, &header); err == nil && header.Version < 3 {
		var only struct{ Counters actorCounters }
		err = json.Unmarshal(text, &only)
		header.Actors = []actorCounters{only.Counters}
	}
	if err != nil {
		return header, fmt.Errorf("its header is damaged: %w", err)
	}
	c, steps := header.Counters, 0
	fits := len(header.Actors) == len(a.actors) && c.Sample.Source != nil
	for _, actor := range header.Actors {
		steps += actor.Steps
		fits = fits && min(actor.Steps, actor.QuietSteps) >= 0 && actor.Explore.Source != nil
	}
	switch {
	case header.Version < 1 || header.Version > stateVersion:
		return header, errkind.Errorf(ErrNewerFormat, "it has version %d, and this build reads up to %d", header.Version, stateVersion)
	case header.Game != a.game || header.Shape != a.shape:
		return header, errkind.Errorf(ErrSettings, "it is for %s with network %+v, not %s with %+v", header.Game, header.Shape, a.game, a.shape)
	case !fits || min(c.Updates, c.Periods, c.Averaged) < 0 || header.WithAverage != (a.settings.AverageCopies > 0) || header.WithSampler != a.samplerHasState() ||
		c.Periods > steps/a.settings.UpdatePeriodSteps || len(c.Drawn) != 0 && len(c.Drawn) != a.settings.BatchSize:
		return header, errkind.Errorf(ErrSettings, "its counters do not fit these settings")
	}
	return header, nil
}

func (a *Agent) readState(r io.Reader) error {
	header, err := a.readHeader(r)
	if err != nil {
		return err
	}
	for part := range a.parts() {
		if err := binary.Read(r, binary.LittleEndian, a.flat); err != nil {
			return err
		}
		if !nn.Finite(a.flat) {
			return ErrDiverged
		}
		a.backend.Import(part, a.flat)
	}
	a.counters = header.Counters
	for i, actor := range a.actors {
		actor.counters = header.Actors[i]
	}
	if !header.WithReplay {
		// The buffer fills again from a new warm-up.
		a.counters.Periods, a.counters.Drawn = 0, nil
		for _, actor := range a.actors {
			actor.counters.Steps = 0
		}
	} else if err := a.readReplay(r, header.Version); err != nil {
		return err
	}
	for _, id := range a.counters.Drawn {
		if !a.buffer.Holds(id) {
			return errors.New("its next batch has left the replay buffer: call Learn before WriteState")
		}
	}
	if len(a.counters.Drawn) > 0 {
		a.startUpdate()
		a.pool.Wait() // its steps may be close to leaving the stores
	}
	return nil
}

func (a *Agent) readReplay(r io.Reader, version int) error {
	if version == 1 {
		return a.buffer[0].ReadVersion1(r, a.actors[0].counters.Steps, a.shape.Actions)
	}
	input, ok := r.(replay.Input)
	if !ok {
		input = &unbuffered{Reader: r}
	}
	for _, actor := range a.actors {
		if err := actor.store.Read(input, actor.counters.Steps, a.shape.Actions); err != nil {
			return err
		}
	}
	return a.sampler.Read(r, a.buffer)
}

// unbuffered reads single bytes. A buffer would swallow what the caller has stored after the state.
type unbuffered struct {
	io.Reader
	one [1]byte
}

func (u *unbuffered) ReadByte() (byte, error) {
	_, err := io.ReadFull(u.Reader, u.one[:])
	return u.one[0], err
}
