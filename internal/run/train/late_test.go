package train

import (
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/breakout/breakout/agent/pretrained"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/testkit"
)

func TestLateStartsStayEvenlySpacedHoweverFarGamesGet(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var l lateRetries
	furthest := 0
	for game := range 60 {
		length := 1 + rng.IntN(1+game*game)
		furthest = max(furthest, length)
		for l.Rewards = 1; l.Rewards <= length; l.Rewards++ {
			if l.wantsStart() {
				l.keep([]byte(strconv.Itoa(l.Rewards)))
			}
		}
		if len(l.Starts) != furthest/l.spacing() || len(l.Starts) >= maxLateStarts || len(l.Starts) < min(furthest, maxLateStarts/2) {
			t.Fatalf("%d starts, %d rewards apart, cover %d rewards", len(l.Starts), l.spacing(), furthest)
		}
		for i, start := range l.Starts {
			if string(start) != strconv.Itoa((i+1)*l.spacing()) {
				t.Fatalf("at a spacing of %d, start %d came with reward %s", l.spacing(), i, start)
			}
		}
	}
}

func TestARetryThatHasLostALifeOnlyAddsStarts(t *testing.T) {
	l := lateRetries{Active: true, LifeLost: true, Rewards: 2, Starts: make([][]byte, 2)}
	replaces := l.wantsStart()
	if l.Rewards++; replaces || !l.wantsStart() {
		t.Errorf("it replaces a start: %v; it adds one: %v", replaces, l.wantsStart())
	}
}

func TestLateRetriesTakeTheirShareGetFurtherThanGamesAndGiveNoScore(t *testing.T) {
	const gameFrames = 1000
	model := testkit.Must(pretrained.Model())(t)
	_, layers, width := model.Head()
	c := testkit.Must(config.Build(config.Values{
		"preset": "strong", "emulators": "1", "buffer_size": "5000", "retry_share": "0", "late_retry_share": "0.7", "late_retry_frames": "800",
		"max_game_frames": strconv.Itoa(gameFrames), "head_layers": strconv.Itoa(layers), "head_width": strconv.Itoa(width),
	}))(t)
	dir := testkit.Must(rundir.Create(t.TempDir(), c, rundir.Manifest{Init: "builtin"}, model.Encode, io.Discard))(t)
	defer dir.Close()
	run := testkit.Must(openRun(dir, 4, options(1, Never)))(t)
	defer run.close()
	p := run.players[0]
	mostInAGame, gameSteps := 0, 0
	for p.Steps < 3000 {
		before := p.playerState
		testkit.Check(t, p.advance(0.01))
		if !p.Late.Active {
			mostInAGame, gameSteps = max(mostInAGame, p.Late.Rewards), gameSteps+p.Steps-before.Steps
		} else if p.Games != before.Games {
			t.Fatalf("at step %d a late retry was counted as a game", p.Steps)
		}
	}
	if share := 1 - float64(gameSteps)/float64(p.Steps); math.Abs(share-0.7) > 0.1 || p.Games < 3 {
		t.Errorf("late retries took %.2f of the steps, beside %d games", share, p.Games)
	}
	if mostInAGame == 0 || len(p.Late.Starts) < 2*mostInAGame {
		t.Errorf("games got %d rewards, and late retries %d", mostInAGame, len(p.Late.Starts))
	}
}

func TestAPauseAmongLateRetriesResumesExactly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	c := retrying(t)
	c.RetryShare, c.LateRetryShare, c.LateRetryFrames, c.MaxGameFrames = 0.2, 0.6, 500, 1000
	paused := onlineWeights(t, c, rng, 301, 402, 503, 604, 705, 900)
	if !slices.Equal(paused, onlineWeights(t, c, rng, 900)) {
		t.Error("the weights differ from a straight run's")
	}
	c.LateRetryShare = 0
	if slices.Equal(paused, onlineWeights(t, c, rng, 900)) {
		t.Error("no late retry was played")
	}
}
