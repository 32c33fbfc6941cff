package modelfile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/nlpodyssey/gopickle/types"

	"github.com/breakout/breakout/internal/nn"
)

// torchIndex is the pickle in a file of torch.save. It says where each tensor lies in the file's storages.
const torchIndex = "data.pkl"

// torchFile is an open file of torch.save, of which only the index has been read.
type torchFile struct {
	archive
	tensors map[string]*torchTensor
	listed  []nn.Tensor
	visits  int // by collect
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

const (
	// maxIndexBytes leaves room for the lists of scores that people save beside their weights.
	maxIndexBytes = 16 << 20
	maxNameBytes  = 200
	maxEntries    = 1000 // that are looked at in one dictionary or list
	maxVisits     = 100_000
	maxDepth      = 4
)

// openTorch also returns what was pickled.
func openTorch(a archive) (_ *torchFile, saved any, err error) {
	if a.find("constants.pkl") != nil {
		return nil, nil, unsupported("it is a TorchScript program: save the network's state_dict() instead.\n%s", exportRecipe)
	}
	if order, err := a.unpack("byteorder", 16); err == nil && string(order) != "little" {
		return nil, nil, unsupported("it was saved on a big-endian machine: load it and save it again on this one")
	}
	index, err := a.unpack(torchIndex, maxIndexBytes)
	if err != nil {
		return nil, nil, err
	}
	saved, firstOpaque, err := unpickle(index)
	if err != nil {
		return nil, nil, err
	}
	f := &torchFile{archive: a, tensors: map[string]*torchTensor{}}
	f.collect(saved, "", 0)
	if firstOpaque != "" && !slices.ContainsFunc(f.listed, func(t nn.Tensor) bool { return len(t.Dims) > 1 }) {
		return nil, nil, unsupported("it asks for the Python code %.80q, and nothing in a file is ever run: save the network's state_dict().\n%s", firstOpaque, exportRecipe)
	}
	return f, saved, nil
}

// collect finds the tensors, which people wrap in dictionaries and lists beside their settings.
func (f *torchFile) collect(container any, prefix string, depth int) {
	all := entries(container)
	f.visits += len(all)
	for _, e := range all {
		name := prefix + e.name
		if tensor, ok := e.value.(*torchTensor); ok && f.tensors[name] == nil {
			f.tensors[name] = tensor
			f.listed = append(f.listed, nn.Tensor{Name: name, Dims: tensor.dims})
		} else if depth < maxDepth && f.visits < maxVisits {
			f.collect(e.value, name+".", depth+1)
		}
	}
}

type namedValue struct {
	name  string
	value any
}

// entries gives the first of a dictionary's values that have names, or of a short list's by their
// places. Anything else has none.
func entries(container any) (all []namedValue) {
	add := func(key, value any) {
		if name, ok := key.(string); ok && len(name) <= maxNameBytes {
			all = append(all, namedValue{name, value})
		}
	}
	switch c := container.(type) {
	case *opaque:
		return entries(&c.Dict)
	case *types.Tuple:
		return entries(new(types.List(*c)))
	case *types.List:
		const mostNetworks = 8
		for i, value := range (*c)[:min(c.Len(), mostNetworks)] {
			add(fmt.Sprint(i), value)
		}
	case *types.Dict:
		for _, entry := range (*c)[:min(c.Len(), maxEntries)] {
			add(entry.Key, entry.Value)
		}
	case *types.OrderedDict:
		for at, n := c.List.Front(), 0; at != nil && n < maxEntries; at, n = at.Next(), n+1 {
			entry := at.Value.(*types.OrderedDictEntry)
			add(entry.Key, entry.Value)
		}
	}
	return all
}

func (f *torchFile) list() []nn.Tensor { return f.listed }

func (f *torchFile) read(tensors []nn.Tensor) (weights []float32, err error) {
	var (
		storage []byte
		key     string
	)
	for _, t := range tensors {
		view := f.tensors[t.Name]
		element, known := elementNamed(string(view.storage.kind))
		if !known {
			return nil, unsupported("tensor %s is in a %.32s, and must hold floats: call .float() on the network and save it again", t.Name, view.storage.kind)
		}
		if storage == nil || view.storage.key != key {
			key = view.storage.key
			if storage, err = f.unpack("data/"+key, MaxBytes); err != nil {
				return nil, err
			}
		}
		if !view.fitsIn(len(storage) / element.bytes) {
			return nil, fmt.Errorf("it is damaged: tensor %s reaches outside its storage; copy it again", t.Name)
		}
		weights = view.appendTo(weights, storage, element, 0, view.offset)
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
func (t *torchTensor) appendTo(weights []float32, storage []byte, element elementType, axis, at int) []float32 {
	if axis == len(t.dims) {
		return append(weights, element.decode(storage[element.bytes*at:]))
	}
	for i := range t.dims[axis] {
		weights = t.appendTo(weights, storage, element, axis+1, at+i*t.strides[axis])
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
