package show

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/agent/pretrained"
	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/modelfile"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/run/lineup"
	"github.com/breakout/breakout/internal/run/scoring"
	"github.com/breakout/breakout/internal/testkit"
	"github.com/breakout/breakout/render"
)

func saveModel(t *testing.T, path string, seed int) {
	settings := agent.DefaultSettings()
	settings.Seed, settings.HeadWidth = seed, 8
	a := testkit.Must(agent.New("breakout", 4, settings, 1))(t)
	defer a.Close()
	testkit.Check(t, a.Model().Save(path))
	testkit.Check(t, os.Chtimes(path, time.Time{}, time.Unix(int64(seed), 0)))
}

func match(t testing.TB, protocol string, maxFrames int) scoring.Match {
	m := scoring.Match{Protocol: testkit.Must(eval.Named(protocol))(t), Threads: 1, Progress: new(strings.Builder)}
	m.Protocol.MaxFrames = maxFrames
	return m
}

func builtin(t testing.TB) lineup.Agent {
	return lineup.Agent{Name: "builtin", Model: testkit.Must(pretrained.Model())(t)}
}

// A tester presses a viewer's keys, and keeps what it reports.
type tester struct {
	*Viewer
	t        testing.TB
	finished []Outcome
}

func newTester(t testing.TB, o Options) *tester {
	o.Speed = cmp.Or(o.Speed, 1)
	v := &tester{Viewer: &Viewer{Show: testkit.Must(New(t.Context(), o))(t)}, t: t}
	t.Cleanup(v.Close)
	v.Finished = func(game Outcome) error {
		v.finished = append(v.finished, game)
		return nil
	}
	return v
}

// tick presses and holds keys for one tick, and reports whether the window stays open.
func (v *tester) tick(keys ...string) bool { return testkit.Must(v.Tick(keys, keys))(v.t) != nil }

func TestKeysSetThePace(t *testing.T) {
	v := newTester(t, Options{Agents: []lineup.Agent{builtin(t)}, Match: match(t, "paper", 400)})
	for _, tick := range []struct {
		key   string
		frame int
	}{
		{"", 1}, {"ArrowUp", 3}, {"Space", 3}, {"", 3}, {"N", 7}, {"", 7}, {"Space", 9}, {"R", 2}, {"ArrowDown", 3}, {"ArrowDown", 3}, {"", 4},
		{"N", 8}, {"N", 12}, {"B", 8}, {"", 8}, {"Z", 6}, {"B", 2}, {"B", 0}, {"N", 4},
	} {
		if v.tick(tick.key); v.frame != tick.frame {
			t.Fatalf("after %q it is at frame %d, want %d", tick.key, v.frame, tick.frame)
		}
	}
	seen := map[string]bool{}
	for _, key := range []string{"", "I", "S", "G"} {
		seen[string(testkit.Must(v.Tick([]string{key}, nil))(t).Pix)] = true
	}
	if len(seen) != 4 || v.game != 1 || len(v.finished) != 0 {
		t.Errorf("%d pictures differ in game %d, after %v", len(seen), v.game, v.finished)
	}
	if v.tick("Q") {
		t.Error("Q did not quit")
	}
}

func TestAnyMomentAndAnyRewindingLeadToEvalsScoresAndTheSamePictures(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	agents := []lineup.Agent{builtin(t), {Name: "random"}}
	for _, protocol := range eval.Protocols() {
		m := match(t, protocol, 901)
		m.Protocol.Games = 1 + rng.IntN(3)
		m.Protocol.Seed = rng.IntN(100)
		index := m.Protocol.Games - 1
		v := newTester(t, Options{Agents: agents, Match: m, Index: index, FromFrame: rng.IntN(500), Speed: 16})
		v.Games = 1
		scenes := map[int][]*render.Scene{}
		for v.tick([]string{"", "", "", "", "", "", "", "Z"}[rng.IntN(8)]) {
			now := v.scenes()
			if before, again := scenes[v.frame]; again && (!bytes.Equal(before[0].Screen.Pix, now[0].Screen.Pix) || !slices.Equal(before[0].Q, now[0].Q)) {
				t.Fatalf("%s: frame %d looks different the second time", protocol, v.frame)
			}
			scenes[v.frame] = now
		}
		for i, a := range agents {
			m.Model = a.Model
			want := testkit.Must(m.Run(t.Context()))(t).Scores[index]
			if len(v.finished) != 1 || v.finished[0].Game != index || v.finished[0].Agents[i].Score != want {
				t.Errorf("%s: eval gives %s %d, and the window %+v", protocol, a.Name, want, v.finished)
			}
		}
	}
}

func TestAGameThatStopsScoringSaysSoAndIsSkippedThroughInBoundedMemory(t *testing.T) {
	m := match(t, "dopamine", 3*historyFrames)
	m.Protocol.Epsilon = 0 // so that no random action serves for it
	m.Model = neverFires(t)
	v := newTester(t, Options{Agents: []lineup.Agent{{Model: m.Model}}, Match: m, FromFrame: 1790})
	v.Games = 1
	var heap []int // once the history is full
	ticks := 0
	for ; v.tick(); ticks++ {
		if alert := v.scenes()[0].Alert; strings.HasPrefix(alert, "NO SCORE FOR") != (v.frame >= 1800) {
			t.Fatalf("at frame %d the alert is %q", v.frame, alert)
		}
		if v.frame > historyFrames && ticks%16 == 0 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heap = append(heap, int(stats.HeapAlloc))
		}
	}
	if game := v.finished[0]; ticks > 200 || !game.Truncated || game.Frames != m.Protocol.MaxFrames || *game.StalledAt != 0 {
		t.Errorf("after %d ticks: %+v", ticks, game)
	}
	if len(heap) < 3 || heap[len(heap)-1]-heap[0] > 1<<20 {
		t.Errorf("the heap went through %v", heap)
	}
	if v.back(math.MaxInt32); v.frame != 2*historyFrames+1 || v.stalled() {
		t.Errorf("rewinding reaches frame %d", v.frame)
	}
}

// neverFires values all actions alike, and so takes the first.
func neverFires(t *testing.T) *agent.Model {
	shape := nn.Shape{Head: nn.LinearHead, Actions: 4, Layers: 1, Width: 1}
	var file bytes.Buffer
	testkit.Check(t, modelfile.Model{Game: "breakout", Shape: shape, Weights: make([]float32, shape.Size())}.Write(&file))
	return testkit.Must(agent.ReadModel(bytes.NewReader(file.Bytes()), int64(file.Len())))(t)
}

func TestAPersonCanTakeThePaddle(t *testing.T) {
	v := newTester(t, Options{Agents: []lineup.Agent{builtin(t)}, Match: match(t, "sticky", 40)})
	v.tick("H", "N")
	for key, want := range map[string]string{"ArrowLeft": "LEFT", "ArrowRight": "RIGHT", "F": "FIRE", "": "NOOP"} {
		v.tick("N", key)
		if scene := v.scenes()[0]; scene.Actions[scene.Chosen] != want || scene.Note != "YOUR ACTION" || !v.Outcome().Assisted {
			t.Errorf("%q gave %s, and the outcome is %+v", key, scene.Actions[scene.Chosen], v.Outcome())
		}
	}
}

func TestANewerModelIsTakenUpBetweenGames(t *testing.T) {
	path, m := filepath.Join(t.TempDir(), "model"), match(t, "paper", 40)
	saveModel(t, path, 1)
	v := newTester(t, Options{Agents: []lineup.Agent{{Model: testkit.Must(agent.LoadModel(path))(t), Path: path}}, Match: m, Speed: 8})
	player := v.seats[0].player
	playTo := func(game int) {
		for playing := player.Policy; v.game < game; v.tick() {
			if player.Policy != playing {
				t.Fatal("the model changed within a game")
			}
		}
	}
	playTo(1)
	first := player.Policy
	saveModel(t, path, 2)
	playTo(2)
	second := player.Policy
	testkit.Check(t, os.Truncate(path, 100))
	playTo(3)
	said := fmt.Sprint(m.Progress)
	if first == second || player.Policy != second || strings.Count(said, "Loaded") != 1 || !strings.Contains(said, "cut short") {
		t.Errorf("it said:\n%s", said)
	}
}

func TestAnActionThatIsNotTheAgentsIsLabelledAndTheStripAddsUp(t *testing.T) {
	m := match(t, "nature", 600)
	m.Protocol.Epsilon = 0.7
	v := newTester(t, Options{Agents: []lineup.Agent{builtin(t)}, Match: m})
	frames := map[string]int{}
	var scene *render.Scene
	for !v.over() {
		testkit.Check(t, v.advance())
		scene = v.scenes()[0]
		frames[scene.Note]++
		if (scene.Note == "") != (len(scene.Q) == 4) {
			t.Fatalf("%q stands beside %v", scene.Note, scene.Q)
		}
		score, lives := 0, 5
		for _, event := range scene.Events {
			score += event.Reward
			if event.LifeLost {
				lives--
			}
		}
		if score != scene.Score || lives != scene.Lives || len(scene.Values) != len(scene.Events) {
			t.Fatalf("at frame %d, the strip has a score of %d and %d lives", v.frame, score, lives)
		}
		if share := v.shareDone(); share < float64(v.frame)/600 || share > 1 {
			t.Fatalf("at frame %d, %v of the recording is done", v.frame, share)
		}
	}
	if len(frames) != 3 || frames["AUTOMATIC SERVE"] < 8 || scene.Score == 0 {
		t.Errorf("the frames by label are %v, and the score is %d", frames, scene.Score)
	}
}

func TestAPALGamePlaysFiftyFramesASecond(t *testing.T) {
	m := match(t, "paper", 0)
	m.Game = "amidar"
	v := newTester(t, Options{Agents: []lineup.Agent{{}}, Match: m})
	for range 61 {
		v.tick()
	}
	if v.frame != 50 {
		t.Errorf("it is at frame %d", v.frame)
	}
}

// A window has 16.7 ms for a tick.
func BenchmarkTickWithSaliency(b *testing.B) {
	for _, agents := range []int{1, MaxAgents} {
		b.Run(fmt.Sprint(agents), func(b *testing.B) {
			v := newTester(b, Options{Agents: slices.Repeat([]lineup.Agent{builtin(b)}, agents), Match: match(b, "paper", 0), Saliency: true, FromFrame: 1000})
			for b.Loop() {
				v.tick()
			}
		})
	}
}
