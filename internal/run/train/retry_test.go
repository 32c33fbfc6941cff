package train

import (
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/testkit"
)

// retrying plays at random, so that lives are short, and seldom learns, so that it is quick.
func retrying(t *testing.T) config.Config {
	return build(t, config.Values{
		"retry_share": "0.5", "episodes": "1", "episode_steps": "1e5", "epsilon_end": "1",
		"update_period_steps": "50", "target_period_steps": "50", "batch_size": "4", "max_game_frames": "108000",
	})
}

func TestRetriesTakeTheirShareFromBeforeALostLifeAndGiveNoScore(t *testing.T) {
	dir := testkit.Must(rundir.Create(t.TempDir(), retrying(t), rundir.Manifest{}, nil, io.Discard))(t)
	defer dir.Close()
	run := testkit.Must(openRun(dir, 4, options(1, Never)))(t)
	defer run.close()
	r, emulator := run.players[0], run.players[0].emulator
	stepOf := map[string]int{} // by saved emulator
	for r.Steps < 3000 {
		before := r.playerState
		livesBefore := emulator.Lives()
		testkit.Check(t, r.advance(1))
		stepOf[string(testkit.Must(emulator.MarshalBinary())(t))] = r.Steps
		if r.Retries.Active && r.Games != before.Games {
			t.Fatalf("at step %d a retry was counted as a game", r.Steps)
		}
		lost := r.Steps > before.Steps && emulator.Lives() < livesBefore
		if lost && len(before.Retries.Marks) >= 2 {
			newest := r.Retries.Starts[len(r.Retries.Starts)-1]
			if lead := r.Steps - stepOf[string(newest)]; lead <= markPeriodSteps || lead > 2*markPeriodSteps {
				t.Errorf("the life lost at step %d is retried from %d steps before", r.Steps, lead)
			}
		}
	}
	if share := float64(r.Retries.PlayedSteps) / float64(r.Steps); math.Abs(share-0.5) > 0.1 || r.Games < 3 {
		t.Errorf("retries took %.2f of the steps, beside %d games", share, r.Games)
	}
	if len(r.Retries.Starts) != maxStarts {
		t.Errorf("%d starts are kept", len(r.Retries.Starts))
	}
}

// canAct holds each action in turn from a saved emulator, and tells whether the screens come to differ.
func canAct(t *testing.T, emulator *ale.Emulator, saved []byte) bool {
	screens := map[string]bool{}
	for action := range emulator.Actions() {
		testkit.Check(t, emulator.UnmarshalBinary(saved))
		for frames, lives := 0, emulator.Lives(); frames < 64 && emulator.Lives() == lives; frames++ {
			testkit.Must(emulator.Act(action))(t)
		}
		if screens[string(emulator.Screen().Pix)] = true; len(screens) > 1 {
			return true
		}
	}
	return false
}

func TestRetriesStartWhileTheAgentCanActInGamesWithADeathScene(t *testing.T) {
	for _, game := range []string{"space_invaders", "seaquest", "ms_pacman", "qbert"} {
		c := retrying(t)
		c.Game = game
		dir := testkit.Must(rundir.Create(t.TempDir(), c, rundir.Manifest{}, nil, io.Discard))(t)
		defer dir.Close()
		emulator := testkit.Emulator(t, game)
		run := testkit.Must(openRun(dir, len(emulator.Actions()), options(1, Never)))(t)
		defer run.close()
		r := run.players[0]
		for len(r.Retries.Starts) < 6 && r.Steps < 5000 {
			testkit.Check(t, r.advance(1))
		}
		tooLate := slices.DeleteFunc(slices.Clone(r.Retries.Starts), func(start []byte) bool { return canAct(t, emulator, start) })
		if len(r.Retries.Starts) < 6 || len(tooLate) > 0 {
			t.Errorf("%s: in %d of %d starts no action changes anything", game, len(tooLate), len(r.Retries.Starts))
		}
	}
}

func TestAPauseAmongRetriesResumesExactly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	c := retrying(t)
	paused := onlineWeights(t, c, rng, 200, 301, 402, 503, 604, 900)
	if !slices.Equal(paused, onlineWeights(t, c, rng, 900)) {
		t.Error("the weights differ from a straight run's")
	}
	c.RetryShare = 0
	if slices.Equal(paused, onlineWeights(t, c, rng, 900)) {
		t.Error("no retry was played")
	}
}

func TestManyEmulatorsWithRetriesPrioritiesAndEvaluationsGiveOneRun(t *testing.T) {
	c := build(t, config.Values{
		"emulators": "3", "shards": "2", "retry_share": "0.5", "priority_exponent": "0.5", "return_steps": "3", "epsilon_end": "1",
		"episode_steps": "250", "update_period_steps": "50", "eval_period_episodes": "2", "eval_games": "3", "test_protocol": "nature",
	})
	want := straight(t, c)
	games := strings.Split(want[rundir.GamesFile], "\n")
	if len(games) < 5 || games[1][strings.LastIndex(games[1], ",")-5:] == games[2][strings.LastIndex(games[2], ",")-5:] {
		t.Fatalf("the emulators must end games, and unlike ones: %q", games)
	}
	for _, disturb := range []func(*testing.T, string, int){pause, interruptEvaluation} {
		dir := t.TempDir()
		testkit.Must(Start(t.Context(), dir, c, options(3, 0)))(t)
		disturb(t, dir, 4)
		finish(t, dir, 2, want)
	}
	if c.RetryShare = 0; straight(t, c)[rundir.ModelFile] == want[rundir.ModelFile] {
		t.Error("no retry was played")
	}
}
