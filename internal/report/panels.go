package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
)

// A panel is the runs of one game on one ROM. Scores of different games never share an axis.
type panel struct {
	name    string // empty if it is the only one
	methods []method
}

// A method is a group with the colour and the label that it has in every chart, whatever the game.
type method struct {
	Group
	color int
	label string
}

func panelsOf(rows []ledger.Row) (panels []panel) {
	groups := sortedGroups(rows)
	gameless := make([]Group, len(groups))
	var distinct []Group
	for i, g := range groups {
		gameless[i].Identity = g.Identity
		gameless[i].Config.Game, gameless[i].ROM = "", ""
		if !slices.ContainsFunc(distinct, gameless[i].sameAs) {
			distinct = append(distinct, gameless[i])
		}
	}
	labels := Labels(distinct)
	var names []string
	for i, g := range groups {
		name := g.Config.Game
		if releasesVary(groups, name) {
			name += " on " + romName(g.ROM)
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
			panels = append(panels, panel{name: name})
		}
		color := slices.IndexFunc(distinct, gameless[i].sameAs)
		p := &panels[slices.Index(names, name)]
		p.methods = append(p.methods, method{g, color, labels[color]})
	}
	if len(panels) == 1 {
		panels[0].name = ""
	}
	slices.SortFunc(panels, func(a, b panel) int { return cmp.Compare(a.name, b.name) })
	return panels
}

func (g Group) sameAs(other Group) bool { return g.Identity == other.Identity }

// titled adds the panel's game to a title.
func (p panel) titled(title string) string {
	if p.name == "" {
		return title
	}
	return fmt.Sprintf("%s: %s", title, p.name)
}

func (p panel) configs() (configs []config.Config) {
	for _, m := range p.methods {
		configs = append(configs, m.Config)
	}
	return configs
}
