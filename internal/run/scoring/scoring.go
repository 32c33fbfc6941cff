// Package scoring brings a model to the evaluator: it checks that the model fits the game, and
// shows progress.
package scoring

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/sys/progress"
)

// Match is who plays what. Its Game may be empty if Model or ROM settles it.
type Match struct {
	eval.Options
	Model    *agent.Model // nil plays at random
	Backend  string
	Threads  int
	Progress io.Writer
}

// settleGame refuses a model of another game than the one asked for.
func (m *Match) settleGame() error {
	if m.Model == nil {
		return nil
	}
	if m.Game != "" && m.Game != m.Model.Game() {
		return fmt.Errorf("the model was trained on %s, not on %s: drop --game or name another model", m.Model.Game(), m.Game)
	}
	m.Game = m.Model.Game()
	return nil
}

// explain says why a game was sought in the user's ROM that the user did not name.
func (m Match) explain(err error) error {
	if m.Model != nil && m.ROM != "" && errors.Is(err, ale.ErrNoROM) {
		return fmt.Errorf("the model is for %s, and %w", m.Game, err)
	}
	return err
}

// Open starts an emulator for the match.
func (m Match) Open() (*ale.Emulator, error) {
	if err := m.settleGame(); err != nil {
		return nil, err
	}
	emulator, err := ale.OpenFile(m.ROM, m.Game)
	return emulator, m.explain(err)
}

// Policies returns n copies of the match's policy.
func (m Match) Policies(n int) ([]eval.Policy, error) {
	policies := make([]eval.Policy, n)
	if m.Model == nil {
		return policies, nil
	}
	greedy, err := m.Model.Policies(n, m.Backend)
	for i, policy := range greedy {
		policies[i] = policy
	}
	return policies, err
}

// Run plays the match.
func (m Match) Run(ctx context.Context) (*eval.Result, error) {
	if err := m.settleGame(); err != nil {
		return nil, err
	}
	games := m.Protocol.Games
	policies, err := m.Policies(min(m.Threads, games))
	if err != nil {
		return nil, err
	}
	meter := progress.New(m.Progress, 0)
	defer meter.Clear()
	m.OnGame = func(done int) {
		if meter.Due() {
			meter.Show(float64(done)/float64(games), fmt.Sprintf("game %d/%d", done, games))
		}
	}
	result, err := eval.Run(ctx, m.Options, policies...)
	return result, m.explain(err)
}
