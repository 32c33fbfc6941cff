package main

import (
	"context"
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
}

type move struct {
	eval.Move
	observation env.Observation
}

func prepare() *subject {
	trainHalfWay()
	s := &subject{dir: must(rundir.Open(*runDir))}
	s.model = must(agent.LoadModel(s.dir.File(rundir.ModelFile)))
	emulator := must(ale.Open(s.model.Game()))
	defer emulator.Close()
	c := s.dir.Config
	protocol := eval.Protocol{Epsilon: c.Epsilon(halfWay / c.EpisodeSteps), MaxNoopFrames: c.MaxNoopFrames, AutoServe: true}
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

func (s *subject) measure(r results) {
	period := s.dir.Config.TargetPeriodSteps / s.dir.Config.UpdatePeriodSteps
	ms, live := s.update(backends.Fast, threads, s.play, period)
	r.add("update", ms)
	r.add("live", live)
	ms, _ = s.update(backends.Fast, 1, s.play, period)
	r.add("update alone", ms)
	ms, _ = s.update(backends.Fast, threads, s.noise, period)
	r.add("noise", ms)
	ms, _ = s.update(backends.Gorgonia, threads, s.play, 3)
	r.add("gorgonia", ms)

	policy := must(s.model.Policies(1, ""))[0]
	start := time.Now()
	for i := range s.play {
		policy.Best(&s.play[i].observation)
	}
	r.add("action", 1000*time.Since(start).Seconds()/float64(len(s.play)))

	start = time.Now()
	result := must(eval.Run(context.Background(), eval.Options{Protocol: must(eval.Named("paper"))}, must(s.model.Policies(threads, ""))...))
	r.add("eval", float64(result.Steps)/time.Since(start).Seconds())
	r.add("score", result.Mean)
	r.add("emulator", s.bareEmulator())
}

// update refills the buffer from moves, and gives the mean time of the updates that follow. A whole
// target period of them includes filling the cache. The step size is next to nothing, so that the
// network stays as healthy on noise as it is.
func (s *subject) update(backend string, threads int, moves []move, updates int) (ms, live float64) {
	settings := s.dir.Config.Settings
	settings.Backend = backend
	settings.LearningRate = 1e-12
	a := must(agent.New(s.model.Game(), s.model.Actions(), settings, threads))
	defer a.Close()
	check(s.dir.ReadCheckpoint(new(any), s.dir.Config.MaxCheckpointBytes(s.model.Actions()), a.ReadState))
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
func (s *subject) bareEmulator() (total float64) {
	var group sync.WaitGroup
	var rates [threads]float64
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
	return floats.Sum(rates[:])
}
