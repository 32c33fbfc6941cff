package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/stats"
)

// Pair sets two agents, by their indices, against each other.
type Pair struct {
	First                    int         `json:"first"`
	Second                   int         `json:"second"`
	MeanDifference           float64     `json:"mean_difference"` // first less second
	CI95                     *[2]float64 `json:"ci95"`            // nil for a few games, or if all differ by the same
	ProbabilityOfImprovement float64     `json:"probability_of_improvement"`
	Distinguishable          bool        `json:"distinguishable"` // the interval leaves out zero
}

// Comparison is what some agents' games on the same seeds say about them, and about their methods.
type Comparison struct {
	Agents []ledger.Scored `json:"agents"`
	Pairs  []Pair          `json:"pairs"`
	Notes  []string        `json:"notes"`
	*Methods
}

// MaxCompared keeps the pairs of agents, or of methods, few enough to read.
const MaxCompared = 20

// Compare takes results of one game under one protocol.
func Compare(agents []ledger.Scored) *Comparison {
	c := &Comparison{Agents: agents, Pairs: pairsOf(agents), Notes: []string{
		"These games judge these models only. They say nothing of other training seeds: to compare two methods, train several seeds of each, and name them as NAME=AGENT,AGENT.",
	}}
	if len(c.Pairs) > 1 {
		c.Notes = append(c.Notes, fmt.Sprintf("Each interval is 95%% by itself, so among %d pairs one misses more often than that.", len(c.Pairs)))
	}
	return c
}

// pairsOf leaves out agents of unlike games, and all if they are too many.
func pairsOf(agents []ledger.Scored) []Pair {
	pairs := []Pair{}
	if len(agents) > MaxCompared {
		return pairs
	}
	for i, first := range agents {
		for j := i + 1; j < len(agents); j++ {
			if agents[j].Game != first.Game {
				continue
			}
			difference := stats.PairedDifference(first.Scores, agents[j].Scores)
			pair := Pair{
				First: i, Second: j, MeanDifference: difference.Mean, CI95: difference.Ends(), Distinguishable: difference.Positive() != stats.TooNoisy,
				ProbabilityOfImprovement: stats.ProbabilityOfImprovement(first.Scores, agents[j].Scores),
			}
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// playedLead says how all the agents played.
func playedLead(agents []ledger.Scored) string {
	var games []string
	for _, a := range agents {
		games = append(games, a.Game)
	}
	slices.Sort(games)
	r := agents[0].Result
	return fmt.Sprintf("Games of %s: %d for each agent, under %s. Played by breakout %s.", strings.Join(slices.Compact(games), ", "), len(r.Scores), r.Protocol, r.Version)
}

func agentTable(agents []ledger.Scored) [][]string {
	table := [][]string{{"Agent", "Game", "Steps", "Mean", "95% interval", "Median", "IQM", "Human-normalised", "SHA-256"}}
	for _, a := range agents {
		steps, normalised, checksum := "–", "–", "–"
		if a.ModelSteps != nil {
			steps = strconv.Itoa(*a.ModelSteps)
		}
		if a.HumanNormalised != nil {
			normalised = fmt.Sprintf("%.1f%%", 100**a.HumanNormalised)
		}
		if a.ModelSHA256 != "" {
			checksum = fmt.Sprintf("%.12s", a.ModelSHA256)
		}
		table = append(table, []string{
			a.Name, a.Game, steps, fmt.Sprintf("%.1f", a.Mean), intervalCell(a.CI95), fmt.Sprintf("%.1f", a.Median), fmt.Sprintf("%.1f", a.IQM), normalised, checksum,
		})
	}
	return table
}

// remarks are what was assumed of the agents, and their warnings.
func remarks(agents []ledger.Scored) (all []string) {
	var texts []string
	names := map[string][]string{}
	add := func(a ledger.Scored, text string) {
		if names[text] == nil {
			texts = append(texts, text)
		}
		names[text] = append(names[text], a.Name)
	}
	for _, a := range agents {
		if a.Protocol.FrameSkip != agents[0].Protocol.FrameSkip {
			add(a, fmt.Sprintf("Note: it played with a frame skip of %d", a.Protocol.FrameSkip))
		}
		for _, assumption := range a.Assumptions {
			add(a, "Assumed: "+assumption)
		}
		for _, warning := range a.Warnings {
			add(a, "Warning: "+warning)
		}
	}
	for _, text := range texts {
		const mostNames = 3
		who := names[text]
		if len(who) > mostNames {
			who = []string{who[0], fmt.Sprintf("%d more", len(who)-1)}
		}
		all = append(all, strings.Replace(text, ":", " for "+english.WordSeries(who, "and")+":", 1)+".")
	}
	return all
}

// Scores is the table of some agents' results, as text.
func Scores(agents []ledger.Scored) string {
	return strings.TrimSpace(fmt.Sprintf("%s\n\n%s\n%s", playedLead(agents), alignColumns(agentTable(agents)), strings.Join(remarks(agents), "\n")))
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
	return slices.Concat(all, remarks(c.Agents), c.Notes)
}

// Page has the tables and the charts.
func (c *Comparison) Page() Page {
	if c.Methods != nil {
		return c.methodsPage()
	}
	games := chart.Chart{Title: "Every game, and the mean with its standard deviation", X: "agent", Y: "score"}
	profile := chart.Chart{Title: "Score distributions", X: "score", Y: "share of games that scored more"}
	for i, a := range c.Agents {
		label := fmt.Sprintf("%d: %s", i+1, a.Name)
		games.Categories = append(games.Categories, fmt.Sprint(i+1))
		games.Series = append(games.Series, strip(label, i, a.Scores)...)
		profile.Series = append(profile.Series, chart.Series{Label: label, Color: i, Points: survival(a.Scores)})
	}
	return Page{Title: "A comparison on " + c.Agents[0].Game, Lead: playedLead(c.Agents), Sections: []Section{
		{Heading: "Scores", Charts: []chart.Chart{games, profile}, Table: agentTable(c.Agents), Small: []string{
			"IQM is the mean of the middle half of the games. " + normalisedNote,
		}},
		{Heading: "Differences", Table: c.pairTable(), Text: c.findings(), Small: []string{
			"An interval of a difference is over the pairs of games that share a seed. " +
				"The probability of improvement is the probability that a game of the first agent beats a game of the second; a tie counts half.",
		}},
		protocolSection(c.Agents, "Scores are raw, and means over %d games"),
	}}
}

const normalisedNote = "A human-normalised score is 0% for random play and 100% for a human, by the Atari-57 figures as DeepMind's dqn_zoo tabulates them."

// protocolSection has the sentence that a paper needs.
func protocolSection(agents []ledger.Scored, opening string) Section {
	r := agents[0].Result
	return Section{Heading: "Protocol", Text: []string{
		fmt.Sprintf(opening+" under the protocol %s. A lost life does not end a game. They were measured with breakout %s.", len(r.Scores), r.Protocol, r.Version),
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
