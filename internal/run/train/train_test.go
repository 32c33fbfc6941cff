package train

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/testkit"
)

func TestTheStoppingRules(t *testing.T) {
	for name, c := range map[string]struct {
		score              func(episode int) int
		patience, episodes int
		reason             string
	}{
		"flat":            {func(int) int { return 5 }, 20, 120, rundir.EarlyStop},
		"flat, rule off":  {func(int) int { return 5 }, 0, 200, rundir.EpisodeCap},
		"rising":          {func(e int) int { return e }, 20, 200, rundir.EpisodeCap},
		"collapse at 130": {func(e int) int { return e * (1 - e/130) }, 20, 150, rundir.EarlyStop},
	} {
		s, settings := state{}, config.Default()
		for settings.Patience = c.patience; s.StopReason == ""; s.closeEpisode(settings) {
			s.addGame(c.score(s.Episodes))
		}
		if s.Episodes != c.episodes || s.StopReason != c.reason {
			t.Errorf("%s: %s after %d episodes", name, s.StopReason, s.Episodes)
		}
	}
}

func TestAFinishedRunDropsItsReplayAndOnlyReports(t *testing.T) {
	dir := t.TempDir()
	testkit.Must(Start(t.Context(), dir, build(t, nil), options(2, 700)))(t)
	withReplay := len(testkit.Read(t, dir, rundir.CheckpointFile))
	first := testkit.Must(Resume(t.Context(), dir, options(2, Never)))(t)
	finished := testkit.Read(t, dir, rundir.CheckpointFile)
	if dropped := withReplay - len(finished); dropped < 7056+150*5 || first.Steps != 720 || first.Test == nil {
		t.Errorf("%d bytes were dropped, and the result is %+v", dropped, first)
	}
	again := testkit.Must(Resume(t.Context(), dir, options(2, 5)))(t)
	if !reflect.DeepEqual(first.Result, again.Result) || !bytes.Equal(finished, testkit.Read(t, dir, rundir.CheckpointFile)) {
		t.Errorf("resuming changed the run: %+v", again)
	}
}

func TestTheBestModelIsKeptAndTestedOnOtherGames(t *testing.T) {
	c := build(t, config.Values{"episodes": "5", "episode_steps": "60", "eval_period_episodes": "2", "eval_games": "1"})
	var dir string
	var result *rundir.Result
	for result == nil || result.Best.Steps == result.Steps {
		if c.Seed++; c.Seed > 20 {
			t.Fatal("the last model is always the best")
		}
		dir = t.TempDir()
		result = testkit.Must(Start(t.Context(), dir, c, options(2, Never)))(t).Result
	}
	evals := testkit.Must(testkit.Must(rundir.Open(dir))(t).Columns(rundir.EvalsFile, "steps", "score"))(t)
	bestRow := slices.Index(evals["steps"], float64(result.Best.Steps))
	if !slices.Equal(evals["steps"], []float64{120, 240, 300}) || evals["score"][bestRow] != slices.Max(evals["score"]) {
		t.Fatalf("the evaluations are %v, and the best is from step %d", evals, result.Best.Steps)
	}
	if result.Best.Test.Protocol != result.Test.Protocol {
		t.Errorf("the best model was tested under %s", result.Best.Test.Protocol)
	}
	if evalSeed(c.Seed, 2) >= 0 || evalSeed(c.Seed, 2) == evalSeed(c.Seed, 4) || result.Best.Test.Protocol.Seed != c.Seed {
		t.Errorf("the evaluations have the seeds %d and %d, and the test %d", evalSeed(c.Seed, 2), evalSeed(c.Seed, 4), result.Best.Test.Protocol.Seed)
	}
	best := testkit.Must(agent.LoadModel(filepath.Join(dir, rundir.BestFile)))(t)
	r := &run{config: c, options: options(1, Never)}
	if again := testkit.Must(r.match(best, c.EvalGames, evalSeed(c.Seed, result.Best.Steps/c.EpisodeSteps)).Run(t.Context()))(t); again.Mean != slices.Max(evals["score"]) {
		t.Errorf("on that seed the best model scores %v, and its evaluation gave %v", again.Mean, evals["score"])
	}
	c.EvalPeriodEpisodes = 0
	plain := t.TempDir()
	testkit.Must(Start(t.Context(), plain, c, options(2, result.Best.Steps)))(t)
	if !bytes.Equal(testkit.Read(t, dir, rundir.BestFile), testkit.Read(t, plain, rundir.ModelFile)) {
		t.Error("the best model is not that of its step in a run without evaluations")
	}
}

func TestTheRateFallsToItsFinalShare(t *testing.T) {
	c, dir := build(t, config.Values{"episodes": "3", "final_rate_share": "0"}), t.TempDir()
	testkit.Must(Start(t.Context(), dir, c, options(2, Never)))(t)
	distances := testkit.Must(testkit.Must(rundir.Open(dir))(t).Columns(rundir.DistancesFile, "distance"))(t)["distance"]
	if distances[1] == 0 || distances[2] != 0 {
		t.Errorf("the distances from the last weights are %v: only the last episode must stand still", distances)
	}
}

func TestWeightsStopShrinkingAfterTheDecaySpan(t *testing.T) {
	movedInLastHalf := func(span string) float64 {
		// The step size is so small that the decay does most of the moving.
		c := build(t, config.Values{"episodes": "4", "learning_rate": "1e-8", "weight_decay": "100", "decay_span": span})
		dir := t.TempDir()
		testkit.Must(Start(t.Context(), dir, c, options(2, Never)))(t)
		return testkit.Must(testkit.Must(rundir.Open(dir))(t).Columns(rundir.DistancesFile, "distance"))(t)["distance"][2]
	}
	if ended, kept := movedInLastHalf("0.5"), movedInLastHalf("0"); ended > kept/5 {
		t.Errorf("the weights moved by %g after the decay's end, and by %g with no end", ended, kept)
	}
}

func TestARunInUseIsLocked(t *testing.T) {
	dir, o := t.TempDir(), options(1, 120)
	var err error
	o.OnEpisode = func(float64) { _, err = Resume(t.Context(), dir, options(1, 0)) }
	testkit.Must(Start(t.Context(), dir, build(t, nil), o))(t)
	testkit.Refused(t, err, "in use")
}

func TestDamageIsNamedAndMadeNoWorse(t *testing.T) {
	good := t.TempDir()
	testkit.Must(Start(t.Context(), good, build(t, nil), options(2, 250)))(t)
	replace := func(old, text string) func([]byte) []byte {
		return func(data []byte) []byte { return bytes.Replace(data, []byte(old), []byte(text), 1) }
	}
	for _, c := range []struct {
		file   string
		damage func([]byte) []byte
		cause  string
	}{
		{rundir.CheckpointFile, func(data []byte) []byte { return data[:len(data)/2] }, "cut short"},
		{rundir.CheckpointFile, replace(`"Steps":250`, `"Steps":251`), "corrupt"},
		{rundir.CheckpointFile, replace("breakout-ckpt", "PK"), "not a breakout checkpoint"},
		{rundir.CheckpointFile, replace("\x00\x03", "\x00\x04"), "upgrade"},
		{rundir.ConfigFile, replace("seed = 0", "seed = 1"), "made with seed = 0"},
		{rundir.ManifestFile, replace("{", ""), "damaged"},
		{rundir.EpisodesFile, func(data []byte) []byte { return data[:100] }, "shorter than at the checkpoint"},
	} {
		dir := t.TempDir()
		testkit.Check(t, os.CopyFS(dir, os.DirFS(good)))
		testkit.Check(t, os.WriteFile(filepath.Join(dir, c.file), c.damage(testkit.Read(t, good, c.file)), 0o600))
		_, err := Resume(t.Context(), dir, options(1, Never))
		testkit.Refused(t, err, c.file, c.cause)
		for _, name := range []string{rundir.ModelFile, rundir.GamesFile} {
			if !bytes.Equal(testkit.Read(t, dir, name), testkit.Read(t, good, name)) {
				t.Errorf("%s: %s changed", c.cause, name)
			}
		}
	}
}

func TestBadLearningIsReported(t *testing.T) {
	var said strings.Builder
	o := options(2, 500)
	o.Progress = &said
	testkit.Must(Start(t.Context(), t.TempDir(), build(t, nil), o))(t)
	if strings.Contains(said.String(), "warning") {
		t.Errorf("a healthy run said:\n%s", &said)
	}
	testkit.Must(Start(t.Context(), t.TempDir(), build(t, config.Values{"learning_rate": "0.1"}), o))(t)
	_, err := Start(t.Context(), t.TempDir(), build(t, config.Values{"learning_rate": "1000", "head": "linear", "optimizer": "heavy-ball", "loss": "squared"}), o)
	testkit.Refused(t, err, "diverged", "learning_rate")
	for _, want := range []string{"the features have died", "the loss is not finite"} {
		if !strings.Contains(said.String(), want) {
			t.Errorf("no %q in:\n%s", want, &said)
		}
	}
}

// Published rates rest on these states.
func TestTheFixedStatesNeverChange(t *testing.T) {
	defer func(few int) { probeStates = few }(probeStates)
	probeStates = 256
	sum, distinct := sha256.New(), map[env.Observation]bool{}
	for _, state := range testkit.Must(playProbe("", "breakout"))(t) {
		distinct[state] = true
		for _, frame := range state {
			sum.Write(frame[:])
		}
	}
	if got := fmt.Sprintf("%.8x", sum.Sum(nil)); got != "b656f49b86f8f595" || len(distinct) < 240 {
		t.Errorf("%d distinct states have the hash %s", len(distinct), got)
	}
}

func TestAGameThatTheAgentNeverServesIsTruncatedAndTheNextBegins(t *testing.T) {
	dir := t.TempDir()
	// An untrained agent that never explores holds one action, and does not serve.
	c := build(t, config.Values{"serve": "agent", "max_game_frames": "100", "max_noop_frames": "0", "epsilon_start": "1e-9", "epsilon_end": "1e-9", "warmup_steps": "150"})
	testkit.Must(Start(t.Context(), dir, c, options(1, 50)))(t)
	if games := string(testkit.Read(t, dir, rundir.GamesFile)); !strings.HasSuffix(games, "\n1,1,25,0,100,true\n2,1,50,0,100,true\n") {
		t.Errorf("the games are:\n%s", games)
	}
}
