// Package onnx plays a network of any architecture from an ONNX file, through ONNX Runtime.
package onnx

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/breakout/breakout/internal/install"
)

// A File has been read and checked, without the runtime.
type File struct {
	data   []byte
	header header
	input  input
}

// Read refuses a file that no agent could be.
func Read(data []byte) (_ *File, err error) {
	f := &File{data: data}
	if f.header, err = readHeader(data); err != nil {
		return nil, err
	}
	// The runtime would look for those wherever the file says, and a checksum would not cover them.
	if f.header.external {
		return nil, errors.New(`it refers to other files for its weights, and an agent must be one file: join them with onnx.save(onnx.load("agent.onnx"), "whole.onnx")`)
	}
	if first := f.header.outputs[0]; first.dataType != ort.TensorElementDataTypeFloat {
		return nil, fmt.Errorf("its first output, %.40q, is of the type %s, and must be a float32 value or logit for each action: "+
			"export the network before it picks an action", first.name, typeName(first.dataType))
	}
	f.input, err = readInput(f.header.inputs)
	return f, err
}

// Game is the one that the file's metadata names, if any.
func (f *File) Game() string {
	game, _ := install.GameName(f.header.metadata["game"]) // another program may mean something else by that key
	return game
}

// IsOurs reports whether `breakout export` wrote the file.
func (f *File) IsOurs() bool { return f.Game() != "" && f.header.metadata["head"] != "" }

// FrameSkip is 0 unless the metadata tells it. Ours leaves out the usual one.
func (f *File) FrameSkip(usual int) int {
	text, given := f.header.metadata["frame_skip"]
	if !given && f.IsOurs() {
		return usual
	}
	frames, _ := strconv.Atoi(text) // such as "unknown"
	return max(frames, 0)
}

// TakesFloats reports whether the scale of its pixels has to be told.
func (f *File) TakesFloats() bool { return f.input.float }

// Assumptions lists what an ONNX file cannot say.
func (f *File) Assumptions() []string {
	if f.IsOurs() {
		return nil
	}
	frames := "one grey frame"
	if f.input.frames > 1 {
		frames = fmt.Sprintf("the last %d grey frames, oldest first", f.input.frames)
	}
	if f.input.frames == 3 {
		frames += ", and not one in colour"
	}
	return []string{fmt.Sprintf("its input is %s, and the highest of its first output is its action; to sample an actor's logits, pass --temperature 1", frames)}
}

// A Network is a file that is ready to play a game.
type Network struct {
	input
	session      *ort.DynamicAdvancedSession
	game, sha256 string
	white        float32
	outputShape  ort.Shape
}

// Game is what a network is to play.
type Game struct {
	Name          string
	Width, Height int     // of its screen
	White         float32 // a white pixel in a float input
}

var environment sync.Mutex

func start(ctx context.Context, progress io.Writer) error {
	environment.Lock()
	defer environment.Unlock()
	if ort.IsInitialized() {
		return nil
	}
	path, err := install.FetchONNXRuntime(ctx, progress)
	if err != nil {
		return err
	}
	ort.SetSharedLibraryPath(path)
	if err := ort.InitializeEnvironment(); err != nil {
		return fmt.Errorf("cannot load ONNX Runtime (%w): set %s to a libonnxruntime of version %s or later that runs here", err, install.ONNXRuntimeVariable, install.ONNXRuntimeVersion)
	}
	return ort.DisableTelemetry()
}

// CheckSize refuses a file whose frames are neither an observation's nor the game's screen's.
func (f *File) CheckSize(game Game) error { return f.input.checkSize(game.Width, game.Height) }

// Load fetches the runtime if need be, and tries the network once.
func (f *File) Load(ctx context.Context, game Game, progress io.Writer) (*Network, error) {
	if err := f.CheckSize(game); err != nil {
		return nil, err
	}
	if err := start(ctx, progress); err != nil {
		return nil, err
	}
	n := &Network{input: f.input, game: game.Name, sha256: fmt.Sprintf("%x", sha256.Sum256(f.data)), white: game.White}
	err := n.open(f)
	if err == nil {
		err = n.try()
	}
	if err != nil {
		return nil, fmt.Errorf("ONNX Runtime %s cannot run it (%.400s): export it with standard operators, and an opset of 21 or less", install.ONNXRuntimeVersion, strings.TrimSpace(err.Error()))
	}
	if n.Actions() != int(n.outputShape[max(len(n.outputShape)-1, 0):].FlattenedSize()) || len(n.outputShape) == 0 {
		return nil, fmt.Errorf("its first output has the shape %v, and must be one value or logit for each action: for a distribution over returns, export its mean", n.outputShape)
	}
	return n, nil
}

func (n *Network) open(f *File) error {
	// New exporters state their own version of the format, whether or not they use what it adds. A field's last value counts.
	const newestVersion = 10
	data := f.data
	if f.header.version > newestVersion {
		data = protowire.AppendVarint(protowire.AppendTag(data[:len(data):len(data)], 1, protowire.VarintType), newestVersion)
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return err
	}
	defer func() { _ = options.Destroy() }()
	// Each game has a thread, and the sums then have one order.
	if err := errors.Join(options.SetIntraOpNumThreads(1), options.SetInterOpNumThreads(1)); err != nil {
		return err
	}
	if n.session, err = ort.NewDynamicAdvancedSessionWithONNXData(data, []string{n.name}, []string{f.header.outputs[0].name}, options); err != nil {
		return err
	}
	runtime.AddCleanup(n, func(session *ort.DynamicAdvancedSession) { _ = session.Destroy() }, n.session)
	return nil
}

// try finds the output's shape, which a file need not state.
func (n *Network) try() error {
	p, err := n.newPolicy()
	if err != nil {
		return err
	}
	outputs := []ort.Value{nil}
	if err := n.session.Run(p.inputs, outputs); err != nil {
		return err
	}
	runtime.KeepAlive(p)
	n.outputShape = outputs[0].GetShape()
	return outputs[0].Destroy()
}

// Game names the game that the network plays.
func (n *Network) Game() string { return n.game }

// Actions is the number of its outputs.
func (n *Network) Actions() int { return int(n.outputShape.FlattenedSize()) }

// SHA256 is the checksum of its file, in hex.
func (n *Network) SHA256() string { return n.sha256 }
