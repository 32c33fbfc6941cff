package modelfile

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"

	"github.com/breakout/breakout/internal/nn"
)

const (
	maxHeaderBytes = 1 << 20
	metadataKey    = "__metadata__"
)

type entry struct {
	Type    string   `json:"dtype"`
	Dims    []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

// writeSafetensors writes the tensors, which lie side by side in weights.
func writeSafetensors(w io.Writer, metadata map[string]string, tensors []nn.Tensor, weights []float32) error {
	entries := map[string]any{metadataKey: metadata}
	for _, t := range tensors {
		entries[t.Name] = entry{"F32", t.Dims, [2]int64{4 * int64(t.Offset), 4 * int64(t.Offset+t.Size())}}
	}
	header, err := json.Marshal(entries)
	if err != nil {
		return err
	}
	for len(header)%8 != 0 {
		header = append(header, ' ')
	}
	if _, err := w.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, weights)
}

// safetensors is an open file whose header has been read. Reading it allocates no more than its size.
type safetensors struct {
	metadata map[string]string
	entries  map[string]json.RawMessage
	data     *io.SectionReader
}

var errNotSafetensors = errors.New("it is not a safetensors file")

// openSafetensors reads the header of a file of the given size.
func openSafetensors(r io.ReaderAt, size int64) (*safetensors, error) {
	var start [9]byte
	if _, err := r.ReadAt(start[:], 0); err != nil {
		return nil, fmt.Errorf("it is cut short, at %d bytes", size)
	}
	length := binary.LittleEndian.Uint64(start[:])
	if start[8] != '{' || length > maxHeaderBytes {
		return nil, errNotSafetensors
	}
	header := make([]byte, length)
	if _, err := r.ReadAt(header, 8); err != nil {
		return nil, fmt.Errorf("it is cut short, at %d bytes", size)
	}
	f := &safetensors{data: io.NewSectionReader(r, 8+int64(length), size-8-int64(length))}
	err := json.Unmarshal(header, &f.entries)
	if raw, ok := f.entries[metadataKey]; ok && err == nil {
		err = json.Unmarshal(raw, &f.metadata)
		delete(f.entries, metadataKey)
	}
	if err != nil {
		return nil, fmt.Errorf("its header is damaged: %w", err)
	}
	return f, f.unwrapNames()
}

// wrappers is what torch.compile and DataParallel put before the name of every tensor.
var wrappers = regexp.MustCompile(`^((_orig_mod|module)\.)+`)

func (f *safetensors) unwrapNames() error {
	plain := map[string]json.RawMessage{}
	for name, entry := range f.entries {
		plain[wrappers.ReplaceAllString(name, "")] = entry
	}
	if len(plain) != len(f.entries) {
		return errors.New("two of its tensors have one name, but for a prefix")
	}
	f.entries = plain
	return nil
}

// list goes by name, since the format has no order. The size of a damaged entry is nil, and read refuses it.
func (f *safetensors) list() (all []nn.Tensor) {
	for _, name := range slices.Sorted(maps.Keys(f.entries)) {
		var e entry
		_ = json.Unmarshal(f.entries[name], &e)
		all = append(all, nn.Tensor{Name: name, Dims: e.Dims})
	}
	return all
}

// A stored tensor has a place in the file's data.
type stored struct {
	nn.Tensor
	element    elementType
	start, end int64
}

func (f *safetensors) locate(t nn.Tensor) (stored, error) {
	var e entry
	if err := json.Unmarshal(f.entries[t.Name], &e); err != nil {
		return stored{}, fmt.Errorf("tensor %s is missing or damaged", t.Name)
	}
	element, known := elementNamed(e.Type)
	if !known || !slices.Equal(e.Dims, t.Dims) {
		return stored{}, fmt.Errorf("tensor %s is %.8s %v, and must be F32 %v", t.Name, e.Type, e.Dims, t.Dims)
	}
	if e.Offsets[0] < 0 || e.Offsets[1] < e.Offsets[0] || e.Offsets[1]-e.Offsets[0] != int64(element.bytes*t.Size()) {
		return stored{}, fmt.Errorf("tensor %s has damaged offsets", t.Name)
	}
	return stored{t, element, e.Offsets[0], e.Offsets[1]}, nil
}

// read returns some of the file's tensors side by side.
func (f *safetensors) read(tensors []nn.Tensor) ([]float32, error) {
	var all []stored
	var totalBytes int64
	total := 0
	for _, t := range tensors {
		s, err := f.locate(t)
		if err != nil {
			return nil, err
		}
		all = append(all, s)
		totalBytes += s.end - s.start
		total += t.Size()
	}
	whole := len(f.entries) == len(tensors)
	switch {
	case f.data.Size() < totalBytes:
		return nil, fmt.Errorf("it is cut short, by %d bytes", totalBytes-f.data.Size())
	case f.data.Size() > totalBytes && whole:
		return nil, fmt.Errorf("it is damaged: %d bytes follow its tensors", f.data.Size()-totalBytes)
	}
	if err := checkTiling(all); err != nil && whole {
		return nil, err
	}
	weights := make([]float32, total)
	for _, s := range all {
		data := make([]byte, s.end-s.start)
		if _, err := f.data.ReadAt(data, s.start); err != nil {
			return nil, fmt.Errorf("cannot read tensor %s: %w", s.Name, err)
		}
		part := s.Of(weights)
		for i := range part {
			part[i] = s.element.decode(data[i*s.element.bytes:])
		}
	}
	return weights, nil
}

// checkTiling holds the tensors to the format's rule that they neither overlap nor leave a gap.
func checkTiling(all []stored) error {
	var end int64
	for _, s := range slices.SortedFunc(slices.Values(all), func(a, b stored) int { return cmp.Compare(a.start, b.start) }) {
		if s.start != end {
			return fmt.Errorf("it is damaged: tensor %s overlaps another, or has a gap before it", s.Name)
		}
		end = s.end
	}
	return nil
}
