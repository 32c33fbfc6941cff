// Package status tells how a run is doing, from its folder alone.
package status

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/stat"

	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
)

// Run is how a run stands.
type Run struct {
	Dir         string       `json:"dir"`
	State       rundir.State `json:"state"`
	Error       string       `json:"error,omitempty"`
	Steps       int          `json:"steps"` // of a run that has stopped, those that are saved
	Episodes    int          `json:"episodes"`
	ShareDone   float64      `json:"share_done"`
	RecentScore *float64     `json:"recent_score"`
	TestScore   *float64     `json:"test_score,omitempty"`
	SecondsLeft *float64     `json:"seconds_left"` // of training, up to the episode cap
	Command     string       `json:"command"`      // that goes on from here

	episodeCap, recentGames int
	mayStopEarly            bool
	protocol                string
}

// Read finds out how the run at a path stands. It changes nothing there.
func Read(path string) (Run, error) {
	dir, err := rundir.OpenAsMade(path)
	if err != nil {
		return Run{}, err
	}
	defer dir.Close()
	r := Run{Dir: path, episodeCap: dir.Config.Episodes, mayStopEarly: dir.Config.Patience > 0}
	if r.State, r.Error, err = dir.State(); err != nil {
		return r, err
	}
	games, err := dir.Columns(rundir.GamesFile, "score")
	if scores := games["score"]; len(scores) > 0 {
		r.recentGames = min(len(scores), ledger.RecentGames)
		r.RecentScore = known(stat.Mean(scores[len(scores)-r.recentGames:], nil))
	}
	if r.State == rundir.StateFinished {
		return r, r.readResult(dir) // which needs no log
	}
	return r, cmp.Or(err, r.readProgress(dir))
}

func known(value float64) *float64 {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	return &value
}

func (r *Run) readResult(dir *rundir.Dir) error {
	result, err := dir.Result()
	if result == nil {
		return err
	}
	r.Steps, r.Episodes, r.ShareDone = result.Steps, result.Episodes, 1
	r.TestScore, r.protocol, r.SecondsLeft = &result.Test.Mean, result.Test.Protocol.Name, new(0.0)
	r.Command = shellescape.QuoteCommand([]string{"breakout", "train", "--init", r.Dir})
	return nil
}

func (r *Run) readProgress(dir *rundir.Dir) error {
	// The log is read first, so that a checkpoint which is written meanwhile is not behind it.
	log, err := dir.Columns(rundir.EpisodesFile, "episode", "steps", "seconds")
	if err != nil {
		return err
	}
	stage, last := dir.Saved(), len(log["steps"])-1
	r.Command = rundir.ResumeCommand(r.Dir)
	if r.State == rundir.StateRunning {
		r.Command = shellescape.QuoteCommand([]string{"breakout", "watch", r.Dir, "--web"})
	}
	if last >= 0 && int(log["steps"][last]) > stage.Steps {
		if r.State == rundir.StateRunning {
			stage = rundir.Stage{Steps: int(log["steps"][last]), Episodes: int(log["episode"][last])}
		} else {
			r.State = rundir.StateCrashed // a release that left no mark was killed
		}
	}
	r.Steps, r.Episodes = stage.Steps, stage.Episodes
	r.ShareDone = dir.Config.ShareDone(r.Steps, r.Episodes)

	// The pace changes as the agent learns, so only the latest episodes count.
	const paceEpisodes = 50
	if last >= 0 {
		seconds, episodes := log["seconds"][last], log["episode"][last]
		if first := last - paceEpisodes; first >= 0 {
			seconds, episodes = seconds-log["seconds"][first], episodes-log["episode"][first]
		}
		r.SecondsLeft = known(math.Round((1 - r.ShareDone) * float64(r.episodeCap) * seconds / episodes))
	}
	return nil
}

// Progress is a line on how far the run is.
func (r Run) Progress() string {
	if r.State == rundir.StateFinished {
		return fmt.Sprintf("%d steps in %s", r.Steps, english.Plural(r.Episodes, "episode", ""))
	}
	return fmt.Sprintf("%d steps, %d of %d episodes (%.0f%%)", r.Steps, r.Episodes, r.episodeCap, math.Floor(100*r.ShareDone))
}

// Duration words a number of seconds.
func Duration(seconds float64) string { return (time.Duration(seconds) * time.Second).String() }

func (r Run) String() string {
	lines := []string{fmt.Sprintf("State:     %s", r.State), "Progress:  " + r.Progress()}
	switch {
	case r.Error != "":
		cause, _, _ := strings.Cut(r.Error, "\n")
		lines[0] += ": " + cause
	case r.State == rundir.StateCrashed:
		lines[0] += ": it was killed, and goes on from its last checkpoint"
	}
	if r.RecentScore != nil {
		lines = append(lines, fmt.Sprintf("Score:     %.1f in the last %s", *r.RecentScore, english.Plural(r.recentGames, "training game", "")))
	}
	if r.TestScore != nil {
		lines = append(lines, fmt.Sprintf("Test:      %.1f under the %s protocol", *r.TestScore, r.protocol))
	} else if r.SecondsLeft != nil {
		left := "Time left: about " + Duration(*r.SecondsLeft) + " of training, then the test"
		if r.mayStopEarly {
			left += "; less if it stops early"
		}
		lines = append(lines, left)
	}
	if r.Command != "" {
		label := map[rundir.State]string{rundir.StateRunning: "Watch:     ", rundir.StateFinished: "Train on:  "}[r.State]
		lines = append(lines, cmp.Or(label, "Go on:     ")+r.Command)
	}
	return strings.Join(lines, "\n")
}
