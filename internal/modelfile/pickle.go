package modelfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/nlpodyssey/gopickle/pickle"
	"github.com/nlpodyssey/gopickle/types"
)

// unpickle builds dictionaries, numbers and descriptions of tensors. It runs nothing from the file:
// the few functions that a state_dict names have stand-ins here, and any other gives an opaque value.
// The first such name is returned, to explain a file in which no network is found.
func unpickle(data []byte) (value any, firstOpaque string, err error) {
	if !lengthsFit(data) {
		return nil, "", errors.New("its index of tensors is damaged: copy it again")
	}
	defer func() {
		if recover() != nil { // gopickle takes the shape of its stack on trust
			err = errors.New("its index of tensors is malformed: copy it again")
		}
	}()
	reader := pickle.NewUnpickler(bytes.NewReader(data))
	reader.FindClass = func(module, name string) (any, error) {
		if standIn := findStandIn(module, name); standIn != nil {
			return standIn, nil
		}
		firstOpaque = cmp.Or(firstOpaque, module+"."+name)
		return &opaque{name: module + "." + name}, nil
	}
	reader.PersistentLoad = findStorage
	value, err = reader.Load()
	if err != nil {
		err = fmt.Errorf("its index of tensors is damaged (%.80q): copy it again", err.Error())
	}
	return value, firstOpaque, err
}

func findStandIn(module, name string) any {
	switch {
	case module == "torch._utils" && name == "_rebuild_tensor_v2":
		return tensorMaker{}
	case module == "torch._utils" && name == "_rebuild_parameter":
		return parameterMaker{}
	case module == "torch" && strings.HasSuffix(name, "Storage"):
		return storageKind(name)
	}
	return nil
}

// An opaque stands for any Python class, function or object, such as a deque or a NumPy number. It
// forgets all that is done to it but the items that it is given as a dictionary.
type opaque struct {
	name string
	types.Dict
}

func (o *opaque) Call(...any) (any, error)  { return &opaque{name: o.name}, nil }
func (o *opaque) PyNew(...any) (any, error) { return o.Call() }
func (*opaque) PySetState(any) error        { return nil }
func (*opaque) Append(any)                  {}
func (*opaque) Add(any)                     {}

// Pickle's binary instructions, by what follows them.
var (
	bareOps    = "()012NQRabdelstu}]\x81\x85\x86\x87\x88\x89\x8f\x90\x91\x92\x93\x94"
	fixedBytes = map[byte]int{0x80: 1, 'K': 1, 'h': 1, 'q': 1, 'M': 2, 'J': 4, 'j': 4, 'r': 4, 'G': 8}
	countBytes = map[byte]int{'U': 1, 'C': 1, 0x8a: 1, 0x8c: 1, 'X': 4, 'B': 4, 'T': 4, 0x8b: 4, 0x8d: 8, 0x8e: 8, 0x96: 8, frameOp: 8} // then that many bytes
)

const (
	stopOp   = '.'
	globalOp = 'c'  // two lines follow
	frameOp  = 0x95 // the bytes that it counts are more instructions
)

// lengthsFit reports whether every length in a pickle lies within it. gopickle would allocate any
// length before it reads.
func lengthsFit(data []byte) bool {
	for len(data) > 0 {
		op, rest := data[0], data[1:]
		skip := fixedBytes[op] + countBytes[op]
		switch {
		case op == stopOp:
			return true
		case op == globalOp:
			_, rest, _ = bytes.Cut(rest, []byte("\n"))
			_, rest, _ = bytes.Cut(rest, []byte("\n"))
		case skip > len(rest), skip == 0 && strings.IndexByte(bareOps, op) < 0:
			return false
		case countBytes[op] > 0:
			var count [8]byte
			copy(count[:], rest[:skip])
			length := binary.LittleEndian.Uint64(count[:])
			if length > uint64(len(rest)-skip) {
				return false
			}
			if op != frameOp {
				skip += int(length)
			}
		}
		data = rest[skip:]
	}
	return false
}
