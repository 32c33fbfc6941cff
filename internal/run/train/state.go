package train

import (
	"math"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/rundir"
)

// state is where the protocol stands. Checkpoints store it as JSON, so its names are a format.
type state struct {
	Steps, Episodes, Games int // finished ones
	Seconds                float64
	StopReason             string // set once a rule has ended training

	EpisodeStart mark
	Current      tally
	Learning     agent.Stats // in the current episode

	Window      []tally // the episodes that the early stop watches
	Best        float64
	BestEpisode int // 0 until the window is full

	Recent [100]int // the latest scores, by game number

	Evaluated int // the episode whose model the latest finished evaluation played
	BestEval  struct {
		Steps int
		Score float64
	} // Steps is 0 before the first
}

type mark struct {
	Steps   int
	Seconds float64
}

// tally sums the games that ended in an episode.
type tally struct{ Games, Score int }

// mean is NaN when there are no games.
func (t tally) mean() float64 { return float64(t.Score) / float64(t.Games) }

func (s *state) addGame(score int) {
	s.Recent[s.Games%len(s.Recent)] = score
	s.Games++
	s.Current = tally{s.Current.Games + 1, s.Current.Score + score}
}

func (s *state) recentScore() float64 {
	recent := tally{Games: min(s.Games, len(s.Recent))}
	for _, score := range s.Recent {
		recent.Score += score
	}
	return recent.mean()
}

// closeEpisode applies Appendix F's two stopping rules, and returns the window's mean score.
func (s *state) closeEpisode(c config.Config) float64 {
	s.Episodes++
	s.Window = append(s.Window[max(0, len(s.Window)+1-c.WindowEpisodes):], s.Current)
	s.Current = tally{}
	s.Learning = agent.Stats{}
	s.EpisodeStart = s.now()
	var all tally
	for _, t := range s.Window {
		all = tally{all.Games + t.Games, all.Score + t.Score}
	}
	mean := all.mean()
	if s.Episodes >= c.WindowEpisodes && !math.IsNaN(mean) && (s.BestEpisode == 0 || mean > s.Best) {
		s.Best, s.BestEpisode = mean, s.Episodes
	}
	switch {
	case s.Episodes >= c.Episodes:
		s.StopReason = rundir.EpisodeCap
	case c.Patience > 0 && s.BestEpisode > 0 && s.Episodes-s.BestEpisode >= c.Patience:
		s.StopReason = rundir.EarlyStop
	}
	return mean
}

// loggedRows numbers the rows that the logs have by now.
func (s *state) loggedRows(c config.Config) rundir.Rows {
	upTo := func(last, stride int) (numbers []int) {
		for n := stride; n < last; n += stride {
			numbers = append(numbers, n)
		}
		if last > 0 {
			numbers = append(numbers, last)
		}
		return numbers
	}
	return rundir.Rows{Episodes: upTo(s.Episodes, 1), Games: upTo(s.Games, 1), Evals: upTo(s.Evaluated, max(c.EvalPeriodEpisodes, 1))}
}

func (s *state) now() mark { return mark{s.Steps, s.Seconds} }

func (s *state) speedSince(m mark) float64 { return float64(s.Steps-m.Steps) / (s.Seconds - m.Seconds) }

func (s *state) shareDone(c config.Config) float64 { return c.ShareDone(s.Steps, s.Episodes) }

func (s *state) result(stopReason string) *rundir.Result {
	return &rundir.Result{Steps: s.Steps, Episodes: s.Episodes, Games: s.Games, Seconds: math.Round(s.Seconds*1000) / 1000, StopReason: stopReason}
}
