package modelfile

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/testkit"
)

// field returns every string or message that has a number in an encoded message.
func field(t *testing.T, encoded []byte, want protowire.Number) (values [][]byte) {
	for len(encoded) > 0 {
		number, _, length := protowire.ConsumeField(encoded)
		testkit.Check(t, protowire.ParseError(length))
		if number == want {
			_, _, tagLength := protowire.ConsumeTag(encoded)
			value, _ := protowire.ConsumeBytes(encoded[tagLength:])
			values = append(values, value)
		}
		encoded = encoded[length:]
	}
	return values
}

// `make parity` runs the graphs in ONNX Runtime.
func TestAnONNXGraphLeadsFromFramesThroughEveryWeightToQ(t *testing.T) {
	for _, head := range nn.HeadNames() {
		m, file := model(head, 4, 2), new(bytes.Buffer)
		testkit.Check(t, m.WriteONNX(file))
		graph := field(t, file.Bytes(), 7)[0]
		constants := map[string][]byte{}
		for _, tensor := range field(t, graph, 5) {
			constants[string(field(t, tensor, 8)[0])] = field(t, tensor, 9)[0]
		}
		last := string(field(t, field(t, graph, 11)[0], 1)[0])
		var used []byte
		for _, node := range field(t, graph, 1) {
			inputs := field(t, node, 1)
			if string(inputs[0]) != last {
				t.Fatalf("%s: a node reads %s after %s", head, inputs[0], last)
			}
			for _, name := range inputs[1:] {
				if slices.ContainsFunc(m.Shape.Tensors(), func(tensor nn.Tensor) bool { return tensor.Name == string(name) }) {
					used = append(used, constants[string(name)]...)
				} else if constants[string(name)] == nil {
					t.Errorf("%s: there is no constant %s", head, name)
				}
			}
			last = string(field(t, node, 2)[0])
		}
		output := string(field(t, field(t, graph, 12)[0], 1)[0])
		if last != output || !bytes.Equal(used, testkit.Must(binary.Append(nil, binary.LittleEndian, m.Weights))(t)) {
			t.Errorf("%s: the graph ends at %s, after %d bytes of weights", head, last, len(used))
		}
	}
}
