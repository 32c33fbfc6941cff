package train

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/testkit"
)

// short is a run of about a second that wraps its buffer, copies its target, and both loses and
// truncates games, under sticky actions.
var short = config.Values{
	"episodes": "6", "episode_steps": "120", "buffer_size": "150", "warmup_steps": "30", "target_period_steps": "100",
	"batch_size": "8", "head_width": "16", "sticky": "0.25", "max_game_frames": "700", "epsilon_end": "0.2", "test_games": "1",
}

func build(t testing.TB, changes config.Values) config.Config {
	return testkit.Must(config.Build(config.Merge(short, changes)))(t)
}

func options(threads, stopAfter int) Options {
	return Options{Threads: threads, StopAfterSteps: stopAfter, CheckpointPeriod: time.Minute, Progress: io.Discard}
}

var timings = regexp.MustCompile(`(?m),[\d.]+$|"seconds": [\d.]+`)

// outcome is everything in a finished run that must not depend on how it was trained.
func outcome(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	for _, name := range []string{rundir.ModelFile, rundir.GamesFile, rundir.SketchesFile, rundir.QValuesFile, rundir.DistancesFile} {
		files[name] = string(testkit.Read(t, dir, name))
	}
	for _, name := range []string{rundir.EpisodesFile, rundir.EvalsFile, rundir.ResultFile} {
		files[name] = timings.ReplaceAllString(string(testkit.Read(t, dir, name)), "")
	}
	best, _ := os.ReadFile(filepath.Join(dir, rundir.BestFile)) // only a run with evaluations has one
	files[rundir.BestFile] = string(best)
	files["events"] = strconv.Itoa(len(testkit.Read(t, dir, rundir.EventsFile)))
	return files
}

func straight(t *testing.T, c config.Config) map[string]string {
	dir := t.TempDir()
	testkit.Must(Start(t.Context(), dir, c, options(1, Never)))(t)
	return outcome(t, dir)
}

func finish(t *testing.T, dir string, threads int, want map[string]string) {
	t.Helper()
	testkit.Must(Resume(t.Context(), dir, options(threads, Never)))(t)
	if leftovers := testkit.Must(filepath.Glob(filepath.Join(dir, ".*[0-9]")))(t); len(leftovers) > 0 {
		t.Errorf("%v were left behind", leftovers)
	}
	for name, got := range outcome(t, dir) {
		if got != want[name] {
			t.Errorf("%s differs from a straight run's", name)
		}
	}
}

func pause(t *testing.T, dir string, threads int) {
	for _, steps := range []int{17, 120, 203, 300, 446} {
		if r := testkit.Must(Resume(t.Context(), dir, options(threads, steps)))(t); r.Steps != steps || r.StopReason != rundir.Paused {
			t.Fatalf("asked to pause at %d, got %+v", steps, r)
		}
	}
}

func interrupt(t *testing.T, dir string, threads int) {
	for range 2 {
		ctx, cancel := context.WithCancel(t.Context())
		o := options(threads, Never)
		o.OnEpisode = func(float64) { time.AfterFunc(3*time.Millisecond, cancel) }
		if r := testkit.Must(Resume(ctx, dir, o))(t); r.StopReason != rundir.Interrupted {
			t.Fatalf("got %+v", r)
		}
		cancel()
	}
}

// TestMain doubles as the process that kill kills. It saves as often as it may.
func TestMain(m *testing.M) {
	probeStates = 8 // the episodes here are shorter than valuing all of them
	if threads, dir, ok := strings.Cut(os.Getenv("RESUME"), " "); ok {
		o := options(int(threads[0]-'0'), Never)
		o.CheckpointPeriod, o.Progress, trainPerSave = 0, os.Stdout, 1
		if _, err := Resume(context.Background(), dir, o); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

// kill sends SIGKILL at random moments, until two of them have cut a checkpoint short.
func kill(t *testing.T, dir string, threads int) {
	rng := rand.New(rand.NewPCG(1, uint64(threads)))
	saving := func() bool {
		return len(testkit.Must(filepath.Glob(filepath.Join(dir, "."+rundir.CheckpointFile+"*")))(t)) > 0
	}
	for kills, cut := 0, 0; kills < 5 || cut < 2; kills++ {
		child := exec.Command(os.Args[0])
		child.Env, child.Stderr = append(os.Environ(), fmt.Sprintf("RESUME=%d %s", threads, dir)), os.Stderr
		progress := testkit.Must(child.StdoutPipe())(t)
		testkit.Check(t, child.Start())
		testkit.Must(progress.Read(make([]byte, 1)))(t)
		time.Sleep(time.Duration(rng.IntN(60)) * time.Millisecond)
		for start := time.Now(); cut < 2 && !saving() && time.Since(start) < 5*time.Second; {
			time.Sleep(100 * time.Microsecond)
		}
		testkit.Check(t, child.Process.Kill())
		testkit.Refused(t, child.Wait(), "killed")
		if saving() {
			cut++
		}
	}
}

func TestAResumedRunIsTheSameRun(t *testing.T) {
	c := build(t, nil)
	want := straight(t, c)
	if games := want[rundir.GamesFile]; !strings.Contains(games, "true") || !strings.Contains(games, "false") {
		t.Fatalf("the run must end games in both ways:\n%s", games)
	}
	if straight(t, build(t, config.Values{"seed": "1"}))[rundir.GamesFile] == want[rundir.GamesFile] {
		t.Error("seeds 0 and 1 played the same games")
	}
	for name, disturb := range map[string]func(*testing.T, string, int){"paused": pause, "interrupted": interrupt, "killed": kill} {
		for threads := 1; threads <= 2; threads++ {
			t.Run(fmt.Sprint(name, "/", threads), func(t *testing.T) {
				dir := t.TempDir()
				testkit.Must(Start(t.Context(), dir, c, options(threads, 0)))(t)
				disturb(t, dir, threads)
				finish(t, dir, threads, want)
			})
		}
	}
}

func TestEveryPresetResumesExactly(t *testing.T) {
	for name, changes := range map[string]config.Values{
		"appendix-f-games": {"episode_steps": "0", "episodes": "3"},
		"algorithm-1":      {"update_period_steps": "100", "updates_per_period": "10", "learning_rate": "0.001"},
		"strong":           {"target_period_steps": "64", "epsilon_episodes": "2", "eval_period_episodes": "2", "eval_games": "1"},
	} {
		t.Run(name, func(t *testing.T) {
			c, dir := build(t, config.Merge(changes, config.Values{config.PresetKey: name})), t.TempDir()
			testkit.Must(Start(t.Context(), dir, c, options(2, 251)))(t)
			finish(t, dir, 2, straight(t, c))
		})
	}
}

func TestEveryExtraSettingResumesExactly(t *testing.T) {
	c := build(t, config.Values{
		"return_steps": "3", "average_copies": "3", "final_rate_share": "0.1", "epsilon_episodes": "2", "eval_period_episodes": "4", "eval_games": "1",
		"head": "duelling", "motion_gain": "4", "action_gap": "0.5", "chain_length": "3",
	})
	want := straight(t, c)
	for _, disturb := range []func(*testing.T, string, int){pause, interruptEvaluation} {
		dir := t.TempDir()
		testkit.Must(Start(t.Context(), dir, c, options(2, 0)))(t)
		disturb(t, dir, 2)
		finish(t, dir, 2, want)
	}
}

func interruptEvaluation(t *testing.T, dir string, threads int) {
	testkit.Must(Resume(t.Context(), dir, options(threads, 479)))(t)
	interrupt(t, dir, threads)
}

func TestAFullDiskLeavesTheLastCheckpointGood(t *testing.T) {
	c, dir := build(t, nil), t.TempDir()
	testkit.Must(Start(t.Context(), dir, c, options(2, 50)))(t)
	var limit syscall.Rlimit
	testkit.Check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	testkit.Check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	_, err := Resume(t.Context(), dir, options(2, 400))
	testkit.Check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	testkit.Refused(t, err, "free some space", "keeps its last good checkpoint")
	finish(t, dir, 2, straight(t, c))
}
