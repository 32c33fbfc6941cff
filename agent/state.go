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
	stateVersion   = 2 // version 1 differs only in its replay
	maxStateHeader = 1 << 20
)

type stateHeader struct {
	Version                 int
	Game                    string
	Shape                   nn.Shape
	WithAverage, WithReplay bool
	Counters                counters
	WithSampler             bool `json:"WithPriorities,omitempty"` // it has a state of its own
}

func (a *Agent) samplerHasState() bool { return a.settings.Sampling.Kind().StepBytes > 0 }

// WriteState saves the networks, the optimiser and the random streams. With the replay buffer too,
// ReadState gives an agent that goes on exactly as this one would.
func (a *Agent) WriteState(w io.Writer, withReplay bool) error {
	header, err := json.Marshal(stateHeader{stateVersion, a.game, a.shape, a.average != nil, withReplay, a.counters, a.samplerHasState()})
	if err != nil {
		return err
	}
	if _, err := w.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(header))), header...)); err != nil {
		return err
	}
	for part := range nn.Parts {
		a.backend.Export(part, a.flat)
		if !nn.Finite(a.flat) {
			return ErrDiverged
		}
		if err := binary.Write(w, binary.LittleEndian, a.flat); err != nil {
			return err
		}
	}
	if err := binary.Write(w, binary.LittleEndian, a.average); err != nil || !withReplay {
		return err
	}
	if err := a.store.Write(w); err != nil {
		return err
	}
	return a.sampler.Write(w)
}

// ReadState restores what WriteState saved into a new agent with the same settings. After an
// error the agent is fit only to be closed. A bufio.Reader makes it much quicker than a file.
func (a *Agent) ReadState(r io.Reader) error {
	if a.counters.Steps > 0 {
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

func (a *Agent) readState(r io.Reader) error {
	var size uint32
	if err := binary.Read(r, binary.LittleEndian, &size); err != nil {
		return err
	}
	text, err := io.ReadAll(io.LimitReader(r, min(int64(size), maxStateHeader)))
	if err != nil {
		return err
	}
	header := stateHeader{Counters: a.counters}
	if err := json.Unmarshal(text, &header); err != nil {
		return fmt.Errorf("its header is damaged: %w", err)
	}
	c := header.Counters
	switch {
	case header.Version < 1 || header.Version > stateVersion:
		return errkind.Errorf(ErrNewerFormat, "it has version %d, and this build reads up to %d", header.Version, stateVersion)
	case header.Game != a.game || header.Shape != a.shape:
		return errkind.Errorf(ErrSettings, "it is for %s with network %+v, not %s with %+v", header.Game, header.Shape, a.game, a.shape)
	case min(c.Steps, c.Updates, c.Periods, c.Averaged) < 0 || header.WithAverage != (a.average != nil) || header.WithSampler != a.samplerHasState() ||
		c.Periods > c.Steps/a.settings.UpdatePeriodSteps || len(c.Drawn) != 0 && len(c.Drawn) != a.settings.BatchSize:
		return errkind.Errorf(ErrSettings, "its counters do not fit these settings")
	}
	for part := range nn.Parts {
		if err := binary.Read(r, binary.LittleEndian, a.flat); err != nil {
			return err
		}
		if !nn.Finite(a.flat) {
			return ErrDiverged
		}
		a.backend.Import(part, a.flat)
	}
	if err := binary.Read(r, binary.LittleEndian, a.average); err != nil {
		return err
	}
	if !header.WithReplay {
		// The buffer fills again from a new warm-up.
		c.Steps = 0
		c.Periods = 0
		c.Drawn = nil
	} else if err := a.readReplay(r, header.Version, c.Steps); err != nil {
		return err
	}
	for _, serial := range c.Drawn {
		if !a.store.Holds(serial) {
			return errors.New("its next batch has left the replay buffer: call Learn before WriteState")
		}
	}
	a.counters = c
	if len(c.Drawn) > 0 {
		a.startUpdate()
	}
	return nil
}

func (a *Agent) readReplay(r io.Reader, version, steps int) error {
	if version == 1 {
		return a.store.ReadVersion1(r, steps, a.shape.Actions)
	}
	input, ok := r.(replay.Input)
	if !ok {
		input = &unbuffered{Reader: r}
	}
	if err := a.store.Read(input, steps, a.shape.Actions); err != nil {
		return err
	}
	return a.sampler.Read(r, a.store)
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
