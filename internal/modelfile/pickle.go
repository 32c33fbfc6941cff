package modelfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/nlpodyssey/gopickle/pickle"
)

// unpickle builds dictionaries, numbers and descriptions of tensors. It runs nothing from the file:
// the few functions that a state_dict names have stand-ins here, and any other is refused.
func unpickle(data []byte) (value any, err error) {
	if !lengthsFit(data) {
		return nil, errors.New("its index of tensors is damaged: copy it again")
	}
	defer func() {
		if recover() != nil { // gopickle takes the shape of its stack on trust
			err = errors.New("its index of tensors is malformed: copy it again")
		}
	}()
	reader := pickle.NewUnpickler(bytes.NewReader(data))
	reader.FindClass = findStandIn
	reader.PersistentLoad = findStorage
	value, err = reader.Load()
	if err != nil && !errors.Is(err, ErrUnsupported) {
		err = fmt.Errorf("its index of tensors is damaged (%.80q): copy it again", err.Error())
	}
	return value, err
}

func findStandIn(module, name string) (any, error) {
	switch {
	case module == "torch._utils" && name == "_rebuild_tensor_v2":
		return tensorMaker{}, nil
	case module == "torch._utils" && name == "_rebuild_parameter":
		return parameterMaker{}, nil
	case module == "torch" && strings.HasSuffix(name, "Storage"):
		return storageKind(name), nil
	}
	return nil, unsupported("it asks for the Python code %.80q, and nothing in a file is ever run: save only the network's state_dict()", module+"."+name)
}

// Pickle's binary instructions, by what follows them.
var (
	bareOps    = "()012NQRabdelstu}]\x81\x85\x86\x87\x88\x89\x8f\x90\x91\x93\x94"
	fixedBytes = map[byte]int{0x80: 1, 'K': 1, 'h': 1, 'q': 1, 'M': 2, 'J': 4, 'j': 4, 'r': 4, 'G': 8}
	countBytes = map[byte]int{'U': 1, 'C': 1, 0x8a: 1, 0x8c: 1, 'X': 4, 'B': 4, 'T': 4, frameOp: 8} // then that many bytes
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
