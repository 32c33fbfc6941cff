package modelfile

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"
)

// An elementType is a way to store a weight.
type elementType struct {
	safetensors, torch string // its names
	bytes              int
	decode             func([]byte) float32
}

var elementTypes = []elementType{
	{"F32", "FloatStorage", 4, func(b []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(b)) }},
	{"F16", "HalfStorage", 2, func(b []byte) float32 { return float16.Frombits(binary.LittleEndian.Uint16(b)).Float32() }},
	{"BF16", "BFloat16Storage", 2, func(b []byte) float32 { return math.Float32frombits(uint32(binary.LittleEndian.Uint16(b)) << 16) }},
	{"F64", "DoubleStorage", 8, func(b []byte) float32 { return float32(math.Float64frombits(binary.LittleEndian.Uint64(b))) }},
}

func elementNamed(name string) (elementType, bool) {
	for _, e := range elementTypes {
		if name == e.safetensors || name == e.torch {
			return e, true
		}
	}
	return elementType{}, false
}
