package modelfile

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/sys/floatio"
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
	return floatio.Write(w, weights)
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

// dims gives each tensor's size. That of a damaged entry is nil, and read refuses it.
func (f *safetensors) dims() map[string][]int {
	all := map[string][]int{}
	for name, raw := range f.entries {
		var e entry
		_ = json.Unmarshal(raw, &e)
		all[name] = e.Dims
	}
	return all
}

// read returns some of the file's tensors side by side.
func (f *safetensors) read(tensors []nn.Tensor) ([]float32, error) {
	starts := make([]int64, len(tensors))
	total := 0
	for i, t := range tensors {
		var e entry
		if err := json.Unmarshal(f.entries[t.Name], &e); err != nil {
			return nil, fmt.Errorf("tensor %s is missing or damaged", t.Name)
		}
		if e.Type != "F32" || !slices.Equal(e.Dims, t.Dims) {
			return nil, fmt.Errorf("tensor %s is %.8s %v, and must be F32 %v", t.Name, e.Type, e.Dims, t.Dims)
		}
		if e.Offsets[0] < 0 || e.Offsets[1] < e.Offsets[0] || e.Offsets[1]-e.Offsets[0] != 4*int64(t.Size()) {
			return nil, fmt.Errorf("tensor %s has damaged offsets", t.Name)
		}
		starts[i] = e.Offsets[0]
		total += t.Size()
	}
	whole := len(f.entries) == len(tensors)
	switch want := 4 * int64(total); {
	case f.data.Size() < want:
		return nil, fmt.Errorf("it is cut short, by %d bytes", want-f.data.Size())
	case f.data.Size() > want && whole:
		return nil, fmt.Errorf("it is damaged: %d bytes follow its tensors", f.data.Size()-want)
	}
	if err := checkTiling(tensors, starts); err != nil && whole {
		return nil, err
	}
	weights := make([]float32, total)
	for i, t := range tensors {
		if err := floatio.Read(io.NewSectionReader(f.data, starts[i], 4*int64(t.Size())), t.Of(weights)); err != nil {
			return nil, fmt.Errorf("cannot read tensor %s: %w", t.Name, err)
		}
	}
	return weights, nil
}

// checkTiling holds the tensors to the format's rule that they neither overlap nor leave a gap.
func checkTiling(tensors []nn.Tensor, starts []int64) error {
	var end int64
	for _, start := range slices.Sorted(slices.Values(starts)) {
		t := tensors[slices.Index(starts, start)]
		if start != end {
			return fmt.Errorf("it is damaged: tensor %s overlaps another, or has a gap before it", t.Name)
		}
		end += 4 * int64(t.Size())
	}
	return nil
}
