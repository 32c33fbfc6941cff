package agent

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/modelfile"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/sys/errkind"
	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/sys/infile"
)

// Model is a trained network: all that is needed to play. It never changes.
type Model struct {
	file   modelfile.Model
	sha256 string // of the file that it was read from, if any
}

// Game names the game that the model was trained on.
func (m *Model) Game() string { return m.file.Game }

// Actions is the number of actions that the model chooses from.
func (m *Model) Actions() int { return m.file.Shape.Actions }

// Head gives the model's values of the settings Head, HeadLayers and HeadWidth.
func (m *Model) Head() (name string, layers, width int) {
	return m.file.Shape.Head, m.file.Shape.Layers, m.file.Shape.Width
}

// FrameSkip is how many frames an action lasted when the model learnt. Other libraries' files cannot
// tell, and then it is the usual number.
func (m *Model) FrameSkip() (frames int, known bool) {
	if m.file.FrameSkip < 1 {
		return env.FramesPerStep, m.file.FrameSkip != modelfile.UnknownFrameSkip
	}
	return m.file.FrameSkip, true
}

// WithFrameSkip returns the same network, known to have learnt with that many frames in a step.
func (m *Model) WithFrameSkip(frames int) *Model {
	told := *m
	told.file.FrameSkip = frames
	return &told
}

// Assumptions lists what ImportModel had to assume about the file.
func (m *Model) Assumptions() []string { return slices.Clone(m.file.Assumptions) }

// Save writes the model as a safetensors file. A reader sees the old file or the whole new one.
func (m *Model) Save(path string) error { return folder.WriteFile(path, m.Encode) }

// Encode writes the bytes that Save would.
func (m *Model) Encode(w io.Writer) error { return m.file.Write(w) }

// EncodeONNX writes the network as ONNX: from uint8 frames, [N, 4, 84, 84], to Q-values, [N, actions].
func (m *Model) EncodeONNX(w io.Writer) error { return m.file.WriteONNX(w) }

// SHA256 is the checksum, in hex, of the file that the model was read from, or else of the one that
// Save would write.
func (m *Model) SHA256() string {
	if m.sha256 != "" {
		return m.sha256
	}
	sum := sha256.New()
	if m.Encode(sum) != nil {
		return "" // it has diverged, and has no file
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// LoadModel reads a file that Save wrote.
func LoadModel(path string) (*Model, error) { return load(path, modelfile.Read) }

// ReadModel is LoadModel for a file that is open, or in memory.
func ReadModel(r io.ReaderAt, size int64) (*Model, error) { return read(r, size, modelfile.Read) }

// Pixels is the scale on which another program's network takes its pixels.
type Pixels = modelfile.Pixels

// The scales.
const (
	UnitPixels = modelfile.UnitPixels // 0 to 1
	BytePixels = modelfile.BytePixels // 0 to 255
)

// ImportModel reads a plain or duelling DQN from a file that names no game: a state_dict, as PyTorch or
// safetensors saved it, or Stable-Baselines3's zip. The game has that many actions; a model for the full
// action set is accepted too. Unless a known library wrote the file, one scale of pixels must be given.
// Nothing in the file is run.
func ImportModel(path, game string, actions int, pixels ...Pixels) (*Model, error) {
	if actions < 1 || actions > nn.MaxActions {
		return nil, errkind.Errorf(ErrSettings, "%d actions: a game has 1 to %d", actions, nn.MaxActions)
	}
	settings, err := settingsBeside(path)
	if err != nil {
		return nil, err
	}
	return load(path, func(r io.ReaderAt, size int64) (modelfile.Model, error) {
		return modelfile.Import(r, size, modelfile.Foreign{Game: game, Actions: actions, Pixels: cmp.Or(pixels...), Settings: settings})
	})
}

// settingsBeside reads the other half of an unpacked Stable-Baselines3 zip, if path is in one.
func settingsBeside(path string) ([]byte, error) {
	path, _ = filepath.EvalSymlinks(path) // load reports a path that leads nowhere
	settings := filepath.Join(filepath.Dir(path), modelfile.SettingsFile)
	if info, err := os.Stat(settings); filepath.Base(path) == modelfile.PolicyFile && err == nil && !info.IsDir() {
		return infile.Read(settings, "file of settings", modelfile.MaxSettingsBytes)
	}
	return nil, nil
}

type decoder func(r io.ReaderAt, size int64) (modelfile.Model, error)

func load(path string, decode decoder) (*Model, error) {
	file, size, err := infile.Open(path, "model", modelfile.MaxBytes)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m, err := read(file, size, decode)
	if err != nil {
		return nil, fmt.Errorf("cannot load the model %s: %w", path, err)
	}
	return m, nil
}

func read(r io.ReaderAt, size int64, decode decoder) (*Model, error) {
	file, err := decode(r, size)
	if err != nil {
		return nil, err
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, io.NewSectionReader(r, 0, size)); err != nil {
		return nil, err
	}
	return &Model{file, hex.EncodeToString(sum.Sum(nil))}, nil
}
