package train

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"math"
	"time"

	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/sys/progress"
)

// trainPerSave is the least ratio of training time to saving time, which keeps saving under 2%.
// Tests lower it.
var trainPerSave time.Duration = 60

// checkpoint is the header of the checkpoint file. The agent's state follows it, and then the games.
type checkpoint struct {
	Config config.Values
	State  state
	Logs   rundir.Positions
}

// savedGames is the end of a checkpoint. It is compressed, since saved emulators are mostly their screens.
type savedGames struct {
	Players    []savedPlayer
	Evaluation *evaluationState `json:",omitempty"`
}

func openRun(dir *rundir.Dir, actions int, o Options) (_ *run, err error) {
	c := dir.Config
	r := &run{config: c, options: o, dir: dir, actions: actions}
	r.roundTask = r.playShare
	r.replayRoom = c.ReplayRoom(cmp.Or(memoryBytes(), math.MaxInt/2), actions)
	fresh := !dir.Has(rundir.CheckpointFile) && !dir.HasLogs()
	if r.agent, err = r.newAgent(fresh); err != nil {
		return nil, err
	}
	r.clock = time.Now()
	if err = r.openPlayers(); err == nil {
		err = r.whiten()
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

func (r *run) openPlayers() error {
	r.players = make([]*player, r.config.Emulators)
	failures := make([]error, len(r.players))
	r.agent.Together(len(r.players), func(i int) { r.players[i], failures[i] = newPlayer(i, &r.config, r.agent.Actor(i), r.options.ROM) })
	return cmp.Or(failures...)
}

func (r *run) close() {
	r.agent.Close()
	for _, p := range r.players {
		if p != nil {
			p.close()
		}
	}
	if r.evaluation != nil {
		r.evaluation.close()
	}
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
	var header json.RawMessage
	var saved checkpoint
	err := r.dir.ReadCheckpoint(&header, r.config.MaxCheckpointBytes(r.actions), func(body io.Reader) error {
		// Up to version 2 the header is also the one player's saved form.
		var only savedPlayer
		if err := errors.Join(json.Unmarshal(header, &saved), json.Unmarshal(header, &only)); err != nil {
			return err
		}
		if err := r.dir.CheckSettings(saved.Config); err != nil {
			return errors.New("it is another run's, with other settings: restore this run's from a copy")
		}
		r.state = saved.State
		if err := r.agent.ReadState(body); err != nil {
			return err
		}
		if only.Emulator != nil {
			return r.restoreVersion2(only)
		}
		return r.restoreGames(body)
	})
	if err != nil {
		return err
	}
	r.scheduleSave(r.clock)
	r.clock = time.Now()
	r.logs, err = r.dir.OpenLogs(saved.Logs, r.loggedRows(r.config))
	return err
}

func (r *run) restoreGames(from io.Reader) error {
	var saved savedGames
	text, err := gzip.NewReader(from)
	if err == nil {
		err = json.NewDecoder(io.LimitReader(text, int64(r.config.MemoryBytes(r.actions)))).Decode(&saved)
	}
	if err != nil || len(saved.Players) != len(r.players) {
		return errors.Join(errors.New("its games are damaged"), err)
	}
	for i, p := range r.players {
		if err := p.restore(saved.Players[i]); err != nil {
			return err
		}
	}
	if saved.Evaluation != nil {
		return r.restoreEvaluation(*saved.Evaluation)
	}
	return nil
}

// restoreVersion2 also starts an evaluation that was due, since training waited for those then.
func (r *run) restoreVersion2(only savedPlayer) error {
	if err := r.players[0].restore(only); err != nil || r.Evaluated == r.Episodes {
		return err
	}
	return r.evaluateIfDue()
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
	positions, err := r.logs.Sync()
	if err != nil {
		return err
	}
	return r.dir.WriteCheckpoint(checkpoint{r.config.Values(), r.state, positions}, func(w io.Writer) error {
		if err := r.agent.WriteState(w, withReplay); err != nil {
			return err
		}
		return r.writeGames(w)
	})
}

func (r *run) writeGames(to io.Writer) (err error) {
	saved := savedGames{Players: make([]savedPlayer, len(r.players))}
	for i, p := range r.players {
		if saved.Players[i], err = p.save(); err != nil {
			return err
		}
	}
	if saved.Evaluation, err = r.evaluation.save(); err != nil {
		return err
	}
	text, _ := gzip.NewWriterLevel(to, gzip.BestSpeed) // that level exists
	return errors.Join(json.NewEncoder(text).Encode(saved), text.Close())
}
