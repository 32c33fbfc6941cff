package modelfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/nlpodyssey/gopickle/types"

	"github.com/breakout/breakout/internal/nn"
)

// torchIndex is the pickle in a file of torch.save. It says where each tensor lies in the file's storages.
const torchIndex = "data.pkl"

// torchFile is an open file of torch.save, of which only the index has been read.
type torchFile struct {
	archive
	tensors map[string]*torchTensor
}

// A torchTensor is a view of a storage.
type torchTensor struct {
	storage       torchStorage
	offset        int
	dims, strides []int
}

type torchStorage struct {
	kind storageKind
	key  string
}

// storageKind is a name such as FloatStorage.
type storageKind string

func openTorch(a archive) (*torchFile, error) {
	if a.find("constants.pkl") != nil {
		return nil, unsupported("it is a TorchScript program: save the network's state_dict() instead")
	}
	if order, err := a.unpack("byteorder", 16); err == nil && string(order) != "little" {
		return nil, unsupported("it was saved on a big-endian machine: load it and save it again on this one")
	}
	index, err := a.unpack(torchIndex, maxHeaderBytes)
	if err != nil {
		return nil, err
	}
	saved, err := unpickle(index)
	if err != nil {
		return nil, err
	}
	f := &torchFile{a, map[string]*torchTensor{}}
	for name, value := range entries(saved) {
		if tensor, ok := value.(*torchTensor); ok {
			f.tensors[name] = tensor
		}
		// People wrap a state_dict in a dictionary, beside their settings.
		for inner, value := range entries(value) {
			if len(f.tensors) > maxTensors {
				return nil, unsupported("it has more than %d tensors, so it is another network; %s", maxTensors, readable)
			}
			if tensor, ok := value.(*torchTensor); ok {
				f.tensors[name+"."+inner] = tensor
			}
		}
	}
	return f, nil
}

const (
	maxTensors   = 1000
	maxNameBytes = 200
)

// entries gives the first entries of a Python dictionary that have names, and none for anything else.
func entries(dictionary any) map[string]any {
	named := map[string]any{}
	add := func(key, value any) {
		if name, ok := key.(string); ok && len(name) <= maxNameBytes {
			named[name] = value
		}
	}
	switch d := dictionary.(type) {
	case *types.Dict:
		for _, entry := range (*d)[:min(d.Len(), maxTensors)] {
			add(entry.Key, entry.Value)
		}
	case *types.OrderedDict:
		for at, n := d.List.Front(), 0; at != nil && n < maxTensors; at, n = at.Next(), n+1 {
			entry := at.Value.(*types.OrderedDictEntry)
			add(entry.Key, entry.Value)
		}
	}
	return named
}

func (f *torchFile) dims() map[string][]int {
	all := map[string][]int{}
	for name, tensor := range f.tensors {
		all[name] = tensor.dims
	}
	return all
}

func (f *torchFile) read(tensors []nn.Tensor) (weights []float32, err error) {
	var (
		storage []byte
		key     string
	)
	for _, t := range tensors {
		view := f.tensors[t.Name]
		if view.storage.kind != "FloatStorage" {
			return nil, unsupported("tensor %s is in a %.32s, and must be float32: call .float() on the network and save it again", t.Name, view.storage.kind)
		}
		if storage == nil || view.storage.key != key {
			key = view.storage.key
			if storage, err = f.unpack("data/"+key, MaxBytes); err != nil {
				return nil, err
			}
		}
		if !view.fitsIn(len(storage) / 4) {
			return nil, fmt.Errorf("it is damaged: tensor %s reaches outside its storage; copy it again", t.Name)
		}
		weights = view.appendTo(weights, storage, 0, view.offset)
	}
	return weights, nil
}

func (t *torchTensor) fitsIn(floats int) bool {
	last := t.offset
	for axis, stride := range t.strides {
		if stride < 0 || stride > floats {
			return false
		}
		last += (t.dims[axis] - 1) * stride
	}
	return t.offset >= 0 && t.offset < floats && last < floats
}

// appendTo follows the strides, since a network trained channels-last is saved that way.
func (t *torchTensor) appendTo(weights []float32, storage []byte, axis, at int) []float32 {
	if axis == len(t.dims) {
		return append(weights, math.Float32frombits(binary.LittleEndian.Uint32(storage[4*at:])))
	}
	for i := range t.dims[axis] {
		weights = t.appendTo(weights, storage, axis+1, at+i*t.strides[axis])
	}
	return weights
}

var errBadTensor = errors.New("a tensor's description is malformed")

// findStorage reads the tuple ("storage", kind, key, device, size).
func findStorage(id any) (any, error) {
	parts, ok := id.(*types.Tuple)
	if !ok || parts.Len() < 3 {
		return nil, errBadTensor
	}
	kind, hasKind := parts.Get(1).(storageKind)
	key, hasKey := parts.Get(2).(string)
	if !hasKind || !hasKey {
		return nil, errBadTensor
	}
	return torchStorage{kind, key}, nil
}

// tensorMaker stands in for torch._utils._rebuild_tensor_v2(storage, offset, dims, strides, …).
type tensorMaker struct{}

func (tensorMaker) Call(args ...any) (any, error) {
	if len(args) < 4 {
		return nil, errBadTensor
	}
	storage, hasStorage := args[0].(torchStorage)
	offset, hasOffset := args[1].(int)
	dims, hasDims := integers(args[2])
	strides, hasStrides := integers(args[3])
	if !hasStorage || !hasOffset || !hasDims || !hasStrides || len(dims) != len(strides) {
		return nil, errBadTensor
	}
	return &torchTensor{storage, offset, dims, strides}, nil
}

// parameterMaker stands in for torch._utils._rebuild_parameter(tensor, …).
type parameterMaker struct{}

func (parameterMaker) Call(args ...any) (any, error) {
	if len(args) == 0 {
		return nil, errBadTensor
	}
	return args[0], nil
}

func integers(value any) (all []int, ok bool) {
	const maxAxes = 8
	tuple, ok := value.(*types.Tuple)
	if !ok || tuple.Len() > maxAxes {
		return nil, false
	}
	for _, item := range *tuple {
		n, ok := item.(int)
		if !ok {
			return nil, false
		}
		all = append(all, n)
	}
	return all, true
}
