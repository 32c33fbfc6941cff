package lineup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/modelfile"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/onnx"
	"github.com/breakout/breakout/internal/sys/errkind"
	"github.com/breakout/breakout/internal/sys/infile"
)

// readONNX gives nil for a file of another kind.
func (a *Agent) readONNX() (*onnx.File, error) {
	file, _, err := infile.Open(a.Path, "model", modelfile.MaxBytes)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if start, _ := io.ReadAll(io.LimitReader(file, 16)); !onnx.Looks(start) { // the next reader reports a failure
		return nil, nil
	}
	data, err := infile.Read(a.Path, "model", modelfile.MaxBytes)
	if err != nil {
		return nil, err
	}
	graph, err := onnx.Read(data)
	return graph, a.cannotLoad(err)
}

func (a *Agent) cannotLoad(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot load the model %s: %w", a.Path, err)
}

// readHints takes what an ONNX file's metadata says over what any file's name does.
func (a *Agent) readHints() error {
	graph, err := a.readONNX()
	if err != nil {
		return err
	}
	if graph != nil && graph.Game() != "" {
		a.Game = graph.Game()
	}
	if graph != nil && graph.FrameSkip(env.FramesPerStep) <= eval.MaxFrameSkip {
		a.ownFrameSkip = graph.FrameSkip(env.FramesPerStep)
	}
	a.hints, err = readHints(a.Path)
	return err
}

// importModel reads another program's file. If that names no game, the user's word beats the file's
// name, and that beats the game of the other agents.
func (a *Agent) importModel(ctx context.Context, others []string, romOf func(game string) string) error {
	own, told, asked := a.Game, a.toldGame(), a.asked.Game
	switch {
	case cmp.Or(own, asked) != "":
	case len(a.hints.games) > 1:
		return mismatch("the name of %s mentions %s: say with --game which it plays", a.Path, strings.Join(a.hints.games, " and "))
	case told == "" && len(others) > 1:
		return mismatch("%s does not tell its game, and the other agents play several: put the game in its name, as in pong-1.pt", a.Path)
	}
	game := cmp.Or(own, asked, told, cmp.Or(others...))
	emulator, err := ale.Open(game, ale.WithROM(romOf(game)))
	if err != nil {
		return err
	}
	defer emulator.Close()
	if err := a.readNetwork(ctx, emulator); errors.Is(err, modelfile.ErrNoPixels) {
		return errkind.Mark(ErrMismatch, err)
	} else if err != nil {
		return err
	}
	switch {
	case own != "":
	case told != "" && told != a.Game:
		a.Warnings = append(a.Warnings, fmt.Sprintf("%s says that the model is for %s, and --game has it play %s", a.hints.source, told, a.Game))
	case asked == "" && told != "":
		a.assume("the model is for %s, as %s says; for another game, pass --game", a.Game, a.hints.source)
	case asked == "" && (len(others) > 0 || !holdsOneGame(a.asked.ROM)):
		a.GameIsGuessed = true
		a.assume("the model is for %s, though its file names no game; for another, pass --game", a.Game)
	}
	return nil
}

func (a *Agent) readNetwork(ctx context.Context, emulator *ale.Emulator) error {
	graph, err := a.readONNX()
	if err != nil {
		return err
	}
	if graph != nil {
		return a.cannotLoad(a.loadONNX(ctx, graph, emulator))
	}
	model, err := agent.ImportModel(a.Path, emulator.Game(), len(emulator.Actions()), a.asked.Pixels)
	if err == nil {
		a.take(model)
		a.Assumptions = model.Assumptions()
	}
	return err
}

func (a *Agent) loadONNX(ctx context.Context, graph *onnx.File, emulator *ale.Emulator) error {
	game := onnx.Game{Name: emulator.Game(), White: map[agent.Pixels]float32{agent.UnitPixels: 1, agent.BytePixels: 255}[a.asked.Pixels]}
	game.Width, game.Height = emulator.Size()
	if err := graph.CheckSize(game); err != nil {
		return err
	}
	a.Assumptions = graph.Assumptions()
	if graph.TakesFloats() {
		if a.asked.Pixels == "" {
			return modelfile.AskForPixels("its input is float, and the file does not tell the scale of its pixels")
		}
		a.assume("the network takes pixels on the scale %s, as --pixels says", a.asked.Pixels)
	}
	network, err := graph.Load(ctx, game, cmp.Or(a.asked.Progress, io.Discard))
	if err != nil {
		return err
	}
	if outputs, actions := network.Actions(), len(emulator.Actions()); outputs != actions && outputs != nn.MaxActions {
		return fmt.Errorf("its first output has %d values, and %s has %d actions: name its game with --game, or export it with a value or a logit for each action first", outputs, game.Name, actions)
	}
	a.take(network)
	return nil
}

func holdsOneGame(rom string) bool {
	if rom == "" {
		return false
	}
	games, _ := install.Scan(rom) // it has just been opened
	return len(games) == 1
}
