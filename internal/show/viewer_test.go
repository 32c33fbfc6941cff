package show

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/agent/pretrained"
	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/run/scoring"
	"github.com/breakout/breakout/internal/testkit"
)

func saveModel(t *testing.T, path string, seed int) {
	settings := agent.DefaultSettings()
	settings.Seed, settings.HeadWidth = seed, 8
	a := testkit.Must(agent.New("breakout", 4, settings, 1))(t)
	defer a.Close()
	testkit.Check(t, a.Model().Save(path))
	testkit.Check(t, os.Chtimes(path, time.Time{}, time.Unix(int64(seed), 0)))
}

func newViewer(t *testing.T) (v *Viewer, said *strings.Builder) {
	path, said := filepath.Join(t.TempDir(), "model"), new(strings.Builder)
	saveModel(t, path, 1)
	show := testkit.Must(New(scoring.Match{
		Model: testkit.Must(agent.LoadModel(path))(t), Options: eval.Options{Protocol: eval.Protocol{AutoServe: true, MaxFrames: 40}}, Progress: said,
	}))(t)
	t.Cleanup(show.Close)
	return &Viewer{Show: show, Speed: 1, ModelPath: path, Finished: func(Outcome) error { return nil }}, said
}

func TestKeysSetThePace(t *testing.T) {
	v, _ := newViewer(t)
	for _, tick := range []struct {
		key   string
		frame int
	}{{"", 1}, {"ArrowUp", 3}, {"Space", 3}, {"", 3}, {"N", 7}, {"", 7}, {"Space", 9}, {"R", 2}, {"ArrowDown", 3}, {"ArrowDown", 3}, {"", 4}} {
		if testkit.Must(v.Tick([]string{tick.key}, nil))(t); v.outcome.Frames != tick.frame {
			t.Fatalf("after %q it is at frame %d, want %d", tick.key, v.outcome.Frames, tick.frame)
		}
	}
	if testkit.Must(v.Tick([]string{"I"}, nil))(t); len(v.scene.Inputs) != 4 {
		t.Error("the agent's view is not shown")
	}
	if testkit.Must(v.Tick([]string{"Q"}, nil))(t) != nil {
		t.Error("Q did not quit")
	}
}

func TestAPersonCanTakeThePaddle(t *testing.T) {
	v, _ := newViewer(t)
	testkit.Must(v.Tick([]string{"H", "N"}, nil))(t)
	for key, want := range map[string]string{"ArrowLeft": "LEFT", "ArrowRight": "RIGHT", "F": "FIRE", "": "NOOP"} {
		testkit.Must(v.Tick([]string{"N"}, []string{key}))(t)
		if got := v.scene.Actions[v.scene.Chosen]; got != want || !v.outcome.Assisted {
			t.Errorf("%q gave %s, and the outcome is %+v", key, got, v.outcome)
		}
	}
}

func TestANewerModelIsTakenUpBetweenGames(t *testing.T) {
	v, said := newViewer(t)
	v.Speed = 8
	playTo := func(game int) {
		for playing := v.player.Policy; v.outcome.Game < game; testkit.Must(v.Tick(nil, nil))(t) {
			if v.player.Policy != playing {
				t.Fatal("the model changed within a game")
			}
		}
	}
	playTo(1)
	first := v.player.Policy
	saveModel(t, v.ModelPath, 2)
	playTo(2)
	second := v.player.Policy
	testkit.Check(t, os.Truncate(v.ModelPath, 100))
	playTo(3)
	if first == second || v.player.Policy != second || strings.Count(said.String(), "Loaded") != 1 || !strings.Contains(said.String(), "cut short") {
		t.Errorf("it said:\n%s", said)
	}
}

func TestAnActionThatIsNotTheAgentsIsLabelledAndHasNoQValues(t *testing.T) {
	show := testkit.Must(New(scoring.Match{
		Model: testkit.Must(pretrained.Model())(t), Options: eval.Options{Protocol: eval.Protocol{AutoServe: true, Epsilon: 0.9, MaxFrames: 600}},
	}))(t)
	defer show.Close()
	frames := map[string]int{}
	for !show.over() {
		testkit.Check(t, show.advance())
		frames[show.scene.Note]++
		if (show.scene.Note == "") != (len(show.scene.Q) == 4) {
			t.Fatalf("%q stands beside %v", show.scene.Note, show.scene.Q)
		}
		if share := show.shareDone(5); share < float64(show.outcome.Frames)/600 || share > 1 {
			t.Fatalf("at frame %d, %v of the recording is done", show.outcome.Frames, share)
		}
	}
	if len(frames) != 3 || frames["AUTOMATIC SERVE"] < 8 {
		t.Errorf("the frames by label are %v", frames)
	}
}

func TestAPALGamePlaysFiftyFramesASecond(t *testing.T) {
	show := testkit.Must(New(scoring.Match{Options: eval.Options{Game: "amidar"}}))(t)
	defer show.Close()
	v := &Viewer{Show: show, Speed: 1}
	for range 61 {
		testkit.Must(v.Tick(nil, nil))(t)
	}
	if v.outcome.Frames != 50 {
		t.Errorf("it is at frame %d", v.outcome.Frames)
	}
}
