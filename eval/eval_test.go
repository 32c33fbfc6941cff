package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/testkit"
)

var atRandom = make([]Policy, 2)

func options(t *testing.T, protocol string, games int) Options {
	o := Options{Protocol: testkit.Must(Named(protocol))(t)}
	o.Protocol.Games = games
	return o
}

func TestATraceReplaysInABareEmulator(t *testing.T) {
	o, trace := options(t, "paper", 4), new(bytes.Buffer)
	o.Trace = trace
	result, emulator := testkit.Must(Run(t.Context(), o, atRandom...))(t), testkit.Emulator(t, "breakout")
	var scores []int
	frame := 0
	for text := range bytes.Lines(trace.Bytes()) {
		var line traceLine
		testkit.Check(t, json.Unmarshal(text, &line))
		if line.Game == len(scores) {
			testkit.Check(t, emulator.Reset())
			scores, frame = append(scores, 0), 0
		}
		for ; frame < line.Frame; frame++ {
			testkit.Must(emulator.Act(0))(t)
		}
		reward := 0
		for ; frame < line.Frame+env.FramesPerStep; frame++ {
			reward += testkit.Must(emulator.Act(line.Action))(t)
		}
		if scores[line.Game] += reward; reward != line.Reward || emulator.Lives() != line.Lives {
			t.Fatalf("%s replays with reward %d and %d lives", text, reward, emulator.Lives())
		}
	}
	if !slices.Equal(scores, result.Scores) || result.Mean == 0 {
		t.Errorf("the replay scored %v, and eval %v", scores, result.Scores)
	}
}

func TestATraceAddsUpToTheScoreWhenNoopFramesAreRewarded(t *testing.T) {
	for _, frames := range []int{40, 1} { // the second game ends within its no-ops
		o, trace := options(t, "paper", 1), new(bytes.Buffer)
		o.Game, o.Protocol.MaxFrames, o.Trace = "skiing", frames, trace
		result := testkit.Must(Run(t.Context(), o, atRandom...))(t)
		sum := 0
		for text := range bytes.Lines(trace.Bytes()) {
			var line traceLine
			testkit.Check(t, json.Unmarshal(text, &line))
			sum += line.Reward + line.NoopReward
		}
		if sum != result.Scores[0] || sum == 0 {
			t.Errorf("the score is %d, and the trace has %d", result.Scores[0], sum)
		}
	}
}

type alwaysLeft struct{}

func (alwaysLeft) Best(*env.Observation) (int, []float32) { return 3, nil }

func TestAPolicyThatNeverFiresFinishesAndIsCalledCollapsed(t *testing.T) {
	emulator, protocol := testkit.Emulator(t, "breakout"), options(t, "paper", 2).Protocol
	player := testkit.Must(NewPlayer(emulator, alwaysLeft{}, protocol))(t)
	one := testkit.Must(play(t.Context(), player, 0, false, func(int, float64) {}))(t)
	result := summarize([]*game{one, one}, emulator.Actions(), protocol)
	if result.Truncated != 0 || !emulator.GameOver() || result.Actions["LEFT"] != 2*(one.steps-5) || result.DistinctGames != 1 {
		t.Errorf("got %+v", result)
	}
	for _, want := range []string{"collapsed: it chose LEFT on 100%", "1 of 2 games repeat", "ε 0, sticky 0,"} {
		if !strings.Contains(result.String(), want) {
			t.Errorf("no %q in:\n%s", want, result)
		}
	}
}

func TestTruncatedGamesAreCountedInValidJSON(t *testing.T) {
	for games := 1; games <= 3; games += 2 {
		o := options(t, "sticky", games)
		o.Protocol.MaxFrames = 40
		var result Result
		testkit.Check(t, json.Unmarshal(testkit.Must(json.Marshal(testkit.Must(Run(t.Context(), o, atRandom...))(t)))(t), &result))
		if result.Truncated != games || result.Protocol != o.Protocol || result.Protocol.Sticky != 0.25 || !strings.Contains(result.Warnings[0], "truncated") {
			t.Errorf("got %+v", result)
		}
	}
}

func TestATemperatureRisesWhileNothingHappensAndIsNamed(t *testing.T) {
	o := options(t, "dqn-zoo", 3)
	o.Protocol.Temperature, o.Protocol.TemperatureRiseSteps, o.Protocol.MaxFrames = 0.5, 10, 3000
	policy := fixed{q: 1}
	player := testkit.Must(NewPlayer(testkit.Emulator(t, "breakout"), policy, o.Protocol))(t)
	testkit.Check(t, player.Start(0))
	quiet, events := 0, 0
	for player.Env().Playing() {
		if player.quietSteps != quiet {
			t.Fatalf("after %d quiet steps it counts %d", quiet, player.quietSteps)
		}
		switch move := testkit.Must(player.Move())(t); {
		case move.Reward != 0 || move.LifeLost:
			quiet = 0
			events++
		case move.Source != Serve:
			quiet++
		}
	}
	alone, together := testkit.Must(Run(t.Context(), o, policy))(t), testkit.Must(Run(t.Context(), o, policy, policy))(t)
	if events < 5 || !reflect.DeepEqual(alone, together) || alone.Actions["LEFT"] == 0 || !strings.Contains(alone.String(), "unlike dqn-zoo: temperature 0.5 rising by as much every 10 steps") {
		t.Errorf("after %d events:\n%s\n%s", events, alone, together)
	}
}

func TestAStepLastsTheFrameSkipAndProgressMovesWithinAGame(t *testing.T) {
	o := options(t, "dopamine", 1)
	o.Protocol.Epsilon, o.Protocol.FrameSkip, o.Protocol.MaxFrames = 0, 3, 3*4*reportPeriodSteps
	var shares []float64
	o.OnProgress = func(p Progress) { shares = append(shares, p.Share) }
	result := testkit.Must(Run(t.Context(), o, alwaysLeft{}))(t)
	if result.Steps != 4*reportPeriodSteps || !slices.Equal(shares, []float64{0.25, 0.5, 0.75, 1}) || !strings.Contains(result.String(), "frame skip 3") {
		t.Errorf("progress was %v, and the result:\n%s", shares, result)
	}
}

func TestWhatCannotBePlayedIsRefusedByKind(t *testing.T) {
	_, unknown := Named("best")
	run := func(policy Policy, change func(*Options)) error {
		o := options(t, "paper", 1)
		change(&o)
		_, err := Run(t.Context(), o, policy)
		return err
	}
	for err, kind := range map[error]error{
		unknown: ErrProtocol,
		run(nil, func(o *Options) { o.Protocol.Games = 0 }):                ErrProtocol,
		run(nil, func(o *Options) { o.Protocol.FrameSkip = 0 }):            ErrProtocol,
		run(nil, func(o *Options) { o.Protocol.Temperature = -1 }):         ErrProtocol,
		run(nil, func(o *Options) { o.Protocol.TemperatureRiseSteps = 5 }): ErrProtocol,
		run(alwaysLeft{}, func(o *Options) { o.Protocol.Temperature = 1 }): ErrProtocol,
		run(nil, func(o *Options) { o.Protocol.Sticky = 2 }):               ErrProtocol,
		run(nil, func(o *Options) { o.Game = "chess960" }):                 ale.ErrUnknownGame,
		run(nil, func(o *Options) { o.Game = "tetris" }):                   ale.ErrNoROM,
		run(nil, func(o *Options) { o.Protocol.Mode = 3 }):                 ale.ErrNoSuchVariant,
		run(nil, func(o *Options) { o.Protocol.Difficulty = 2 }):           ale.ErrNoSuchVariant,
		run(fixed{action: 4}, func(*Options) {}):                           env.ErrNoSuchAction,
		run(fixed{q: float32(math.NaN())}, func(*Options) {}):              ErrNotFinite,
	} {
		if !errors.Is(err, kind) {
			t.Errorf("got %v, want the kind %q", err, kind)
		}
	}
}

type fixed struct {
	action int
	q      float32
}

func (f fixed) Best(*env.Observation) (int, []float32) { return f.action, []float32{f.q, 0, 0, 0} }

// server presses FIRE at every step.
var server = fixed{action: 1}

func TestWhereTheAgentServesOneThatDoesNotIsToldSo(t *testing.T) {
	for _, c := range []struct {
		protocol, game string
		policy         Policy
		warned         bool
	}{
		{"dopamine", "breakout", alwaysLeft{}, true},
		{"dqn-2015", "breakout", alwaysLeft{}, true}, // though its random actions serve for it
		{"dqn-2015", "breakout", server, false},
		{"dqn-2015", "breakout", nil, false},
		{"nature", "breakout", alwaysLeft{}, false},
		{"dopamine", "pong", alwaysLeft{}, false}, // where the ball needs no serve
	} {
		o := options(t, c.protocol, 2)
		o.Game, o.Protocol.MaxFrames = c.game, 1200
		result := testkit.Must(Run(t.Context(), o, c.policy))(t)
		if strings.Contains(result.String(), "the agent never serves") != c.warned {
			t.Errorf("%+v gave:\n%s", c, result)
		}
	}
}

func TestWhereTheAgentServesNothingIsPressedAndNoFrameIsForgotten(t *testing.T) {
	player := testkit.Must(NewPlayer(testkit.Emulator(t, "breakout"), server, options(t, "dopamine", 1).Protocol))(t)
	testkit.Check(t, player.Start(0))
	serves := 0
	for player.Env().Playing() {
		before, frames := *player.Env().Observation(), player.Env().Frames()
		if move := testkit.Must(player.Move())(t); move.Source == Serve {
			serves++
			if move.Action != -1 || player.Env().Frames() != frames || *player.Env().Observation() != before {
				t.Fatalf("serve %d did something: %+v", serves, move)
			}
		}
	}
	if serves != 5 {
		t.Errorf("%d lives began", serves)
	}
}

func TestEachVariantIsAnotherGame(t *testing.T) {
	traces := map[string]bool{}
	for _, variant := range []ale.Variant{{}, {Mode: 4}, {Difficulty: 1}, {FullActions: true}} {
		o, trace := options(t, "nature", 3), new(strings.Builder)
		o.Protocol.Variant, o.Trace = variant, trace
		result := testkit.Must(Run(t.Context(), o, atRandom...))(t)
		traces[trace.String()] = true
		usual := variant.Mode == 0 && variant.Difficulty == 0
		if (len(result.Actions) == 18) != variant.FullActions || (result.HumanNormalised != nil) != usual ||
			strings.Contains(result.String(), "unlike nature") == (variant == ale.Variant{}) {
			t.Errorf("%+v gave:\n%s", variant, result)
		}
		if usual && math.Abs(*result.HumanNormalised-(result.Mean-1.7)/28.8) > 1e-12 {
			t.Errorf("%v is normalised to %v", result.Mean, *result.HumanNormalised)
		}
	}
	if len(traces) != 4 {
		t.Errorf("there are %d different traces", len(traces))
	}
}

func TestEveryGameWithReferenceScoresIsOneOfALEs(t *testing.T) {
	for game, reference := range references {
		if !slices.Contains(install.Games(), game) || reference.Human <= reference.Random {
			t.Errorf("%s: %+v", game, reference)
		}
	}
}
