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
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/onnx"
	"github.com/breakout/breakout/internal/sys/errkind"
	"github.com/breakout/breakout/internal/sys/progress"
)

// A Network is a model that can be asked about: one of ours, or an ONNX file's.
type Network interface {
	Game() string
	Actions() int
	SHA256() string
}

// Match is who plays what. Its Game may be empty if Model or ROM settles it.
type Match struct {
	eval.Options
	Model    Network // nil plays at random
	Backend  string
	Threads  int
	Progress io.Writer
}

// settleGame refuses a model of another game or action set than the one asked for.
func (m *Match) settleGame() error {
	if m.Model == nil {
		return nil
	}
	if m.Game != "" && m.Game != m.Model.Game() {
		return fmt.Errorf("the model was trained on %s, not on %s: drop --game or name another model", m.Model.Game(), m.Game)
	}
	if m.Protocol.FullActions && m.Model.Actions() != nn.MaxActions {
		return fmt.Errorf("the model values %d actions, and the full set has %d: drop --full-actions", m.Model.Actions(), nn.MaxActions)
	}
	m.Game = m.Model.Game()
	return nil
}

// explain adds the model's part in an error.
func (m Match) explain(err error) error {
	switch {
	case m.Model == nil:
	case m.ROM != "" && errors.Is(err, ale.ErrNoROM):
		return fmt.Errorf("the model is for %s, and %w", m.Game, err)
	case m.Model.Actions() == nn.MaxActions && errors.Is(err, env.ErrNoSuchAction):
		return fmt.Errorf("the model values all %d actions, and %s uses fewer: pass --full-actions, or name its game with --game", nn.MaxActions, m.Game)
	}
	return err
}

// Open starts an emulator for the match.
func (m Match) Open() (*ale.Emulator, error) {
	if err := m.settleGame(); err != nil {
		return nil, err
	}
	emulator, err := ale.Open(m.Game, ale.WithROM(m.ROM), ale.WithVariant(m.Protocol.Variant))
	if err == nil && m.Model != nil && m.Model.Actions() != len(emulator.Actions()) {
		emulator.Close()
		err = errkind.Errorf(env.ErrNoSuchAction, "the model values %d actions, and %s has %d: it is for another game", m.Model.Actions(), m.Game, len(emulator.Actions()))
	}
	if err != nil {
		return nil, m.explain(err)
	}
	return emulator, nil
}

// Policies returns n copies of the match's policy.
func (m Match) Policies(n int) ([]eval.Policy, error) {
	switch model := m.Model.(type) {
	case *agent.Model:
		return asPolicies(model.Policies(n, m.Backend))
	case *onnx.Network:
		return asPolicies(model.Policies(n))
	}
	return make([]eval.Policy, n), nil
}

func asPolicies[P eval.Policy](own []P, err error) (policies []eval.Policy, _ error) {
	for _, policy := range own {
		policies = append(policies, policy)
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
	if m.OnProgress == nil {
		m.OnProgress = func(p eval.Progress) {
			if meter.Due() {
				meter.Show(p.Share, fmt.Sprintf("%d of %d games, %d steps", p.Games, games, p.Steps))
			}
		}
	}
	result, err := eval.Run(ctx, m.Options, policies...)
	if err == nil && m.Model != nil {
		result.ModelSHA256 = m.Model.SHA256()
	}
	return result, m.explain(err)
}
