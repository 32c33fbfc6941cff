package rundir

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/stats"
)

// Why a run stopped.
const (
	EpisodeCap  = "episode_cap"
	EarlyStop   = "early_stop"
	Paused      = "paused"
	Interrupted = "interrupted"
)

// Result is how far a run got. Only a finished run has a Test, and only that is stored.
type Result struct {
	Steps      int     `json:"steps"`
	Episodes   int     `json:"episodes"`
	Games      int     `json:"games"`
	Seconds    float64 `json:"seconds"`
	StopReason string  `json:"stop_reason"`
	Rates
	Test     *eval.Result `json:"test,omitempty"`
	Best     *Best        `json:"best,omitempty"`
	InitTest *eval.Result `json:"init_test,omitempty"` // of the model that the run began from, on the same games
}

// Best is the model that the evaluations during training picked. Its test is not on their games.
type Best struct {
	Steps int          `json:"steps"`
	Test  *eval.Result `json:"test"`
}

// Result returns the result of a finished run, and nil for an unfinished one.
func (d *Dir) Result() (*Result, error) {
	var r Result
	err := d.readJSON(ResultFile, &r)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case r.Test == nil || len(r.Test.Scores) == 0 || r.Best != nil && r.Best.Test == nil:
		return nil, fmt.Errorf("%s has no test scores: delete it and resume the run", d.File(ResultFile))
	}
	summarizeAgain(r.Test)
	if r.Best != nil && len(r.Best.Test.Scores) > 0 {
		summarizeAgain(r.Best.Test)
	}
	return &r, nil
}

// summarizeAgain goes by the stored scores, since a result may lack these figures or have a narrower interval.
func summarizeAgain(test *eval.Result) {
	test.Median = stats.Median(test.Scores)
	test.IQM = stats.InterquartileMean(test.Scores)
	test.CI95 = stats.MeanScore(test.Scores).Ends()
}

// WriteResult marks the run as finished.
func (d *Dir) WriteResult(r *Result) error { return d.writeJSON(ResultFile, r) }
