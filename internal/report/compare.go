package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/stats"
)

// Entrant is an agent's result in a Comparison.
type Entrant struct {
	Name string `json:"name"`
	*eval.Result
}

// Pair sets two entrants, by their indices, against each other.
type Pair struct {
	First                    int         `json:"first"`
	Second                   int         `json:"second"`
	MeanDifference           float64     `json:"mean_difference"` // first less second
	CI95                     *[2]float64 `json:"ci95"`            // nil for a few games, or if all differ by the same
	ProbabilityOfImprovement float64     `json:"probability_of_improvement"`
	Distinguishable          bool        `json:"distinguishable"` // the interval leaves out zero
}

// Comparison is what some agents' games on the same seeds say about them.
type Comparison struct {
	Agents []Entrant `json:"agents"`
	Pairs  []Pair    `json:"pairs"`
	Notes  []string  `json:"notes"`
}

// Compare takes results under one protocol.
func Compare(agents []Entrant) *Comparison {
	c := &Comparison{Agents: agents, Notes: []string{
		"These games judge these models only. They say nothing of other training seeds: to compare two methods, train several seeds of each.",
	}}
	for i, first := range agents {
		for j := i + 1; j < len(agents); j++ {
			difference := stats.PairedDifference(first.Scores, agents[j].Scores)
			pair := Pair{
				First: i, Second: j, MeanDifference: difference.Mean, CI95: difference.Ends(), Distinguishable: difference.Positive() != stats.TooNoisy,
				ProbabilityOfImprovement: stats.ProbabilityOfImprovement(first.Scores, agents[j].Scores),
			}
			c.Pairs = append(c.Pairs, pair)
		}
	}
	if len(c.Pairs) > 1 {
		c.Notes = append(c.Notes, fmt.Sprintf("Each interval is 95%% by itself, so among %d pairs one misses more often than that.", len(c.Pairs)))
	}
	return c
}

func (c *Comparison) lead() string {
	r := c.Agents[0].Result
	return fmt.Sprintf("Games of %s: %d for each agent, under %s. Played by breakout %s.", r.Game, len(r.Scores), r.Protocol, r.Version)
}

func (c *Comparison) agentTable() [][]string {
	table := [][]string{{"Agent", "Mean", "95% interval", "Median", "IQM", "Human-normalised", "SHA-256"}}
	for _, a := range c.Agents {
		normalised, checksum := "–", "–"
		if a.HumanNormalised != nil {
			normalised = fmt.Sprintf("%.1f%%", 100**a.HumanNormalised)
		}
		if a.ModelSHA256 != "" {
			checksum = fmt.Sprintf("%.12s", a.ModelSHA256)
		}
		table = append(table, []string{a.Name, fmt.Sprintf("%.1f", a.Mean), intervalCell(a.CI95), fmt.Sprintf("%.1f", a.Median), fmt.Sprintf("%.1f", a.IQM), normalised, checksum})
	}
	return table
}

func (c *Comparison) pairTable() [][]string {
	table := [][]string{{"First", "Second", "Difference", "95% interval", "Probability of improvement"}}
	for _, p := range c.Pairs {
		table = append(table, []string{
			c.Agents[p.First].Name, c.Agents[p.Second].Name, fmt.Sprintf("%+.1f", p.MeanDifference), intervalCell(p.CI95), fmt.Sprintf("%.2f", p.ProbabilityOfImprovement),
		})
	}
	return table
}

// findings are a sentence for each pair, then the warnings and the notes.
func (c *Comparison) findings() (all []string) {
	for _, p := range c.Pairs {
		first, second := c.Agents[p.First], c.Agents[p.Second]
		switch {
		case slices.Equal(first.Scores, second.Scores):
			all = append(all, fmt.Sprintf("These games cannot tell %s and %s apart: they scored the same in each.", first.Name, second.Name))
		case !p.Distinguishable:
			all = append(all, fmt.Sprintf("These games cannot tell %s and %s apart; more --games might.", first.Name, second.Name))
		case p.MeanDifference > 0:
			all = append(all, fmt.Sprintf("%s scores higher than %s.", first.Name, second.Name))
		default:
			all = append(all, fmt.Sprintf("%s scores higher than %s.", second.Name, first.Name))
		}
	}
	for _, a := range c.Agents {
		if a.Protocol.FrameSkip != c.Agents[0].Protocol.FrameSkip {
			all = append(all, fmt.Sprintf("%s played with a frame skip of %d.", a.Name, a.Protocol.FrameSkip))
		}
		if a.ModelSteps != nil {
			all = append(all, fmt.Sprintf("%s had trained for %d steps.", a.Name, *a.ModelSteps))
		}
		for _, assumption := range a.Assumptions {
			all = append(all, fmt.Sprintf("Assumed for %s: %s.", a.Name, assumption))
		}
		for _, warning := range a.Warnings {
			all = append(all, fmt.Sprintf("Warning for %s: %s.", a.Name, warning))
		}
	}
	return append(all, c.Notes...)
}

func (c *Comparison) String() string {
	return fmt.Sprintf("%s\n\n%s\n%s\n%s", c.lead(), alignColumns(c.agentTable()), alignColumns(c.pairTable()), strings.Join(c.findings(), "\n"))
}

// Page shows the tables, and how each agent's scores are spread.
func (c *Comparison) Page() Page {
	games := chart.Chart{Title: "Every game, and the mean with its standard deviation", X: "agent", Y: "score"}
	profile := chart.Chart{Title: "Score distributions", X: "score", Y: "share of games that scored more"}
	for i, a := range c.Agents {
		label := fmt.Sprintf("%d: %s", i+1, a.Name)
		games.Categories = append(games.Categories, fmt.Sprint(i+1))
		games.Series = append(games.Series, strip(label, i, a.Scores)...)
		profile.Series = append(profile.Series, chart.Series{Label: label, Color: i, Points: survival(a.Scores)})
	}
	return Page{Title: "A comparison on " + c.Agents[0].Game, Lead: c.lead(), Sections: []Section{
		{Heading: "Scores", Charts: []chart.Chart{games, profile}, Table: c.agentTable(), Text: []string{
			"IQM is the mean of the middle half of the games. A human-normalised score is 0% for random play and 100% for a human, " +
				"by the Atari-57 figures as DeepMind's dqn_zoo tabulates them.",
		}},
		{Heading: "Differences", Table: c.pairTable(), Text: append(c.findings(),
			"An interval of a difference is over the pairs of games that share a seed. "+
				"The probability of improvement is the probability that a game of the first agent beats a game of the second; a tie counts half.")},
	}}
}

// strip spreads the games sideways, so that equal scores stay apart.
func strip(label string, place int, scores []int) []chart.Series {
	const width, mostDots = 0.5, 1000
	dots := chart.Series{Style: chart.Dots, Color: place}
	values := make([]float64, len(scores))
	for i, score := range scores {
		values[i] = float64(score)
		if i < mostDots {
			along := (float64(i) + 0.5) / float64(min(len(scores), mostDots))
			dots.Points = append(dots.Points, chart.Point{X: float64(place) + width*(along-0.5), Y: values[i]})
		}
	}
	return []chart.Series{dots, {Label: label, Style: chart.Marks, Color: place, Points: []chart.Point{chart.Mean(float64(place), values)}}}
}

// survival is a staircase of the share of scores above each.
func survival(scores []int) (points []chart.Point) {
	sorted := slices.Sorted(slices.Values(scores))
	share := 1.0
	for i, score := range sorted {
		if i+1 < len(sorted) && sorted[i+1] == score {
			continue
		}
		above := float64(len(sorted)-i-1) / float64(len(sorted))
		points = append(points, chart.Point{X: float64(score), Y: share}, chart.Point{X: float64(score), Y: above})
		share = above
	}
	return points
}
