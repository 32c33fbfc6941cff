package modelfile

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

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

const readable = "a model is our safetensors file, the zip of Stable-Baselines3's DQN, or the .cleanrl_model of CleanRL's dqn_atari.py"

// Import reads a file that names no game, as a model for one with that many actions in its minimal
// set. If the file is the PolicyFile of an unpacked zip, settings is the SettingsFile beside it.
func Import(r io.ReaderAt, size int64, settings []byte, game string, actions int) (Model, error) {
	m := Model{Game: game, FrameSkip: UnknownFrameSkip}
	file, options, err := openSource(r, size, settings)
	if err != nil {
		return m, damagedUnlessUnsupported(err)
	}
	found, err := recognise(file.list(), game, actions)
	// An option that cannot be played explains a network that is not recognised.
	if err := cmp.Or(options.check(found.shape), err); err != nil {
		return m, errkind.Mark(ErrUnsupported, err)
	}
	m.Shape = found.shape
	if found.assumption != "" {
		m.Assumptions = []string{found.assumption}
	}
	if m.Weights, err = file.read(found.tensors); err != nil {
		return m, damagedUnlessUnsupported(err)
	}
	if !nn.Finite(m.Weights) {
		return m, ErrDiverged
	}
	return m, nil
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
		return nil, options, unsupported("it holds a Flax network, as CleanRL's JAX scripts save; %s", readable)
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
