package modelfile

// This file has the few messages of onnx.proto that a chain of operators needs. The numbers are
// their fields', with the names beside them.

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// The oldest versions that have all we use, so that most runtimes can read the file.
const (
	onnxIRVersion = 7
	onnxOpset     = 13
)

// TensorProto.DataType.
const (
	onnxFloat = 1
	onnxUint8 = 2
	onnxInt64 = 7
)

type message []byte

func (m message) number(field protowire.Number, value int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) text(field protowire.Number, value string) message {
	return m.bytes(field, []byte(value))
}

// An onnxGraph is a GraphProto in which each node works on the last one's result.
type onnxGraph struct {
	encoded message
	nodes   int
	last    string
}

// then adds a node, with the named constants as further inputs.
func (g *onnxGraph) then(operator string, constants []string, attributes ...message) {
	g.nodes++
	g.addNode(operator, fmt.Sprint(operator, g.nodes), constants, attributes)
}

func (g *onnxGraph) addNode(operator, result string, constants []string, attributes []message) {
	var node message
	for _, input := range slices.Concat([]string{g.last}, constants) {
		node = node.text(1, input) // input
	}
	node = node.text(2, result).text(3, result).text(4, operator) // output, name, op_type
	for _, attribute := range attributes {
		node = node.bytes(5, attribute) // attribute
	}
	g.encoded = g.encoded.bytes(1, node) // node
	g.last = result
}

// floats adds a constant, and returns its name.
func (g *onnxGraph) floats(name string, dims []int, values []float32) string {
	return g.constant(name, onnxFloat, dims, values)
}

func (g *onnxGraph) integers(name string, values []int) string {
	wide := make([]int64, len(values))
	for i, value := range values {
		wide[i] = int64(value)
	}
	return g.constant(name, onnxInt64, []int{len(values)}, wide)
}

func (g *onnxGraph) constant(name string, dataType int, dims []int, values any) string {
	var tensor message
	for _, size := range dims {
		tensor = tensor.number(1, size) // dims
	}
	raw, _ := binary.Append(nil, binary.LittleEndian, values)       // numbers of a fixed size never fail
	tensor = tensor.number(2, dataType).text(8, name).bytes(9, raw) // data_type, name, raw_data
	g.encoded = g.encoded.bytes(5, tensor)                          // initializer
	return name
}

func onnxStart() message { return message{}.number(1, onnxIRVersion).text(2, "breakout") } // ir_version, producer_name

// IsOurONNX reports whether a file starts as those of WriteONNX do.
func IsOurONNX(start []byte) bool { return bytes.HasPrefix(start, onnxStart()) }

// model ends the graph, and wraps it in a ModelProto.
func (g *onnxGraph) model(input, output message, metadata [][2]string) message {
	g.addNode("Identity", onnxOutput, nil, nil)
	graph := g.encoded.text(2, "q_network").bytes(11, input).bytes(12, output)    // name, input, output
	model := onnxStart().bytes(7, graph).bytes(8, message{}.number(2, onnxOpset)) // graph, opset_import.version
	for _, entry := range metadata {
		model = model.bytes(14, message{}.text(1, entry[0]).text(2, entry[1])) // metadata_props
	}
	return model
}

// describeValue is a ValueInfoProto for a batch of any size.
func describeValue(name string, dataType int, dims ...int) message {
	shape := message{}.bytes(1, message{}.text(2, "N")) // dim.dim_param
	for _, size := range dims {
		shape = shape.bytes(1, message{}.number(1, size)) // dim.dim_value
	}
	tensorType := message{}.number(1, dataType).bytes(2, shape)             // elem_type, shape
	return message{}.text(1, name).bytes(2, message{}.bytes(1, tensorType)) // name, type.tensor_type
}

// AttributeProto.AttributeType.
const (
	attributeInt  = 2
	attributeInts = 7
)

func intAttribute(name string, value int) message {
	return message{}.text(1, name).number(3, value).number(20, attributeInt) // name, i, type
}

func intsAttribute(name string, values ...int) message {
	attribute := message{}.text(1, name) // name
	for _, value := range values {
		attribute = attribute.number(8, value) // ints
	}
	return attribute.number(20, attributeInts) // type
}
