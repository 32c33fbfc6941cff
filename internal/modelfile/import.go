package modelfile

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/sys/errkind"
)

// A source is a file of named tensors.
type source interface {
	// list gives the tensors' names and sizes, in the file's order.
	list() []nn.Tensor
	// read returns the given tensors side by side.
	read(tensors []nn.Tensor) ([]float32, error)
}

const readable = "a model is a safetensors file, an ONNX file, a state_dict that PyTorch saved, or the zip of Stable-Baselines3's DQN"

// Foreign is what has to be known about a file that names no game.
type Foreign struct {
	Game     string
	Actions  int    // in the game's minimal set
	Pixels   Pixels // if the user has said
	Settings []byte // if the file is the PolicyFile of an unpacked zip, the SettingsFile beside it
}

// ErrNoPixels is the kind of error for a network whose scale of pixels has to be told.
var ErrNoPixels = errors.New("the scale of its pixels is unknown")

// AskForPixels is such an error.
func AskForPixels(why string) error {
	return errkind.Errorf(ErrNoPixels, "%s: pass --pixels %s if its frames were divided by 255 on their way in, or else --pixels %s", why, UnitPixels, BytePixels)
}

// Import reads another program's file.
func Import(r io.ReaderAt, size int64, f Foreign) (Model, error) {
	m := Model{Game: f.Game, FrameSkip: UnknownFrameSkip}
	file, options, err := openSource(r, size, f.Settings)
	if err != nil {
		return m, damagedUnlessUnsupported(err)
	}
	found, err := recognise(file.list(), f.Game, f.Actions)
	// An option that cannot be played explains a network that is not recognised.
	if err := cmp.Or(options.check(found.shape), err); err != nil {
		return m, withRecipe(err, file.list())
	}
	m.Shape, m.Assumptions = found.shape, found.assumptions
	if m.Weights, err = file.read(found.tensors); err != nil {
		return m, damagedUnlessUnsupported(err)
	}
	if found.wiring != nil {
		m.Weights = found.wiring.weights(m.Weights)
	}
	if options.leavesPixels() {
		found.library = library{name: "Stable-Baselines3"}
	}
	if err := m.scalePixels(found.library, f.Pixels); err != nil {
		return m, err
	}
	if !nn.Finite(m.Weights) {
		return m, ErrDiverged
	}
	return m, nil
}

func withRecipe(err error, tensors []nn.Tensor) error {
	switch {
	case errors.Is(err, errOtherGame):
		return errkind.Mark(ErrUnsupported, err)
	case slices.ContainsFunc(tensors, func(t nn.Tensor) bool { return t.Name == "action_net.weight" }):
		return unsupported("%w.\n%s", err, actorRecipe)
	}
	return unsupported("%w.\n%s", err, exportRecipe)
}

// scalePixels makes the network one that takes them from 0 to 1, as ours do.
func (m *Model) scalePixels(l library, told Pixels) error {
	pixels := l.pixels
	switch {
	case l.fixed:
	case told != "":
		pixels = told
		m.Assumptions = append(m.Assumptions, fmt.Sprintf("the network takes pixels on the scale %s, as --pixels says", told))
	case pixels != "":
		m.Assumptions = append(m.Assumptions, fmt.Sprintf("the network takes pixels on the scale %s, as in %s's example for Atari; for the other, pass --pixels", pixels, l.name))
	case l.name != "":
		return AskForPixels("it has normalize_images=False, so the file does not tell the scale of its pixels")
	default:
		return AskForPixels("it is a DQN that can be played, but its layers have no known library's names, so the scale of its pixels is unknown")
	}
	if first := m.Shape.Tensors()[0].Of(m.Weights); pixels == BytePixels {
		for i := range first {
			first[i] *= 255
		}
	}
	return nil
}

func damagedUnlessUnsupported(err error) error {
	if errors.Is(err, ErrUnsupported) {
		return err
	}
	return errkind.Mark(ErrDamaged, err)
}

func unsupported(format string, args ...any) error {
	return errkind.Errorf(ErrUnsupported, format, args...)
}

func openSource(r io.ReaderAt, size int64, settings []byte) (_ source, options policyOptions, err error) {
	start := make([]byte, 32)
	_, _ = r.ReadAt(start, 0) // a shorter file matches less
	startsWith := func(text string) bool { return bytes.HasPrefix(start, []byte(text)) }
	switch {
	case startsWith("PK\x03\x04"):
		return openZip(r, size, settings)
	case startsWith("\x80\x02\x8a\x0a"):
		return nil, options, errOldTorch
	case startsWith("version https://git-lfs"):
		return nil, options, errors.New("it is a Git LFS pointer, and not the model itself: run `git lfs pull`")
	case bytes.Contains(start, []byte("\xa6params")):
		return nil, options, unsupported("it holds a Flax network, as CleanRL's JAX scripts save; export it to ONNX, as docs/scoring.md shows")
	}
	file, err := openSafetensors(r, size)
	if errors.Is(err, errNotSafetensors) {
		err = fmt.Errorf("%w, nor a zip as PyTorch saves; %s", err, readable)
	}
	return file, options, err
}

var errOldTorch = unsupported("it is in the format of PyTorch before 1.6: load it in a newer PyTorch and save it again")

// openZip opens what torch.save wrote, or Stable-Baselines3's zip with such a file inside.
func openZip(r io.ReaderAt, size int64, settings []byte) (_ source, options policyOptions, err error) {
	a, err := openArchive(r, size)
	if err == nil && a.find(torchIndex) == nil {
		a, settings, err = unpackPolicy(a)
	}
	if err != nil {
		return nil, options, err
	}
	file, saved, err := openTorch(a)
	if err != nil || settings == nil {
		return file, pickledPolicyOptions(saved), err
	}
	options, err = parsePolicyOptions(settings)
	return file, options, err
}

func unpackPolicy(outer archive) (inner archive, settings []byte, err error) {
	switch {
	case outer.find("parameter_list") != nil:
		return inner, nil, unsupported("it is from the first Stable-Baselines, on TensorFlow; %s", readable)
	case outer.find(PolicyFile) == nil:
		return inner, nil, unsupported("it is a zip with no %s and no %s: if it holds a model, unpack it; %s", PolicyFile, torchIndex, readable)
	case outer.find(SettingsFile) != nil:
		if settings, err = outer.unpack(SettingsFile, MaxSettingsBytes); err != nil {
			return inner, nil, err
		}
	}
	policy, err := outer.unpack(PolicyFile, MaxBytes)
	if err != nil {
		return inner, nil, err
	}
	inner, err = openArchive(bytes.NewReader(policy), int64(len(policy)))
	if errors.Is(err, zip.ErrFormat) && bytes.HasPrefix(policy, []byte("\x80")) {
		err = errOldTorch
	}
	return inner, settings, err
}
