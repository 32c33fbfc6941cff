package train

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/testkit"
)

var draws = flag.Int("draws", 8, "how many settings the property test of resuming draws")

// drawValues favours small buffers and long periods, where an update's batch is oldest.
func drawValues(rng *rand.Rand) config.Values {
	pick := func(choices ...any) string { return fmt.Sprint(choices[rng.IntN(len(choices))]) }
	heads := nn.HeadNames()
	period, returnSteps := []int{3, 4, 8, 13, 25, 40}[rng.IntN(6)], 1+rng.IntN(4)
	values := config.Values{
		"seed": fmt.Sprint(rng.IntN(1000)), "head": heads[rng.IntN(len(heads))], "head_layers": pick(1, 1, 2), "head_width": pick(4, 9),
		"update_period_steps": fmt.Sprint(period), "updates_per_period": pick(1, 1, 1, 2), "target_period_steps": fmt.Sprint(period * (1 + rng.IntN(12))),
		"buffer_size": fmt.Sprint(returnSteps + 1 + rng.IntN(60)), "warmup_steps": pick(0, 10, 50), "batch_size": pick(1, 5, 16),
		"return_steps": fmt.Sprint(returnSteps), "chain_length": pick(1, 1, 3, 8), "action_gap": pick(0, 0.5), "target": pick("double", "max"),
		"optimizer": pick("adam", "adam", "heavy-ball"), "average_copies": pick(0, 3), "final_rate_share": pick(1, 0.1),
		"episodes": "10", "episode_steps": pick(0, 130, 130, 47), "epsilon_start": pick(1, 0.3), "sticky": pick(0, 0.25), "max_game_frames": pick(300, 108_000),
		"serve": pick(config.AutoServe, config.AgentServe), "retry_share": pick(0, 0.5),
	}
	if values["chain_length"] == "1" {
		values["priority_exponent"], values["priority_correction"] = pick(0, 0.5, 1), pick(0, 0.6)
	}
	if values["head"] != nn.PaperHead {
		values["life_penalty"] = pick(0, 2)
	}
	if emulators := []int{1, 1, 2, 3, 5}[rng.IntN(5)]; values["episode_steps"] != "0" {
		values["emulators"], values["buffer_size"] = fmt.Sprint(emulators), fmt.Sprint(emulators*returnSteps+1+rng.IntN(60))
	}
	values["shards"] = pick(1, 2, 3, 16)
	values["late_retry_share"], values["late_retry_frames"], values["noise_spread"] = pick(0, 0.4), pick(0, 100), pick(0, 1)
	if rng.IntN(2) == 0 {
		values["temperature"], values["temperature_rise_steps"] = "0.01", pick(0, 10)
	}
	values["decay_span"] = pick(0, 0.8)
	values["weight_decay"], values["front_rate_gain"], values["motion_rate_gain"] = pick(0, 0.5), pick(1, 3), pick(1, 8)
	values["whitening"], values["action_sharing"] = pick(0, 0, 0.25), pick(0, 0.6)
	return values
}

// onlineWeights trains a run with a pause at each of the stops, and threads drawn anew for each part.
func onlineWeights(t *testing.T, c config.Config, rng *rand.Rand, stops ...int) (weights []float32) {
	dir := testkit.Must(rundir.Create(t.TempDir(), c, rundir.Manifest{}, nil, io.Discard))(t)
	defer dir.Close()
	for _, stop := range stops {
		r := testkit.Must(openRun(dir, 4, options(1+rng.IntN(5), stop)))(t)
		testkit.Check(t, r.loop(t.Context()))
		weights = slices.Clone(r.agent.Weights())
		r.close()
	}
	return weights
}

func TestAnySettingsResumeToTheSameWeights(t *testing.T) {
	for draw := range *draws {
		t.Run(fmt.Sprint(draw), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, uint64(draw)))
			values := drawValues(rng)
			c := testkit.Must(config.Build(values))(t)
			end := 150 + rng.IntN(80*c.Emulators)
			stops := []int{rng.IntN(end), 60 + rng.IntN(end-60), end - 1 - rng.IntN(60), end}
			slices.Sort(stops)
			if !slices.Equal(onlineWeights(t, c, rng, stops...), onlineWeights(t, c, rng, end)) {
				t.Errorf("with stops at %v, the weights differ from a straight run's under %v", stops, values)
			}
		})
	}
}

// A restored batch is loaded later than it was drawn, when its oldest states have left the buffer's window.
func TestAPauseLateInALongPeriodResumesExactly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	c := build(t, config.Values{"update_period_steps": "25", "buffer_size": "40", "batch_size": "32", "target_period_steps": "500"})
	if !slices.Equal(onlineWeights(t, c, rng, 124, 160), onlineWeights(t, c, rng, 160)) {
		t.Error("the weights differ from a straight run's")
	}
}
