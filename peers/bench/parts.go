package main

import (
	"context"
	"io"
	"math/rand/v2"
	"sync"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/nn/backends"
	"github.com/breakout/breakout/internal/run/rundir"
)

// subject is the half-trained agent, with a recording of its play to learn from without an emulator.
type subject struct {
	dir         *rundir.Dir
	model       *agent.Model
	play, noise []move
	live        float64 // the share of its features that are
}

type move struct {
	eval.Move
	observation env.Observation
}

func newSubject() *subject {
	s := &subject{dir: must(rundir.Open(halfWay.dir()))}
	s.model = must(agent.LoadModel(s.dir.File(rundir.ModelFile)))
	emulator := must(ale.Open(s.model.Game()))
	defer emulator.Close()
	c := s.dir.Config
	protocol := eval.Protocol{Epsilon: c.Epsilon(halfWay.from / c.EpisodeSteps), MaxNoopFrames: c.MaxNoopFrames, AutoServe: true}
	player, static := must(eval.NewPlayer(emulator, must(s.model.Policies(1, ""))[0], protocol)), rand.NewChaCha8([32]byte{})
	for len(s.play) < 2*c.BufferSize+200 {
		if !player.Env().Playing() {
			check(player.Start(len(s.play)))
		}
		m := move{Move: must(player.Move())}
		must(static.Read(m.observation[3][:]))
		s.noise = append(s.noise, m)
		s.play = append(s.play, move{m.Move, *player.Env().Observation()})
	}
	return s
}

// measure times the Go API.
func (s *subject) measure(t *table, torch, sb3 measured) {
	period := s.dir.Config.TargetPeriodSteps / s.dir.Config.UpdatePeriodSteps
	dense := peers{torchName: torch["update"], sb3Name: sb3["update"]}
	var ms float64
	ms, s.live = s.update(backends.Fast, s.play, period)
	t.add("Go: one update", milliseconds, ms, dense)
	ms, _ = s.update(backends.Fast, s.noise, period/5)
	t.add("Go: one update on frames of noise", milliseconds, ms, peers{torchName: torch["noise"]})
	ms, _ = s.update(backends.Gorgonia, s.play, 20)
	t.add("Go: one update on `gorgonia`", milliseconds, ms, dense)

	policy := must(s.model.Policies(1, ""))[0]
	start := time.Now()
	for i := range s.play {
		policy.Best(&s.play[i].observation)
	}
	t.add("Go: one action", milliseconds, 1000*time.Since(start).Seconds()/float64(len(s.play)), peers{torchName: torch["action"], sb3Name: sb3["action"]})
}

func (s *subject) evaluate() (stepsPerSecond float64) {
	start := time.Now()
	result := must(eval.Run(context.Background(), eval.Options{Protocol: must(eval.Named("nature"))}, must(s.model.Policies(threads, ""))...))
	return float64(result.Steps) / time.Since(start).Seconds()
}

// update refills the buffer from moves, and gives the mean time of the updates that follow. A whole
// target period of them includes filling the cache. The step size is next to nothing, so that the
// network stays as healthy on noise as it is.
func (s *subject) update(backend string, moves []move, updates int) (ms, live float64) {
	settings := s.dir.Config.Settings
	settings.Backend = backend
	settings.LearningRate = 1e-12
	a := must(agent.New(s.model.Game(), s.model.Actions(), settings, threads))
	defer a.Close()
	check(s.dir.ReadCheckpoint(new(any), s.dir.Config.MaxCheckpointBytes(s.model.Actions()), func(body io.Reader) error {
		err := a.ReadState(body)
		must(io.Copy(io.Discard, body)) // the games
		return err
	}))
	var stats agent.Stats
	var start time.Time
	for steps := 0; stats.Updates < updates; moves = moves[1:] {
		if moves[0].Source == eval.Serve {
			a.Begin(&moves[0].observation)
			continue
		}
		check(a.Observe(moves[0].Step, &moves[0].observation))
		steps++
		if steps == settings.BufferSize {
			a.Learn()
			start = time.Now()
		} else if steps > settings.BufferSize {
			stats.Add(a.Learn())
		}
	}
	return 1000 * time.Since(start).Seconds() / float64(updates), stats.Live / float64(updates)
}

// bareEmulator is the steps a second of emulators that do nothing but run frames.
func (s *subject) bareEmulator(threads int) (total float64) {
	var group sync.WaitGroup
	rates := make([]float64, threads)
	for i := range rates {
		emulator := must(ale.Open(s.model.Game()))
		defer emulator.Close()
		group.Go(func() {
			start := time.Now()
			for _, m := range s.play {
				for range env.FramesPerStep {
					if must(emulator.Act(m.Action)); emulator.GameOver() {
						check(emulator.Reset())
					}
				}
			}
			rates[i] = float64(len(s.play)) / time.Since(start).Seconds()
		})
	}
	group.Wait()
	return floats.Sum(rates)
}
