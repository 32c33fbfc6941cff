package rundir

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
	"testing"

	"github.com/breakout/breakout/internal/testkit"
)

func encoded(t testing.TB) []byte {
	var file bytes.Buffer
	testkit.Check(t, encodeCheckpoint(&file, []int{1, 2}, func(w io.Writer) error {
		_, err := io.WriteString(w, "body")
		return err
	}))
	return file.Bytes()
}

func decode(file []byte) (header []int, body []byte, err error) {
	err = decodeCheckpoint(bytes.NewReader(file), int64(len(file)), &header, func(r io.Reader) (err error) {
		body, err = io.ReadAll(r)
		return err
	})
	return header, body, err
}

func TestEveryCutAndEveryFlippedBitIsNoticed(t *testing.T) {
	file := encoded(t)
	if header, body, err := decode(file); err != nil || !slices.Equal(header, []int{1, 2}) || string(body) != "body" {
		t.Fatalf("got %v, %q and error %v", header, body, err)
	}
	for bit := range 8 * len(file) {
		flipped := slices.Clone(file)
		flipped[bit/8] ^= 1 << (bit % 8)
		for _, bad := range [][]byte{flipped, file[:bit/8]} {
			if _, body, err := decode(bad); err == nil || body != nil {
				t.Fatalf("%q was read", bad)
			}
		}
	}
}

// The input gets a right checksum, or nothing behind that check would be reached.
func FuzzCheckpoint(f *testing.F) {
	file := encoded(f)
	f.Add(file[:len(file)-crc32.Size])
	f.Fuzz(func(t *testing.T, data []byte) {
		_, body, err := decode(binary.LittleEndian.AppendUint32(slices.Clone(data), crc32.Checksum(data, castagnoli)))
		if err == nil && !bytes.HasSuffix(data, body) {
			t.Errorf("the body %q is not the file's end", body)
		}
	})
}
