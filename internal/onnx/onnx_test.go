package onnx

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	ort "github.com/yalue/onnxruntime_go"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/modelfile"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/testkit"
)

const (
	floats   = ort.TensorElementDataTypeFloat
	greys    = ort.TensorElementDataTypeUint8
	integers = ort.TensorElementDataTypeInt64
)

var breakout = Game{Name: "breakout", Width: 160, Height: 210, White: 1}

func nested(field protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, field, protowire.BytesType), slices.Concat(parts...))
}

func number(field protowire.Number, value int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), uint64(value))
}

// tensor is an input of a graph, at field 11, or an output, at 12. A size of 0 is left open.
func tensor(field protowire.Number, name string, dataType int, sizes ...int) []byte {
	var shape []byte
	for _, size := range sizes {
		dim := nested(2, []byte("N"))
		if size > 0 {
			dim = number(1, size)
		}
		shape = append(shape, nested(1, dim)...)
	}
	return nested(field, nested(1, []byte(name)), nested(2, nested(1, number(1, dataType), nested(2, shape))))
}

func node(operator, from, to string, attributes ...[]byte) []byte {
	return nested(1, nested(1, []byte(from)), nested(2, []byte(to)), nested(4, []byte(operator)), slices.Concat(attributes...))
}

func file(version int, graph ...[]byte) []byte {
	return slices.Concat(number(1, version), nested(7, nested(2, []byte("graph")), slices.Concat(graph...)), nested(8, number(2, 13)))
}

// mirror gives back its input as one row of floats.
func mirror(version, dataType int, sizes ...int) []byte {
	attribute := func(name string, value int) []byte {
		return nested(5, nested(1, []byte(name)), number(3, value), number(20, 2))
	}
	return file(version, node("Cast", "in", "cast", attribute("to", floats)), node("Flatten", "cast", "out", attribute("axis", 0)),
		tensor(11, "in", dataType, sizes...), tensor(12, "out", floats, 1, 0))
}

func load(t *testing.T, data []byte, game Game) (*Policy, error) {
	f, err := Read(data)
	if err != nil {
		return nil, err
	}
	network, err := f.Load(t.Context(), game, io.Discard)
	if err != nil {
		return nil, err
	}
	return testkit.Must(network.Policies(1))(t)[0], nil
}

func TestOurExportGivesOurQValues(t *testing.T) {
	for _, head := range nn.HeadNames() {
		shape, exported, saved := nn.Shape{Head: head, Actions: 4, Layers: 2, Width: 16}, new(bytes.Buffer), new(bytes.Buffer)
		m := modelfile.Model{Game: "breakout", Shape: shape, Weights: shape.InitialWeights(rand.New(rand.NewPCG(1, 1)))}
		testkit.Check(t, m.WriteONNX(exported))
		testkit.Check(t, m.Write(saved))
		ours := testkit.Must(testkit.Must(agent.LoadModel(testkit.File(t, "model.safetensors", saved.Bytes())))(t).Policies(1, ""))(t)[0]
		theirs := testkit.Must(load(t, exported.Bytes(), breakout))(t)
		for _, state := range testkit.GameStates(t, 5) {
			_, want := ours.Best(state.Observation())
			if _, got := theirs.Best(state.Observation()); !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }) {
				t.Errorf("%s: got %v, want %v", head, got, want)
			}
		}
	}
}

func TestFramesReachEveryKindOfInputOldestFirst(t *testing.T) {
	observation, screens := new(env.Observation), new(env.Screens)
	for i := range screens {
		screens[i] = make([]byte, breakout.Width*breakout.Height)
		observation[i][1], screens[i][1] = byte(10+i), byte(20+i)
	}
	const frame, screen = env.Side * env.Side, 160 * 210
	for name, c := range map[string]struct {
		file  []byte
		white float32
		want  map[int]float32 // the pixels that are lit
	}{
		"channels first":      {mirror(7, greys, 1, 4, 84, 84), 0, map[int]float32{1: 10, frame + 1: 11, 2*frame + 1: 12, 3*frame + 1: 13}},
		"channels last":       {mirror(7, greys, 0, 84, 84, 4), 0, map[int]float32{4: 10, 5: 11, 6: 12, 7: 13}},
		"no batch":            {mirror(7, floats, 2, 84, 84), 255, map[int]float32{1: 12, frame + 1: 13}},
		"one frame, no axis":  {mirror(7, floats, 0, 84, 84), 1, map[int]float32{1: float32(13) / 255}},
		"whole screens":       {mirror(7, greys, 1, 2, 210, 160), 0, map[int]float32{1: 22, screen + 1: 23}},
		"from a new exporter": {mirror(13, greys, 1, 210, 160, 1), 0, map[int]float32{1: 23}},
	} {
		game := breakout
		game.White = c.white
		action, got, err := testkit.Must(load(t, c.file, game))(t).Choose(observation, screens)
		testkit.Check(t, err)
		for at, value := range got {
			if value != c.want[at] || value > got[action] {
				t.Fatalf("%s: pixel %d is %v, and the action is %d", name, at, value, action)
			}
		}
	}
}

func TestAFileThatNoAgentCouldBeIsRefusedByName(t *testing.T) {
	in, out, whole := tensor(11, "in", floats, 1, 4, 84, 84), tensor(12, "out", floats, 1, 4), mirror(7, greys, 1, 4, 84, 84)
	outside := number(14, 1)
	for cause, data := range map[string][]byte{
		"cut short":             whole[:len(whole)/2],
		"2 inputs":              file(7, in, tensor(11, "memory", floats, 1, 512), out),
		"of the type int64":     mirror(7, integers, 1, 4, 84, 84),
		"the shape [1, 128]":    mirror(7, floats, 1, 128),
		"[32, 4, 84, 84]":       mirror(7, floats, 32, 4, 84, 84),
		"[1, 4, ?, ?]":          mirror(7, floats, 1, 4, 0, 0),
		"12 channels":           mirror(7, floats, 1, 12, 84, 84),
		"80 high and 64 wide":   mirror(7, floats, 1, 4, 80, 64),
		"before it picks":       file(7, in, tensor(12, "action", integers, 1)),
		"refers to other files": file(7, in, out, nested(5, outside)),
		"must be one file":      file(7, in, out, node("If", "in", "out", nested(5, nested(6, nested(5, outside))))),
		"standard operators":    file(7, in, out, node("Mine", "in", "out")),
		"export its mean":       file(7, in, tensor(12, "out", floats, 1, 4, 84, 84), node("Relu", "in", "out")),
	} {
		_, err := load(t, data, breakout)
		testkit.Refused(t, err, cause)
	}
}

func TestOutputsThatAreNotFiniteEndTheGame(t *testing.T) {
	data := file(7, node("Log", "in", "log"), node("Flatten", "log", "out"), tensor(11, "in", floats, 1, 4, 84, 84), tensor(12, "out", floats, 1, 0))
	_, _, err := testkit.Must(load(t, data, breakout))(t).Choose(new(env.Observation), nil)
	testkit.Refused(t, err, "not finite")
}

func FuzzRead(f *testing.F) {
	f.Add(mirror(7, greys, 1, 4, 84, 84))
	f.Add(mirror(7, floats, 0, 84, 84))
	f.Fuzz(func(t *testing.T, data []byte) {
		if read, err := Read(data); err == nil && read.CheckSize(breakout) == nil {
			if in := read.input; in.frames < 1 || in.frames > 4 || in.shape.FlattenedSize() != int64(in.frames*in.height*in.width) {
				t.Errorf("took %+v", in)
			}
		}
	})
}
