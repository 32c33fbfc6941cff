package lineup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/breakout/breakout/internal/testkit"
)

func TestANameTellsTheGameAndTheFrameSkip(t *testing.T) {
	for path, want := range map[string]struct {
		games     string
		frameSkip int
		doubtful  bool
	}{
		"/breakout/dqn.zip":                 {},
		"/x/mnih_et_al_heroic.zip":          {},
		"/x/dqn-PongNoFrameskip-v4.zip":     {"pong", 4, false},
		"/x/ALE-MsPacman-v5.zip":            {"ms_pacman", 16, true},
		"/x/UpNDownDeterministic-v4.zip":    {"up_n_down", 16, true},
		"/x/Qbert-v0.zip":                   {"qbert", 12, true},
		"/x/DQNspace_invaders_v5.pt":        {games: "space_invaders"},
		"/x/seaquestnoframeskip/policy.pth": {games: "seaquest"},
		"/x/pong_to_boxing.zip":             {games: "boxing pong"},
		"/PongNoFrameskip-v4/boxing.zip":    {games: "boxing"},
		"/runs/BeamRiderNoFrameskip-v4__dqn_atari__1__17/dqn_atari.cleanrl_model": {"beam_rider", 4, false},
	} {
		if h := testkit.Must(readHints(path))(t); strings.Join(h.games, " ") != want.games || h.frameSkip != want.frameSkip || (h.doubt != "") != want.doubtful {
			t.Errorf("%s tells %+v", path, h)
		}
	}
}

const zooStart = "!!python/object/apply:collections.OrderedDict\n- "

func TestRLZoosArgumentsTellThemToo(t *testing.T) {
	for want, files := range map[int][2]string{
		16: {"- - env_kwargs\n    - null\n", "- - env_wrapper\n    - - a.AtariWrapper\n"},
		4:  {"- - env_kwargs\n    - frameskip: 1\n      size: !!python/tuple [1, 2]\n", "- - x\n    - 1\n"},
		2:  {"- - x\n    - 1\n", "- - env_kwargs\n    - frameskip: 2\n  - - env_wrapper\n    - - a.AtariWrapper:\n          frame_skip: 1\n"},
	} {
		run := t.TempDir()
		settings := filepath.Join(run, "ALE-Pong-v5")
		testkit.Check(t, os.Mkdir(settings, 0o700))
		testkit.Check(t, os.WriteFile(filepath.Join(settings, zooArgumentsFile), []byte(zooStart+"- - env\n    - ALE/Pong-v5\n  "+files[0]), 0o600))
		testkit.Check(t, os.WriteFile(filepath.Join(settings, zooHyperparametersFile), []byte(zooStart+files[1]), 0o600))
		for _, name := range []string{"ALE-Pong-v5.zip", "best_model.zip", "rl_model_500_steps.zip"} {
			if h := testkit.Must(readHints(filepath.Join(run, name)))(t); h.frameSkip != want || h.games[0] != "pong" || !strings.HasSuffix(h.source, zooArgumentsFile) {
				t.Errorf("%s: got %+v, want a frame skip of %d", name, h, want)
			}
		}
		if h := testkit.Must(readHints(filepath.Join(run, "other.zip")))(t); h.games != nil {
			t.Errorf("another model is told %+v", h)
		}
	}
}

func FuzzZooFiles(f *testing.F) {
	f.Add(zooStart + "- - env\n    - ALE/Pong-v5\n  - - env_kwargs\n    - frameskip: 1\n")
	f.Fuzz(func(t *testing.T, text string) {
		values, _ := parseZooFile([]byte(text))
		id, _ := values["env"].(string)
		if h, found := zooHints(id, values, values); found && (len(h.games) != 1 || h.frameSkip < 1) {
			t.Errorf("got %+v", h)
		}
	})
}
