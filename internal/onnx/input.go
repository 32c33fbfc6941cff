package onnx

import (
	"fmt"
	"slices"
	"strings"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/breakout/breakout/env"
)

// An input is how a network takes its frames.
type input struct {
	name          string
	shape         ort.Shape // of a batch of one
	float         bool
	frames        int
	channelsLast  bool
	height, width int
}

const wantedInput = "an agent takes 1 to 4 grey frames, as uint8 or float32, with the channels first or last"

func (v value) shapeText() string {
	return strings.NewReplacer("-1", "?", " ", ", ").Replace(fmt.Sprint(v.dims[:min(len(v.dims), 8)]))
}

func readInput(inputs []value) (in input, err error) {
	if len(inputs) != 1 {
		var names []string
		for _, v := range inputs[:min(len(inputs), 4)] {
			names = append(names, v.name)
		}
		return in, fmt.Errorf("it has %d inputs, %.40q, and an agent is given only the frames: export it with the others fixed within it", len(inputs), names)
	}
	v := inputs[0]
	in.name, in.float = v.name, v.dataType == ort.TensorElementDataTypeFloat
	if !in.float && v.dataType != ort.TensorElementDataTypeUint8 {
		return in, fmt.Errorf("its input is of the type %s, and %s: export it with such an input", typeName(v.dataType), wantedInput)
	}
	sizes := v.dims
	if len(sizes) == 4 && sizes[0] <= 1 { // a batch of one, or of any size
		in.shape, sizes = ort.Shape{1}, sizes[1:]
	} else if len(sizes) == 3 && sizes[0] < 0 {
		in.shape, sizes = ort.Shape{1}, []int64{1, sizes[1], sizes[2]} // a lone frame has no axis of its own
		defer func() { in.shape = slices.Delete(in.shape, 1, min(2, len(in.shape))) }()
	}
	if len(sizes) != 3 || slices.Min(sizes) < 0 {
		return in, fmt.Errorf("its input has the shape %s, and %s, such as [1, 4, 84, 84]: export it with a batch of one, and the other sizes fixed", v.shapeText(), wantedInput)
	}
	in.shape = append(in.shape, sizes...)
	in.channelsLast = sizes[2] < sizes[0]
	if in.channelsLast {
		sizes = []int64{sizes[2], sizes[0], sizes[1]}
	}
	if sizes[0] > int64(len(env.Observation{})) {
		return in, fmt.Errorf("its input %s has %d channels, and %s", v.shapeText(), sizes[0], wantedInput)
	}
	in.frames, in.height, in.width = int(sizes[0]), int(sizes[1]), int(sizes[2])
	return in, nil
}

func typeName(dataType uint64) string {
	if dataType == 0 {
		return "sequence or map"
	}
	return strings.ToLower(strings.TrimPrefix(ort.TensorElementDataType(dataType).String(), "ONNX_TENSOR_ELEMENT_DATA_TYPE_"))
}

func (in input) shrunk() bool { return in.height == env.Side && in.width == env.Side }

func (in input) checkSize(width, height int) error {
	if in.shrunk() || in.height == height && in.width == width {
		return nil
	}
	return fmt.Errorf("its input has frames %d high and %d wide, and an agent gets them at %d×%[3]d, or as large as the screen, %d high and %d wide: "+
		"export it with the whole screen as its input, and its own crop and resize as its first steps", in.height, in.width, env.Side, height, width)
}

// lay puts the newest frames into a tensor, oldest first.
func lay[T uint8 | float32](in input, tensor []T, frames [][]byte, brightness *[256]T) {
	for i, frame := range frames[len(frames)-in.frames:] {
		to, stride := tensor[i*len(frame):], 1
		if in.channelsLast {
			to, stride = tensor[i:], in.frames
		}
		if greys, plain := any(to).([]uint8); plain && stride == 1 {
			copy(greys, frame)
			continue
		}
		for pixel, grey := range frame {
			to[pixel*stride] = brightness[grey]
		}
	}
}
