package eval

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/testkit"
)

func options(t *testing.T, protocol string, games int) Options {
	o := Options{Protocol: testkit.Must(Named(protocol))(t), Threads: 2, Progress: io.Discard}
	o.Protocol.Games = games
	return o
}

func untrained(t *testing.T, game string) *agent.Model {
	a := testkit.Must(agent.New(game, 4, agent.DefaultSettings(), 1))(t)
	defer a.Close()
	return a.Model()
}

func TestResultsAndTracesDependOnTheSeedAndNotOnThreads(t *testing.T) {
	o := options(t, "sticky", 4)
	o.Model = untrained(t, "breakout")
	run := func(threads, seed int) []any {
		var trace bytes.Buffer
		o.Threads, o.Protocol.Seed, o.Trace = threads, seed, &trace
		return []any{testkit.Must(Run(t.Context(), o))(t), trace.String()}
	}
	if one := run(1, 0); !reflect.DeepEqual(one, run(3, 0)) || one[1] == run(3, 1)[1] {
		t.Error("threads changed the games, or the seed did not")
	}
}

func TestATraceReplaysInABareEmulator(t *testing.T) {
	o, trace := options(t, "paper", 4), new(bytes.Buffer)
	o.Trace = trace
	result, emulator := testkit.Must(Run(t.Context(), o))(t), testkit.Emulator(t, "breakout")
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

type alwaysLeft struct{}

func (alwaysLeft) Best(*env.Observation) (int, []float32) { return 3, nil }

func TestAPolicyThatNeverFiresFinishesAndIsCalledCollapsed(t *testing.T) {
	emulator, protocol := testkit.Emulator(t, "breakout"), options(t, "paper", 2).Protocol
	player := testkit.Must(NewPlayer(emulator, alwaysLeft{}, protocol))(t)
	one := testkit.Must(play(t.Context(), player, 0, false))(t)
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
		testkit.Check(t, json.Unmarshal(testkit.Must(json.Marshal(testkit.Must(Run(t.Context(), o))(t)))(t), &result))
		if result.Truncated != games || result.Protocol != o.Protocol || result.Protocol.Sticky != 0.25 || !strings.Contains(result.Warnings[0], "truncated") {
			t.Errorf("got %+v", result)
		}
	}
}

func TestTheIntervalIsAboutTwoStandardErrors(t *testing.T) {
	got := bootstrap(slices.Repeat([]float64{10, 30}, 50)) // mean 20, standard error 1
	if math.Abs(got[0]-18.04) > 0.25 || math.Abs(got[1]-21.96) > 0.25 {
		t.Errorf("got %v", got)
	}
}

func TestAModelOfAnotherGameIsRefused(t *testing.T) {
	_, err := Options{Model: untrained(t, "breakout"), Game: "pong"}.Open()
	testkit.Refused(t, err, "trained on breakout, not on pong")
	_, err = Options{Model: untrained(t, "pong")}.Open()
	testkit.Refused(t, err, "4 actions", "another game")
}
