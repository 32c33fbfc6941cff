package train

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/sys/machine"
	"github.com/breakout/breakout/internal/testkit"
)

// brief is a run with every kind of log, which takes a moment.
var brief = config.Values{"episodes": "4", "episode_steps": "60", "max_game_frames": "150", "head_width": "4", "eval_period_episodes": "4", "eval_games": "1"}

func edit(t *testing.T, path string, change func(string) string) {
	testkit.Check(t, os.WriteFile(path, []byte(change(string(testkit.Read(t, path)))), 0o600))
}

func copyOf(t *testing.T, run string) string {
	dir := t.TempDir()
	testkit.Check(t, os.CopyFS(dir, os.DirFS(run)))
	return dir
}

func TestLogsThatWereSavedFromASpreadsheetArePutRight(t *testing.T) {
	c, paused := build(t, brief), t.TempDir()
	want := straight(t, c)
	testkit.Must(Start(t.Context(), paused, c, options(1, 200)))(t)
	for name, change := range map[string]func(string) string{
		"CRLF, and no last newline": func(s string) string { return "\ufeff" + strings.ReplaceAll(strings.TrimSpace(s), "\n", "\r\n") },
		"decimal commas":            strings.NewReplacer(",", ";", ".", ",", "true", "TRUE").Replace,
		"sorted, and a half row": func(s string) string {
			lines := strings.SplitAfter(s, "\n")
			slices.Reverse(lines[1:])
			return strings.Join(lines, "") + "9,1"
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := copyOf(t, paused)
			for _, log := range []string{rundir.EpisodesFile, rundir.GamesFile, rundir.EvalsFile} {
				edit(t, filepath.Join(dir, log), change)
			}
			finish(t, dir, 2, want)
		})
	}
	for cause, change := range map[string]func(string) string{
		"no row for game 2": func(s string) string { return regexp.MustCompile(`(?m)^2,.*\n`).ReplaceAllString(s, "") },
		`column "mine"`:     func(s string) string { return strings.ReplaceAll(s, "\n", ",mine\n") },
	} {
		dir := copyOf(t, paused)
		edit(t, filepath.Join(dir, rundir.EpisodesFile), func(s string) string { return s + "\r\n" })
		edit(t, filepath.Join(dir, rundir.GamesFile), change)
		before := testkit.Read(t, dir, rundir.EpisodesFile)
		_, err := Resume(t.Context(), dir, options(1, Never))
		testkit.Refused(t, err, rundir.GamesFile, cause)
		if !bytes.Equal(before, testkit.Read(t, dir, rundir.EpisodesFile)) {
			t.Errorf("%s: another log was touched", cause)
		}
	}
}

func TestALiveRunKeepsToItsFolderAndItsLogs(t *testing.T) {
	c := build(t, brief)
	want := straight(t, c)
	first, second := filepath.Join(t.TempDir(), "run"), filepath.Join(t.TempDir(), "renamed")
	o := options(1, Never)
	o.OnEpisode = func(share float64) {
		if share == 0.5 {
			testkit.Check(t, os.Remove(filepath.Join(first, rundir.GamesFile)))
			testkit.Check(t, os.Rename(first, second))
			testkit.Check(t, os.Mkdir(first, 0o777))
		}
	}
	testkit.Must(Start(t.Context(), first, c, o))(t)
	if entries := testkit.Must(os.ReadDir(first))(t); len(entries) > 0 {
		t.Errorf("it wrote %v to the folder that took its name", entries)
	}
	finish(t, second, 1, want)
}

func TestADeletedFileIsMadeAgainOrNamed(t *testing.T) {
	c, paused := build(t, config.Merge(brief, config.Values{"eval_period_episodes": "1", "seed": "2"})), t.TempDir()
	testkit.Must(Start(t.Context(), paused, c, options(1, 239)))(t)

	dir := copyOf(t, paused)
	testkit.Check(t, os.Remove(filepath.Join(dir, rundir.CheckpointFile)))
	_, err := Resume(t.Context(), dir, options(1, Never))
	testkit.Refused(t, err, "checkpoint.ckpt is missing", "breakout train --config "+dir)

	// As if the first evaluation had been the best, and its model and the Q-values were cleared away.
	held := testkit.Must(rundir.Open(paused))(t)
	var said strings.Builder
	o := options(1, Never)
	o.Progress = &said
	testkit.Check(t, os.Remove(held.File(rundir.QValuesFile)))
	r := testkit.Must(openRun(held, 4, o))(t)
	r.BestEval.Steps, r.BestEval.Score = 60, 1000
	testkit.Check(t, os.Remove(held.File(rundir.BestFile)))
	testkit.Check(t, r.loop(t.Context()))
	result := testkit.Must(r.finish(t.Context()))(t)
	r.close()
	if result.Best != nil || result.QRate != nil || result.WeightRate == nil || !strings.Contains(said.String(), "put it back") {
		t.Errorf("got %+v, and it said:\n%s", result, &said)
	}

	model := testkit.Read(t, paused, rundir.ModelFile)
	testkit.Check(t, os.Remove(held.File(rundir.ModelFile)))
	testkit.Must(Resume(t.Context(), paused, o))(t)
	if !bytes.Equal(model, testkit.Read(t, paused, rundir.ModelFile)) {
		t.Error("the finished run's model did not come back")
	}
}

func TestTheDiskIsCheckedAtTheStartForWhatTheRunTakes(t *testing.T) {
	c, dir := build(t, brief), filepath.Join(t.TempDir(), "run")
	need, _ := c.DiskBytes(4)
	freeBytes = func(string) (int, bool) { return need - 1, true }
	_, err := Start(t.Context(), dir, c, options(1, 200))
	freeBytes = folder.FreeBytes
	testkit.Refused(t, err, "MB of disk", "free some space")
	if _, err := os.Stat(dir); err == nil {
		t.Error("a folder was made")
	}

	testkit.Must(Start(t.Context(), dir, c, options(1, 240)))(t)
	peak := len(testkit.Read(t, dir, rundir.CheckpointFile))
	for _, entry := range testkit.Must(os.ReadDir(dir))(t) {
		peak += len(testkit.Read(t, dir, entry.Name()))
	}
	if need < peak || need > 2*peak {
		t.Errorf("the estimate is %d bytes, and the run takes %d", need, peak)
	}
}

func TestWithoutLocksARunWarnsAndTrains(t *testing.T) {
	defer func(flock func(int, int) error) { folder.Flock = flock }(folder.Flock)
	for _, cause := range []error{syscall.ENOSYS, syscall.ENOLCK} {
		folder.Flock = func(int, int) error { return cause }
		var said strings.Builder
		o := options(1, 5)
		o.Progress = &said
		if r := testkit.Must(Start(t.Context(), t.TempDir(), build(t, brief), o))(t); r.Steps != 5 || !strings.Contains(said.String(), "without flock") {
			t.Errorf("%v: it said:\n%s", cause, &said)
		}
	}
}

func TestARunFromAModelStartsThereAndResumesWithoutIt(t *testing.T) {
	source := t.TempDir()
	testkit.Must(Start(t.Context(), source, build(t, brief), options(1, 100)))(t)
	c := build(t, config.Merge(brief, config.Values{"seed": "7"}))
	whole, paused := t.TempDir(), t.TempDir()
	for dir, stop := range map[string]int{whole: Never, paused: 0} {
		o := options(1, stop)
		o.Init = testkit.Must(agent.LoadModel(filepath.Join(source, rundir.ModelFile)))(t)
		testkit.Must(Start(t.Context(), dir, c, o))(t)
	}
	if !bytes.Equal(testkit.Read(t, paused, rundir.ModelFile), testkit.Read(t, source, rundir.ModelFile)) {
		t.Error("it did not start from the model")
	}
	// As after a kill before the first checkpoint.
	testkit.Check(t, os.Remove(filepath.Join(paused, rundir.CheckpointFile)))
	testkit.Check(t, os.RemoveAll(source))
	testkit.Must(Resume(t.Context(), paused, options(2, 130)))(t)
	finish(t, paused, 2, outcome(t, whole))
}

func TestAGameThatOutgrowsTheMemorySavesAndStops(t *testing.T) {
	c := build(t, config.Merge(brief, config.Values{"game": "zaxxon", "buffer_size": "200", "eval_period_episodes": "0", "max_game_frames": "2000"}))
	dir := t.TempDir()
	memoryBytes = func() int { return c.MemoryBytes(18) }
	_, err := Start(t.Context(), dir, c, options(1, Never))
	memoryBytes = machine.MemoryBytes
	testkit.Refused(t, err, "bytes a step", "The run is saved", "--resume", "buffer_size")
	if r := testkit.Must(Resume(t.Context(), dir, options(1, 0)))(t); r.Steps == 0 {
		t.Error("it was not saved")
	}
	whole := t.TempDir()
	testkit.Must(Resume(t.Context(), dir, options(1, 240)))(t)
	testkit.Must(Start(t.Context(), whole, c, options(1, 240)))(t)
	if !bytes.Equal(testkit.Read(t, dir, rundir.ModelFile), testkit.Read(t, whole, rundir.ModelFile)) {
		t.Error("the model differs from a straight run's")
	}
}
