package report

// A method is models that differ only in their training seed and their game. This file measures methods
// as Agarwal et al. (2021) do.

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/contest"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/lineup"
	"github.com/breakout/breakout/internal/stats"
)

// Methods is the part of a Comparison that is about methods.
type Methods struct {
	All   []Method     `json:"methods"`
	Pairs []MethodPair `json:"method_pairs"`

	games, aggregated []string // all; and those that every method has, with human scores
}

// Method is how one did. Its aggregates are human-normalised, and nil if no game allows that.
type Method struct {
	Name    string      `json:"name"`
	Seeds   int         `json:"seeds"` // the fewest on any of its games
	IQM     *float64    `json:"iqm"`
	IQMCI95 *[2]float64 `json:"iqm_ci95"`
	Games   []GameScore `json:"games"`
	Profile []Estimate  `json:"profile,omitempty"` // the share of runs above each score
	Curve   []Estimate  `json:"curve,omitempty"`   // the IQM after each number of steps

	final  byGame
	stages map[int]byGame // by steps
}

// GameScore is a method's raw score on one game: the mean over its seeds, with Student's interval.
type GameScore struct {
	Game            string      `json:"game"`
	Seeds           int         `json:"seeds"`
	Mean            float64     `json:"mean"`
	CI95            *[2]float64 `json:"ci95"`
	HumanNormalised *float64    `json:"human_normalised"`
	Scores          []float64   `json:"scores"` // each seed's mean
	Curve           []Estimate  `json:"curve,omitempty"`
}

// An Estimate is a point of a curve.
type Estimate struct {
	At    float64     `json:"at"`
	Value float64     `json:"value"`
	CI95  *[2]float64 `json:"ci95"`
}

func estimate(at float64, i stats.Interval) Estimate { return Estimate{at, i.Mean, i.Ends()} }

// MethodPair sets two methods, by their indices, against each other on the games that both have.
type MethodPair struct {
	First                    int         `json:"first"`
	Second                   int         `json:"second"`
	ProbabilityOfImprovement float64     `json:"probability_of_improvement"`
	CI95                     *[2]float64 `json:"ci95"`
	IQMDifference            *float64    `json:"iqm_difference"`
	IQMDifferenceCI95        *[2]float64 `json:"iqm_difference_ci95"`
	PValue                   float64     `json:"p_value"`
	Distinguishable          bool        `json:"distinguishable"`
	TooFewSeeds              bool        `json:"too_few_seeds"`
}

// byGame has each seed's mean score.
type byGame map[string][]float64

func (b byGame) runs(games []string, normalised bool) (runs stats.Runs) {
	for _, game := range games {
		scores := slices.Clone(b[game])
		if reference, _ := eval.ReferenceScores(game); normalised {
			for i, score := range scores {
				scores[i] = (score - reference.Random) / (reference.Human - reference.Random)
			}
		}
		runs = append(runs, scores)
	}
	return runs
}

// A Member is an agent's place in a method.
type Member struct {
	Method     string
	IsSnapshot bool
}

// Members names each agent's method: as the user did, by the settings of a sweep's run, or else after the agent.
// A lineup may have more agents than there are entries, which are random play again.
func Members(entries []contest.Entry, agents []lineup.Agent) (members []Member) {
	ofSweep := map[string][]ledger.Row{}
	for i, entry := range entries {
		if run := agents[i].Run; entry.Sweep != "" && entry.Method == "" && run != nil {
			ofSweep[entry.Sweep] = append(ofSweep[entry.Sweep], ledger.Row{Name: entry.Name, Config: run.Config, ROM: "any"})
		}
	}
	labels := map[string]string{}
	for sweep, rows := range ofSweep {
		groups := GroupRows(rows, func(c *config.Config) { c.Game = "" })
		for i, label := range Labels(groups) {
			if label == "" || len(ofSweep) > 1 {
				label = strings.TrimSuffix(filepath.Clean(sweep)+": "+label, ": ")
			}
			for _, row := range groups[i].Rows {
				labels[row.Name] = label
			}
		}
	}
	for _, a := range agents {
		entry := entries[min(len(members), len(entries)-1)]
		if len(members) >= len(entries) {
			entry = entries[slices.IndexFunc(agents, func(other lineup.Agent) bool { return other.IsRandom() && other.Name == a.Name })]
		}
		members = append(members, Member{cmp.Or(entry.Method, labels[entry.Name], entry.Of, a.Name), entry.Of != ""})
	}
	return members
}

// CompareMethods takes results under one protocol, and each one's place.
func CompareMethods(agents []ledger.Scored, members []Member) *Comparison {
	c := &Comparison{Agents: agents, Pairs: pairsOf(agents), Notes: []string{}, Methods: &Methods{Pairs: []MethodPair{}}}
	c.gather(members)
	c.chooseGames()
	thresholds := c.thresholds()
	for i := range c.All {
		c.All[i].measure(c.Methods, thresholds)
		for j := range i {
			c.addPair(j, i)
		}
	}
	slices.SortStableFunc(c.Methods.Pairs, func(a, b MethodPair) int { return a.First - b.First })
	c.addNotes()
	return c
}

func (c *Comparison) gather(members []Member) {
	type place struct {
		method, game, model string
		final               bool
	}
	counted, games := map[place]bool{}, map[string]bool{}
	count := func(at place, into byGame, a ledger.Scored) bool {
		if counted[at] {
			return false
		}
		counted[at], games[a.Game], into[a.Game] = true, true, append(into[a.Game], a.Mean)
		return true
	}
	withCurves := slices.ContainsFunc(members, func(m Member) bool { return m.IsSnapshot })
	for i, a := range c.Agents {
		name := members[i].Method
		at := slices.IndexFunc(c.All, func(m Method) bool { return m.Name == name })
		if at < 0 {
			at, c.All = len(c.All), append(c.All, Method{Name: name, final: byGame{}, stages: map[int]byGame{}})
		}
		m := &c.All[at]
		if !members[i].IsSnapshot && !count(place{name, a.Game, a.ModelSHA256, true}, m.final, a) {
			c.Notes = append(c.Notes, fmt.Sprintf("%s is the same model as another of %s, and counts once.", a.Name, name))
		}
		if steps := a.ModelSteps; withCurves && steps != nil {
			if m.stages[*steps] == nil {
				m.stages[*steps] = byGame{}
			}
			count(place{name, a.Game, fmt.Sprint(a.ModelSHA256, *steps), false}, m.stages[*steps], a)
		}
	}
	c.games = slices.Sorted(maps.Keys(games))
}

func (c *Comparison) chooseGames() {
	var unshared, unreferenced []string
	for _, game := range c.games {
		switch {
		case slices.ContainsFunc(c.All, func(m Method) bool { return m.final[game] == nil }):
			unshared = append(unshared, game)
		case slices.ContainsFunc(c.Agents, func(a ledger.Scored) bool { return a.Game == game && a.HumanNormalised == nil }):
			unreferenced = append(unreferenced, game)
		default:
			c.aggregated = append(c.aggregated, game)
		}
	}
	if unshared != nil {
		c.Notes = append(c.Notes, fmt.Sprintf("The IQM and the profile leave out %s, since not every method has a model there.", strings.Join(unshared, ", ")))
	}
	if unreferenced != nil {
		c.Notes = append(c.Notes, fmt.Sprintf("The IQM and the profile leave out %s, for want of a human's score.", strings.Join(unreferenced, ", ")))
	}
}

// thresholds span all the normalised scores, evenly.
func (m *Methods) thresholds() (all []float64) {
	const count = 100
	low, high := 0.0, 0.0
	for _, method := range m.All {
		for _, score := range slices.Concat(method.final.runs(m.aggregated, true)...) {
			low, high = min(low, score), max(high, score)
		}
	}
	for i := range count + 3 {
		all = append(all, low+cmp.Or(high-low, 1)*float64(i-1)/count)
	}
	return all
}

func (m *Method) measure(all *Methods, thresholds []float64) {
	steps := slices.Sorted(maps.Keys(m.stages))
	// A point of a curve takes every seed, or the curve would jump where one is missing.
	complete := func(steps int, games ...string) bool {
		return !slices.ContainsFunc(games, func(game string) bool { return len(m.stages[steps][game]) != len(m.final[game]) })
	}
	for _, game := range slices.Sorted(maps.Keys(m.final)) {
		scores := m.final[game]
		mean := stats.Mean(scores)
		score := GameScore{Game: game, Seeds: len(scores), Mean: mean.Mean, CI95: mean.Ends(), Scores: scores}
		if slices.Contains(all.aggregated, game) {
			score.HumanNormalised = new(stats.Mean(m.final.runs([]string{game}, true)[0]).Mean)
		}
		for _, at := range steps {
			if complete(at, game) {
				score.Curve = append(score.Curve, estimate(float64(at), stats.Mean(m.stages[at][game])))
			}
		}
		m.Games, m.Seeds = append(m.Games, score), min(cmp.Or(m.Seeds, len(scores)), len(scores))
	}
	if len(all.aggregated) == 0 {
		return
	}
	runs := m.final.runs(all.aggregated, true)
	iqm := runs.IQM()
	m.IQM, m.IQMCI95 = &iqm.Mean, iqm.Ends()
	for i, share := range runs.Profile(thresholds) {
		m.Profile = append(m.Profile, estimate(thresholds[i], share))
	}
	for _, at := range steps {
		if complete(at, all.aggregated...) {
			m.Curve = append(m.Curve, estimate(float64(at), m.stages[at].runs(all.aggregated, true).IQM()))
		}
	}
}

func (m *Methods) addPair(first, second int) {
	a, b := m.All[first].final, m.All[second].final
	shared := slices.DeleteFunc(slices.Clone(m.games), func(game string) bool { return a[game] == nil || b[game] == nil })
	if len(shared) == 0 {
		return
	}
	improvement, test := stats.Improvement(a.runs(shared, false), b.runs(shared, false)), stats.Permute(a.runs(shared, false), b.runs(shared, false))
	pair := MethodPair{
		First: first, Second: second, ProbabilityOfImprovement: improvement.Mean, CI95: improvement.Ends(),
		PValue: test.P, Distinguishable: test.Differs(), TooFewSeeds: test.TooFewSeeds(),
	}
	if len(m.aggregated) > 0 {
		difference := stats.IQMDifference(a.runs(m.aggregated, true), b.runs(m.aggregated, true))
		pair.IQMDifference, pair.IQMDifferenceCI95 = &difference.Mean, difference.Ends()
	}
	m.Pairs = append(m.Pairs, pair)
}

func (c *Comparison) addNotes() {
	const enoughSeeds = 10
	fewest := enoughSeeds
	for _, m := range c.All {
		if m.Seeds == 1 {
			c.Notes = append(c.Notes, fmt.Sprintf("%s has only one seed on a game, which is too few seeds for an interval.", m.Name))
		} else {
			fewest = min(fewest, m.Seeds)
		}
		if slices.ContainsFunc(m.Games, func(g GameScore) bool { return g.Seeds != m.Seeds }) {
			c.Notes = append(c.Notes, fmt.Sprintf("%s has more seeds on some games than on others, and those games weigh more in its IQM.", m.Name))
		}
	}
	if fewest < enoughSeeds {
		c.Notes = append(c.Notes, fmt.Sprintf("With as few seeds as %d, the bootstrap's intervals are too narrow: with 3 they can miss the truth one time in four. "+
			"The verdicts come from an exact test, and allow for that.", fewest))
	}
	if pairs := len(c.Methods.Pairs); pairs > 1 {
		c.Notes = append(c.Notes, fmt.Sprintf("Each pair is tested at 5%% by itself, so among %d pairs a false difference is likelier than that.", pairs))
	}
}
