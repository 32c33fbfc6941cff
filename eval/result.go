package eval

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/breakout/breakout/internal/stats"
)

// Result sums up the games. Scores are raw, over all lives.
type Result struct {
	Mean          float64        `json:"mean"`
	Std           float64        `json:"std"`  // of the sample
	CI95          *[2]float64    `json:"ci95"` // of the mean; nil for a few games, or if all scored the same
	Scores        []int          `json:"scores"`
	Truncated     int            `json:"truncated"`      // games that hit the cap
	DistinctGames int            `json:"distinct_games"` // different sequences of actions and rewards
	Actions       map[string]int `json:"actions"`        // times chosen, serves aside
	Steps         int            `json:"steps"`          // serves included
	Protocol      Protocol       `json:"protocol"`
	Policy        string         `json:"policy"` // "random" for a nil Policy, and otherwise "model"
	Game          string         `json:"game"`
	ROM           string         `json:"rom_md5"`
	Warnings      []string       `json:"warnings"`

	Median float64 `json:"median"`
	IQM    float64 `json:"iqm"` // the mean of the middle half
	// HumanNormalised is (mean − random) / (human − random). It is nil for a game, a mode or a
	// difficulty that has no reference scores.
	HumanNormalised *float64 `json:"human_normalised"`

	Version string `json:"version,omitempty"` // of this module

	// Run leaves these to the caller.
	ModelSHA256 string   `json:"model_sha256,omitempty"` // of the model's file
	ModelSteps  *int     `json:"model_steps,omitempty"`  // how long it had trained, if a run folder tells
	Assumptions []string `json:"assumptions,omitempty"`  // what its file does not tell
}

const collapsedShare = 0.95

func summarize(games []*game, actions []string, protocol Protocol) *Result {
	r := &Result{Actions: map[string]int{}, Protocol: protocol, Warnings: []string{}}
	scores := make([]float64, len(games))
	distinct := map[uint64]bool{}
	for i, g := range games {
		r.Scores = append(r.Scores, g.score)
		scores[i] = float64(g.score)
		distinct[g.fingerprint] = true
		r.Steps += g.steps
		if g.truncated {
			r.Truncated++
		}
		for action, name := range actions {
			r.Actions[name] += g.chosen[action]
		}
	}
	r.Mean = stat.Mean(scores, nil)
	r.Median = stats.Median(r.Scores)
	r.IQM = stats.InterquartileMean(r.Scores)
	r.CI95 = stats.MeanScore(r.Scores).Ends()
	r.DistinctGames = len(distinct)
	if len(scores) > 1 {
		r.Std = stat.StdDev(scores, nil)
	}

	warn := func(format string, args ...any) { r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...)) }
	if r.Truncated > 0 {
		warn("%d of %d games were truncated at %d frames, and count with their score then", r.Truncated, len(games), protocol.MaxFrames)
	}
	if r.DistinctGames < len(games) {
		warn("%d of %d games repeat another move for move, so they are less evidence than their number suggests", len(games)-r.DistinctGames, len(games))
	}
	for _, name := range actions {
		if share := r.share(name); share >= collapsedShare && len(actions) > 1 {
			warn("the policy has collapsed: it chose %s on %.0f%% of its steps", name, 100*share)
		}
	}
	return r
}

func (r *Result) share(action string) float64 {
	total := 0
	for _, n := range r.Actions {
		total += n
	}
	return float64(r.Actions[action]) / float64(max(total, 1))
}

// String is the result for people.
func (r *Result) String() string {
	var text strings.Builder
	if len(r.Scores) < 2 {
		fmt.Fprintf(&text, "Score:    %.1f in one game of %s\n", r.Mean, r.Game)
	} else {
		interval := fmt.Sprintf("an interval takes %d games, with scores that differ", stats.MinGames)
		if r.CI95 != nil {
			interval = fmt.Sprintf("95%% interval of the mean %.1f to %.1f", r.CI95[0], r.CI95[1])
		}
		fmt.Fprintf(&text, "Score:    %.1f ± %.1f over %d games of %s (%s; range %d to %d)\n",
			r.Mean, r.Std, len(r.Scores), r.Game, interval, slices.Min(r.Scores), slices.Max(r.Scores))
		fmt.Fprintf(&text, "Middle:   median %.1f, interquartile mean %.1f\n", r.Median, r.IQM)
	}
	if reference, known := references[r.Game]; known && r.HumanNormalised != nil {
		fmt.Fprintf(&text, "Human:    %.1f%% human-normalised, where random play is %g and a human %g (%s)\n",
			100**r.HumanNormalised, reference.Random, reference.Human, referenceSource)
	}
	fmt.Fprintf(&text, "Protocol: %s\n", r.Protocol)
	if r.ModelSteps != nil {
		fmt.Fprintf(&text, "Model:    after %d steps of training, SHA-256 %s\n", *r.ModelSteps, r.ModelSHA256)
	} else if r.ModelSHA256 != "" {
		fmt.Fprintf(&text, "Model:    SHA-256 %s\n", r.ModelSHA256)
	}
	if r.Version != "" {
		fmt.Fprintf(&text, "Version:  breakout %s\n", r.Version)
	}
	text.WriteString("Actions: ")
	for _, name := range slices.Sorted(maps.Keys(r.Actions)) {
		fmt.Fprintf(&text, " %s %.0f%%", name, 100*r.share(name))
	}
	for _, assumption := range r.Assumptions {
		fmt.Fprintf(&text, "\nAssumed:  %s", assumption)
	}
	for _, warning := range r.Warnings {
		fmt.Fprintf(&text, "\nWarning:  %s", warning)
	}
	return text.String()
}
