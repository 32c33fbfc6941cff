// Package modelfile takes weights in and out of files. Read and Write handle our own format, Import
// reads other libraries', and WriteONNX writes for them.
package modelfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strconv"
	"strings"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/sys/errkind"
)

const (
	formatKind = "breakout-model/"
	format     = formatKind + "1"

	// MaxBytes is above the largest network that a Shape allows.
	MaxBytes = 320 << 20
)

// The kinds of error.
var (
	ErrDamaged     = errors.New("damaged")
	ErrForeign     = errors.New("not our format") // Read's error for what Import may read; it is ErrDamaged too
	ErrUnsupported = errors.New("a network that cannot be played")
	ErrNewerFormat = errors.New("a newer format")
	ErrDiverged    = errors.New("some weights are not finite: training diverged, so lower learning_rate and train again")
)

// Model is what a model file holds.
type Model struct {
	Game    string
	Shape   nn.Shape
	Weights []float32 // in the layout of Shape.Tensors

	FrameSkip   int               // the frames in a step that it learnt with; 0 means env.FramesPerStep
	Targets     map[string]string // the settings of the TD targets that it learnt, by key; it may be empty
	Assumptions []string          // that Import had to make; they are not written
}

// UnknownFrameSkip is the FrameSkip of a model whose file could not tell.
const UnknownFrameSkip = -1

const (
	frameSkipKey = "frame_skip"
	unknown      = "unknown"
	targetPrefix = "target."
)

// frameSkipText is empty for the usual one, which files leave out.
func (m Model) frameSkipText() string {
	switch m.FrameSkip {
	case 0, env.FramesPerStep:
		return ""
	case UnknownFrameSkip:
		return unknown
	}
	return strconv.Itoa(m.FrameSkip)
}

// Write writes the model as safetensors. Equal models give equal bytes.
func (m Model) Write(w io.Writer) error {
	if !nn.Finite(m.Weights) {
		return ErrDiverged
	}
	metadata := map[string]string{
		"format": format, "game": m.Game, "head": m.Shape.Head, "crc32": m.checksum(),
		"actions": strconv.Itoa(m.Shape.Actions), "head_layers": strconv.Itoa(m.Shape.Layers), "head_width": strconv.Itoa(m.Shape.Width),
	}
	if text := m.frameSkipText(); text != "" {
		metadata[frameSkipKey] = text
	}
	for key, value := range m.Targets {
		metadata[targetPrefix+key] = value
	}
	return writeSafetensors(w, metadata, m.Shape.Tensors(), m.Weights)
}

func (m Model) checksum() string {
	sum := crc32.NewIEEE()
	_ = binary.Write(sum, binary.LittleEndian, m.Weights) // a hash never fails
	return fmt.Sprintf("%08x", sum.Sum32())
}

func targetsIn(metadata map[string]string) (targets map[string]string) {
	for key, value := range metadata {
		if key, found := strings.CutPrefix(key, targetPrefix); found {
			if targets == nil {
				targets = map[string]string{}
			}
			targets[key] = value
		}
	}
	return targets
}

// Read reads what Write wrote.
func Read(r io.ReaderAt, size int64) (m Model, err error) {
	const cure = "use an intact model.safetensors from a run folder"
	file, err := openSafetensors(r, size)
	if errors.Is(err, errNotSafetensors) {
		err = errkind.Mark(ErrForeign, err)
	}
	if err != nil {
		return m, errkind.Errorf(ErrDamaged, "%w; %s", err, cure)
	}
	meta := file.metadata
	switch found := meta["format"]; {
	case !strings.HasPrefix(found, formatKind) || meta["game"] == "":
		return m, errkind.Mark(ErrForeign, errkind.Errorf(ErrDamaged, "it is another program's safetensors file, without our format and game; %s", cure))
	case found != format:
		return m, errkind.Errorf(ErrNewerFormat, "its format is %.40q, and this build reads %s; upgrade breakout", found, format)
	}
	number := func(key string) int {
		n, _ := strconv.Atoi(meta[key]) // Validate refuses the 0
		return n
	}
	m.Game = meta["game"]
	m.Shape = nn.Shape{Head: meta["head"], Actions: number("actions"), Layers: number("head_layers"), Width: number("head_width")}
	if err := m.Shape.Validate(); err != nil {
		return m, errkind.Errorf(ErrDamaged, "its metadata is damaged: %w", err)
	}
	switch text := meta[frameSkipKey]; {
	case text == unknown:
		m.FrameSkip = UnknownFrameSkip
	case text != "" && number(frameSkipKey) < 1:
		return m, errkind.Errorf(ErrDamaged, "its metadata is damaged: %s is %.20q, and must be a count of frames", frameSkipKey, text)
	default:
		m.FrameSkip = number(frameSkipKey)
	}
	m.Targets = targetsIn(meta)
	if found, want := len(file.entries), len(m.Shape.Tensors()); found > want {
		return m, errkind.Errorf(ErrDamaged, "it has %d tensors, and this network has %d; %s", found, want, cure)
	}
	if m.Weights, err = file.read(m.Shape.Tensors()); err != nil {
		return m, errkind.Errorf(ErrDamaged, "%w; %s", err, cure)
	}
	if !nn.Finite(m.Weights) {
		return m, ErrDiverged
	}
	if sum, ok := meta["crc32"]; ok && sum != m.checksum() {
		return m, errkind.Errorf(ErrDamaged,
			"it is corrupt: the weights do not match their checksum; copy it again, or drop crc32 from the metadata if you changed them on purpose")
	}
	return m, nil
}
