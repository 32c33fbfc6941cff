package train

import (
	"cmp"
	"errors"
	"io"
	"math"
	"time"

	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/sys/progress"
	"github.com/breakout/breakout/internal/sys/random"
)

// trainPerSave is the least ratio of training time to saving time, which keeps saving under 2%.
// Tests lower it.
var trainPerSave time.Duration = 60

// checkpoint is the header of the checkpoint file; the agent's state follows it.
type checkpoint struct {
	Config        config.Values
	State         state
	Logs          rundir.Positions
	Emulator, Env []byte
}

func openRun(dir *rundir.Dir, emulator *ale.Emulator, o Options) (_ *run, err error) {
	c := dir.Config
	r := &run{config: c, options: o, dir: dir, emulator: emulator, seeds: random.New(0, "", 0)}
	rules := env.Options{Sticky: c.Sticky, MaxNoopFrames: c.MaxNoopFrames, MaxFrames: c.MaxGameFrames, AgentServes: c.Serve == config.AgentServe}
	if r.gameEnv, err = env.New(emulator, rules); err != nil {
		return nil, err
	}
	if r.retryEnv, err = newRetryEnv(emulator, c); err != nil {
		return nil, err
	}
	r.replayRoom = c.ReplayRoom(cmp.Or(memoryBytes(), math.MaxInt/2), len(emulator.Actions()))
	fresh := !dir.Has(rundir.CheckpointFile) && !dir.HasLogs()
	if r.agent, err = r.newAgent(fresh); err != nil {
		return nil, err
	}
	r.clock = time.Now()
	if c.RetryShare > 0 {
		err = r.control.open(o.ROM, c.Game)
	}
	if err == nil && fresh {
		err = r.begin()
	} else if err == nil {
		err = r.restore()
	}
	if err != nil {
		r.close()
		return nil, err
	}
	r.followSchedules()
	r.began = r.now()
	r.meter = progress.New(o.Progress, r.shareDone(c))
	r.meter.Printf("Training %s in %s from step %d", c.Game, dir.Path, r.Steps)
	return r, nil
}

func (r *run) close() {
	r.agent.Close()
	r.control.close()
	if r.logs != nil {
		r.logs.Close()
	}
}

func (r *run) begin() (err error) {
	if r.logs, err = r.dir.OpenLogs(rundir.Positions{}, rundir.Rows{}); err != nil {
		return err
	}
	if err := r.logNetwork(); err != nil {
		return err
	}
	return r.save()
}

func (r *run) restore() error {
	var saved checkpoint
	err := r.dir.ReadCheckpoint(&saved, r.config.MaxCheckpointBytes(len(r.emulator.Actions())), func(body io.Reader) error {
		if err := r.dir.CheckSettings(saved.Config); err != nil {
			return errors.New("it is another run's, with other settings: restore this run's from a copy")
		}
		r.state = saved.State
		if err := errors.Join(r.emulator.UnmarshalBinary(saved.Emulator), r.env().UnmarshalBinary(saved.Env)); err != nil {
			return err
		}
		return r.agent.ReadState(body)
	})
	if err != nil {
		return err
	}
	r.scheduleSave(r.clock)
	r.clock = time.Now()
	r.logs, err = r.dir.OpenLogs(saved.Logs, r.loggedRows(r.config))
	return err
}

// save writes the checkpoint, then the model.
func (r *run) save() error {
	start := time.Now()
	if err := r.writeCheckpoint(true); err != nil {
		return err
	}
	defer r.scheduleSave(start)
	return r.dir.Write(rundir.ModelFile, r.agent.Model().Encode)
}

// scheduleSave sets the next save by how long the last save or load took.
func (r *run) scheduleSave(start time.Time) {
	r.nextSave = time.Now().Add(max(r.options.CheckpointPeriod, trainPerSave*time.Since(start)))
}

func (r *run) writeCheckpoint(withReplay bool) error {
	r.tick()
	positions, logsErr := r.logs.Sync()
	emulator, emulatorErr := r.emulator.MarshalBinary()
	game, gameErr := r.env().MarshalBinary()
	if err := errors.Join(logsErr, emulatorErr, gameErr); err != nil {
		return err
	}
	header := checkpoint{r.config.Values(), r.state, positions, emulator, game}
	return r.dir.WriteCheckpoint(header, func(w io.Writer) error { return r.agent.WriteState(w, withReplay) })
}
