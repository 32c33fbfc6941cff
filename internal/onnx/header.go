package onnx

// This file reads the few fields of onnx.proto that say what a file takes, so that a wrong one is
// refused before any runtime is fetched. The numbers are the fields', with the names beside them.

import (
	"errors"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Looks reports whether a file starts as an ONNX file does, with its version. A safetensors file can start so too.
func Looks(start []byte) bool {
	return len(start) > 8 && start[0] == 0x08 && start[1] < 0x40 && start[8] != '{'
}

type header struct {
	version  uint64
	inputs   []value // without the constants, which old files list too
	outputs  []value
	metadata map[string]string
	external bool // some of its tensors lie in other files
}

// A value is a graph's input or output.
type value struct {
	name     string
	dataType uint64  // 0 unless it is a tensor
	dims     []int64 // -1 where the size is left open
}

var errDamaged = errors.New("it is an ONNX file that is cut short or damaged: copy it again")

// A reader keeps its first error, so that the code can follow the format's nesting.
type reader struct{ err error }

// each calls visit for each field of a message, with its bytes or its number.
func (r *reader) each(message []byte, visit func(field protowire.Number, data []byte, number uint64)) {
	for len(message) > 0 && r.err == nil {
		field, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			r.err = errDamaged
			return
		}
		_, _, tagLength := protowire.ConsumeTag(message)
		var data []byte
		var number uint64
		switch kind {
		case protowire.BytesType:
			data, _ = protowire.ConsumeBytes(message[tagLength:])
		case protowire.VarintType:
			number, _ = protowire.ConsumeVarint(message[tagLength:])
		}
		visit(field, data, number)
		message = message[length:]
	}
}

// all lists the messages that lie at a path of fields.
func (r *reader) all(message []byte, path ...protowire.Number) (found [][]byte) {
	if len(path) == 0 {
		return [][]byte{message}
	}
	r.each(message, func(field protowire.Number, data []byte, _ uint64) {
		if field == path[0] {
			found = append(found, r.all(data, path[1:]...)...)
		}
	})
	return found
}

func (r *reader) text(message []byte, field protowire.Number) string {
	return string(slices.Concat(r.all(message, field)...))
}

func (r *reader) number(message []byte, wanted protowire.Number) (found uint64) {
	r.each(message, func(field protowire.Number, _ []byte, number uint64) {
		if field == wanted {
			found = number
		}
	})
	return found
}

func readHeader(model []byte) (h header, err error) {
	var r reader
	h.version = r.number(model, 1) // ir_version
	h.metadata = map[string]string{}
	for _, entry := range r.all(model, 14) { // metadata_props
		h.metadata[r.text(entry, 1)] = r.text(entry, 2)
	}
	constants := map[string]bool{}
	for _, name := range r.all(model, 7, 5, 8) { // graph.initializer.name
		constants[string(name)] = true
	}
	for _, input := range r.all(model, 7, 11) { // graph.input
		if v := r.value(input); !constants[v.name] {
			h.inputs = append(h.inputs, v)
		}
	}
	for _, output := range r.all(model, 7, 12) { // graph.output
		h.outputs = append(h.outputs, r.value(output))
	}
	h.external = r.refersOutside(model, "model", 0)
	if r.err == nil && len(h.outputs) == 0 {
		r.err = errDamaged
	}
	return h, r.err
}

func (r *reader) value(info []byte) value {
	v := value{name: r.text(info, 1)}
	for _, tensor := range r.all(info, 2, 1) { // type.tensor_type
		v.dataType = r.number(tensor, 1)          // elem_type
		for _, dim := range r.all(tensor, 2, 1) { // shape.dim
			size := int64(r.number(dim, 1)) // dim_value
			if size < 1 {
				size = -1
			}
			v.dims = append(v.dims, size)
		}
	}
	return v
}

// leadsToTensors has, for each kind of message, the fields under which a tensor can lie, and their kinds.
var leadsToTensors = map[string]map[protowire.Number]string{
	"model":     {7: "graph", 20: "training", 25: "function"},
	"training":  {1: "graph", 2: "graph"},
	"function":  {7: "node", 11: "attribute"},
	"graph":     {1: "node", 5: "tensor", 15: "sparse"},
	"node":      {5: "attribute"},
	"attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
	"sparse":    {1: "tensor", 2: "tensor"},
}

func (r *reader) refersOutside(message []byte, kind string, depth int) (found bool) {
	const deepest = 100 // protobuf's own limit
	if depth > deepest {
		r.err = errDamaged
	}
	r.each(message, func(field protowire.Number, data []byte, number uint64) {
		if inner, leads := leadsToTensors[kind][field]; leads {
			found = r.refersOutside(data, inner, depth+1) || found
		}
		found = found || kind == "tensor" && field == 14 && number != 0 // data_location
	})
	return found
}
