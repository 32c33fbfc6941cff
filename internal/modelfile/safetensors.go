// Package modelfile takes weights in and out of files, as safetensors of float32. Equal contents give
// equal bytes, and reading allocates no more than the file's size.
package modelfile

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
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

// Write writes the tensors, which lie side by side in weights.
func Write(w io.Writer, metadata map[string]string, tensors []nn.Tensor, weights []float32) error {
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
	return WriteFloats(w, weights)
}

// File is an open file whose header has been read.
type File struct {
	Metadata map[string]string
	entries  map[string]json.RawMessage
	data     *io.SectionReader
}

var errForeign = errors.New("it is not a safetensors file")

// Open reads the header of a file of the given size.
func Open(r io.ReaderAt, size int64) (*File, error) {
	var start [9]byte
	if _, err := r.ReadAt(start[:], 0); err != nil {
		return nil, fmt.Errorf("it is cut short, at %d bytes", size)
	}
	length := binary.LittleEndian.Uint64(start[:])
	if start[8] != '{' || length > maxHeaderBytes {
		return nil, errForeign
	}
	header := make([]byte, length)
	if _, err := r.ReadAt(header, 8); err != nil {
		return nil, fmt.Errorf("it is cut short, at %d bytes", size)
	}
	f := &File{data: io.NewSectionReader(r, 8+int64(length), size-8-int64(length))}
	err := json.Unmarshal(header, &f.entries)
	if raw, ok := f.entries[metadataKey]; ok && err == nil {
		err = json.Unmarshal(raw, &f.Metadata)
		delete(f.entries, metadataKey)
	}
	if err != nil {
		return nil, fmt.Errorf("its header is damaged: %w", err)
	}
	return f, nil
}

// Read returns the file's tensors side by side. They must be exactly the given ones.
func (f *File) Read(tensors []nn.Tensor) ([]float32, error) {
	starts, total := make([]int64, len(tensors)), 0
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
		starts[i], total = e.Offsets[0], total+t.Size()
	}
	switch want := 4 * int64(total); {
	case len(f.entries) != len(tensors):
		return nil, fmt.Errorf("it has %d tensors, and this network has %d", len(f.entries), len(tensors))
	case f.data.Size() < want:
		return nil, fmt.Errorf("it is cut short, by %d bytes", want-f.data.Size())
	case f.data.Size() > want:
		return nil, fmt.Errorf("it is damaged: %d bytes follow its tensors", f.data.Size()-want)
	}
	weights := make([]float32, total)
	for i, t := range tensors {
		if err := ReadFloats(io.NewSectionReader(f.data, starts[i], 4*int64(t.Size())), t.Of(weights)); err != nil {
			return nil, fmt.Errorf("cannot read tensor %s: %w", t.Name, err)
		}
	}
	return weights, nil
}

const floatsAtOnce = 4096

// WriteFloats writes little-endian floats through a small buffer.
func WriteFloats(w io.Writer, values []float32) error {
	buffer := make([]byte, 4*floatsAtOnce)
	for part := range slices.Chunk(values, floatsAtOnce) {
		for i, v := range part {
			binary.LittleEndian.PutUint32(buffer[4*i:], math.Float32bits(v))
		}
		if _, err := w.Write(buffer[:4*len(part)]); err != nil {
			return err
		}
	}
	return nil
}

// ReadFloats fills values with what WriteFloats wrote.
func ReadFloats(r io.Reader, values []float32) error {
	buffer := make([]byte, 4*floatsAtOnce)
	for part := range slices.Chunk(values, floatsAtOnce) {
		if _, err := io.ReadFull(r, buffer[:4*len(part)]); err != nil {
			return err
		}
		for i := range part {
			part[i] = math.Float32frombits(binary.LittleEndian.Uint32(buffer[4*i:]))
		}
	}
	return nil
}
