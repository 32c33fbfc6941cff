package modelfile

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/sys/errkind"
)

// A source is a file of named tensors.
type source interface {
	dims() map[string][]int
	// read returns the given tensors side by side.
	read(tensors []nn.Tensor) ([]float32, error)
}

const readable = "a model is our safetensors file, the zip of Stable-Baselines3's DQN, or the .cleanrl_model of CleanRL's dqn_atari.py"

// Import reads a file that names no game, as a model for one with that many actions in its minimal set.
func Import(r io.ReaderAt, size int64, game string, actions int) (Model, error) {
	m := Model{Game: game}
	file, err := openSource(r, size)
	if err != nil {
		return m, damagedUnlessUnsupported(err)
	}
	var tensors []nn.Tensor
	if m.Shape, tensors, err = recognise(file.dims(), game, actions); err != nil {
		return m, errkind.Mark(ErrUnsupported, err)
	}
	if m.Weights, err = file.read(tensors); err != nil {
		return m, errkind.Mark(ErrDamaged, err)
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

func openSource(r io.ReaderAt, size int64) (source, error) {
	start := make([]byte, 32)
	_, _ = r.ReadAt(start, 0) // a shorter file matches less
	startsWith := func(text string) bool { return bytes.HasPrefix(start, []byte(text)) }
	switch {
	case startsWith("PK\x03\x04"):
		return openZip(r, size)
	case startsWith("\x80\x02\x8a\x0a"):
		return nil, errOldTorch
	case startsWith("version https://git-lfs"):
		return nil, errors.New("it is a Git LFS pointer, and not the model itself: run `git lfs pull`")
	case bytes.Contains(start, []byte("\xa6params")):
		return nil, unsupported("it holds a Flax network, as CleanRL's JAX scripts save; %s", readable)
	}
	file, err := openSafetensors(r, size)
	if errors.Is(err, errNotSafetensors) {
		return nil, fmt.Errorf("%w, nor a zip as PyTorch saves; %s", err, readable)
	}
	return file, err
}

var errOldTorch = unsupported("it is in the format of PyTorch before 1.6: load it in a newer PyTorch and save it again")

// openZip opens what torch.save wrote, or Stable-Baselines3's zip with such a file inside.
func openZip(r io.ReaderAt, size int64) (source, error) {
	outer, err := openArchive(r, size)
	switch {
	case err != nil:
		return nil, err
	case outer.find(torchIndex) != nil:
		return openTorch(outer)
	case outer.find("parameter_list") != nil:
		return nil, unsupported("it is from the first Stable-Baselines, on TensorFlow; %s", readable)
	case outer.find("policy.pth") == nil:
		return nil, unsupported("it is a zip with no policy.pth and no %s: if it holds a model, unpack it; %s", torchIndex, readable)
	}
	if err := checkPolicyOptions(outer); err != nil {
		return nil, err
	}
	policy, err := outer.unpack("policy.pth", MaxBytes)
	if err != nil {
		return nil, err
	}
	inner, err := openArchive(bytes.NewReader(policy), int64(len(policy)))
	switch {
	case errors.Is(err, zip.ErrFormat) && bytes.HasPrefix(policy, []byte("\x80")):
		return nil, errOldTorch
	case err != nil:
		return nil, err
	}
	return openTorch(inner)
}

// checkPolicyOptions refuses the options of Stable-Baselines3 that change the network's arithmetic
// and leave no trace in its tensors.
func checkPolicyOptions(a archive) error {
	const name, maxBytes = "data", 64 << 20 // it holds the last observations too
	if a.find(name) == nil {
		return nil
	}
	text, err := a.unpack(name, maxBytes)
	if err != nil {
		return err
	}
	var data struct {
		Options struct {
			Activation string `json:"activation_fn"`
			Extractor  string `json:"features_extractor_class"`
			Normalise  any    `json:"normalize_images"` // a boolean, or Python's word for one
		} `json:"policy_kwargs"`
	}
	// Python writes these where JSON has no number.
	text = []byte(strings.NewReplacer("-Infinity", "null", "Infinity", "null", "NaN", "null").Replace(string(text)))
	if err := json.Unmarshal(text, &data); err != nil {
		return fmt.Errorf("its settings are damaged (%w): copy it again", err)
	}
	switch o := data.Options; {
	case o.Activation != "" && !strings.Contains(o.Activation, ".ReLU'"):
		return unsupported("its activation_fn is %.80q, and only ReLU can be played", o.Activation)
	case o.Extractor != "" && !strings.Contains(o.Extractor, ".NatureCNN'"):
		return unsupported("its features_extractor_class is %.80q, and only NatureCNN can be played", o.Extractor)
	case strings.EqualFold(fmt.Sprint(o.Normalise), "false"):
		return unsupported("it has normalize_images=False, and only a network that divides its pixels by 255 can be played")
	}
	return nil
}
