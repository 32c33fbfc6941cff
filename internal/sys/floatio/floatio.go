// Package floatio streams little-endian float32s. Package binary would copy a whole slice first.
package floatio

import (
	"encoding/binary"
	"io"
	"math"
	"slices"
)

const floatsAtOnce = 4096

// Write writes little-endian floats through a small buffer.
func Write(w io.Writer, values []float32) error {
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

// Read fills values with what Write wrote.
func Read(r io.Reader, values []float32) error {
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
