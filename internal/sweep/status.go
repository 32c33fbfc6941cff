package sweep

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"gonum.org/v1/gonum/stat"

	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/run/status"
)

// Status is how a sweep stands.
type Status struct {
	Dir   string       `json:"dir"`
	State rundir.State `json:"state"`
	Steps int          `json:"steps"`

	Running  int `json:"running"`
	Paused   int `json:"paused"`
	Finished int `json:"finished"`
	Crashed  int `json:"crashed"`
	Pending  int `json:"pending"` // not begun

	UnderWay    []status.Run `json:"under_way"` // begun, and not yet in the table
	SecondsLeft *float64     `json:"seconds_left"`
	Command     string       `json:"command,omitempty"` // that goes on with it
}

// ReadStatus finds out how the sweep in a folder stands. It changes nothing there.
func ReadStatus(path string) (Status, error) {
	s := Status{Dir: path, UnderWay: []status.Run{}}
	rows, err := ledger.ReadPath(path)
	if err != nil {
		return s, err
	}
	progress, err := ReadProgress(path, rows)
	if err != nil {
		return s, err
	}
	s.Finished, s.Pending = len(rows), progress.Pending
	for _, row := range rows {
		if !math.IsNaN(row.Steps) {
			s.Steps += int(row.Steps)
		}
	}
	counts := map[rundir.State]*int{rundir.StateRunning: &s.Running, rundir.StatePaused: &s.Paused, rundir.StateFinished: &s.Finished, rundir.StateCrashed: &s.Crashed}
	for _, dir := range progress.UnderWay {
		run, err := status.Read(dir)
		if err != nil { // one damaged run must not hide the others
			run = status.Run{Dir: dir, State: rundir.StateCrashed, Error: err.Error()}
		}
		*counts[run.State]++
		s.Steps += run.Steps
		s.UnderWay = append(s.UnderWay, run)
	}

	switch {
	case len(s.UnderWay)+s.Pending == 0:
		s.State, s.SecondsLeft = rundir.StateFinished, new(0.0)
		return s, nil
	case s.Running > 0 || progress.alive:
		s.State = rundir.StateRunning
	case s.Crashed > 0:
		s.State = rundir.StateCrashed
	default:
		s.State = rundir.StatePaused
	}
	if len(progress.arguments) > 0 {
		s.Command = shellescape.QuoteCommand(slices.Concat([]string{"breakout", "sweep"}, progress.arguments[:1], []string{"--out", path}, progress.arguments[1:]))
	}
	s.estimateTimeLeft(rows)
	return s, nil
}

// estimateTimeLeft takes a run that has not begun to last as long as the others, and the sweep to go
// on with as many at once as now.
func (s *Status) estimateTimeLeft(finished []ledger.Row) {
	var lengths []float64
	for _, row := range finished {
		if !math.IsNaN(row.Seconds) {
			lengths = append(lengths, row.Seconds)
		}
	}
	var work, longest float64
	untimed := s.Pending
	for _, run := range s.UnderWay {
		if run.SecondsLeft == nil {
			untimed++
			continue
		}
		work, longest = work+*run.SecondsLeft, max(longest, *run.SecondsLeft)
		if run.ShareDone < 1 {
			lengths = append(lengths, *run.SecondsLeft/(1-run.ShareDone))
		}
	}
	if untimed > 0 {
		work += float64(untimed) * stat.Mean(lengths, nil)
	}
	if !math.IsNaN(work) {
		s.SecondsLeft = new(math.Round(max(longest, work/float64(max(s.Running, 1)))))
	}
}

func (s Status) String() string {
	lines := []string{
		fmt.Sprintf("State:     %s", s.State),
		fmt.Sprintf("Runs:      %d finished, %d running, %d paused, %d crashed, %d not begun", s.Finished, s.Running, s.Paused, s.Crashed, s.Pending),
	}
	for _, run := range s.UnderWay {
		line := fmt.Sprintf("  %-8s %s: %s", run.State, filepath.Base(run.Dir), run.Progress())
		if run.RecentScore != nil {
			line += fmt.Sprintf(", recent score %.1f", *run.RecentScore)
		}
		if cause, _, _ := strings.Cut(run.Error, "\n"); cause != "" {
			line += "; " + cause
		}
		lines = append(lines, line)
	}
	if s.State == rundir.StateFinished {
		return strings.Join(append(lines, "Report:    "+shellescape.QuoteCommand([]string{"breakout", "report", s.Dir})), "\n")
	}
	if s.SecondsLeft != nil {
		lines = append(lines, fmt.Sprintf("Time left: about %s, with %d at once", status.Duration(*s.SecondsLeft), max(s.Running, 1)))
	}
	switch {
	case s.State == rundir.StateRunning:
	case s.Command == "":
		lines = append(lines, "Go on:     run the `breakout sweep` command that began it again")
	default:
		lines = append(lines, "Go on:     "+s.Command)
	}
	return strings.Join(lines, "\n")
}
