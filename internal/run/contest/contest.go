package contest

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/lineup"
	"github.com/breakout/breakout/internal/run/scoring"
	"github.com/breakout/breakout/internal/sys/progress"
)

// A Contest has agents play one match each.
type Contest struct {
	Match    scoring.Match
	Board    *ledger.Scoreboard        // if not nil, it keeps each result, and what it has is not played again
	Finished func(ledger.Scored) error // if not nil, it gets the results in the agents' order

	mu       sync.Mutex
	agents   []lineup.Agent
	results  []ledger.Scored
	reported int
	meter    *progress.Meter
	shares   float64 // of the models that have to play, summed
	toPlay   int
}

// Play returns a result for each agent. Equal models play once.
func (c *Contest) Play(ctx context.Context, agents []lineup.Agent) ([]ledger.Scored, error) {
	c.agents, c.results = agents, make([]ledger.Scored, len(agents))
	queue, err := c.plan()
	if err != nil {
		return nil, err
	}
	c.toPlay, c.meter = len(queue), progress.New(c.Match.Progress, 0)
	defer c.meter.Clear()

	// One model more than fills the cores is ready, to take each core that the last games of the others leave.
	match := c.Match
	match.Cores, match.Progress = make(chan struct{}, match.Threads), io.Discard
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit((match.Threads-1)/match.Protocol.Games + 2)
	for _, twins := range queue {
		group.Go(func() error {
			if err := c.playOne(ctx, match, twins); err != nil {
				return fmt.Errorf("%s: %w", agents[twins[0]].Name, err)
			}
			return nil
		})
	}
	return c.results, group.Wait()
}

// plan takes what the board has, and groups the other agents by the games that they would play.
func (c *Contest) plan() (queue [][]int, err error) {
	kept, places, roms := map[ledger.Games]*eval.Result{}, map[ledger.Games]int{}, map[string]install.ROM{}
	if c.Board != nil {
		for _, row := range c.Board.Rows {
			kept[ledger.GamesOf(row.Result)] = row.Result
		}
	}
	for i, a := range c.agents {
		if roms[a.Game].MD5 == "" {
			if roms[a.Game], err = install.FindROM(a.ROM, a.Game); err != nil {
				return nil, err
			}
		}
		games := ledger.Games{
			SHA256: a.SHA256, Game: roms[a.Game].Game, ROM: roms[a.Game].MD5, Protocol: a.Join(c.Match).Protocol, Assumptions: strings.Join(a.Assumptions, "\n"),
		}
		if result := kept[games]; result != nil {
			if err := c.record(result, i); err != nil {
				return nil, err
			}
			continue
		}
		if _, queued := places[games]; !queued {
			places[games] = len(queue)
			queue = append(queue, nil)
		}
		queue[places[games]] = append(queue[places[games]], i)
	}
	return queue, nil
}

func (c *Contest) playOne(ctx context.Context, match scoring.Match, twins []int) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	a := c.agents[twins[0]]
	if a.Model == nil {
		var err error
		if a, err = a.Load(ctx); err != nil {
			return err
		}
	}
	share := 0.0
	match.OnProgress = func(p eval.Progress) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.shares, share = c.shares+p.Share-share, p.Share; c.meter.Due() {
			c.meter.Show(c.shares/float64(c.toPlay), fmt.Sprintf("%d of %d models", c.reported, len(c.agents)))
		}
	}
	result, err := a.Join(match).Run(ctx)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.agents[twins[0]].Run = a.Run // a run that is training may have moved on
	return c.record(result, twins...)
}

func (c *Contest) record(result *eval.Result, agents ...int) error {
	var added []ledger.Scored
	for _, i := range agents {
		a := c.agents[i]
		c.results[i] = ledger.Scored{Name: a.Name, Result: a.Annotate(*result)}
		if a.Run != nil {
			c.results[i].TrainingSeed = &a.Run.Config.Seed
		}
		if c.Board != nil && !c.Board.Has(c.results[i]) {
			added = append(added, c.results[i])
		}
	}
	if len(added) > 0 {
		if err := c.Board.Add(added...); err != nil {
			return err
		}
	}
	for ; c.reported < len(c.results) && c.results[c.reported].Result != nil; c.reported++ {
		if c.Finished != nil {
			if err := c.Finished(c.results[c.reported]); err != nil {
				return err
			}
		}
	}
	return nil
}
