package rundir

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"

	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/sys/errkind"
)

// A checkpoint is the magic, the version, the header's length, a JSON header, the trainer's body,
// and the CRC-32C of all that. Numbers are little-endian and 32 bits long.
const (
	checkpointMagic   = "breakout-ckpt\r\n\x00"
	checkpointVersion = 3 // the header and the agent's state tell how the earlier ones are read
	preambleBytes     = len(checkpointMagic) + 8
	maxHeaderBytes    = 4 << 20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// WriteCheckpoint replaces the checkpoint, or on failure leaves the last one as it was.
func (d *Dir) WriteCheckpoint(header any, body func(io.Writer) error) error {
	return d.Write(CheckpointFile, func(w io.Writer) error { return encodeCheckpoint(w, header, body) })
}

func encodeCheckpoint(w io.Writer, header any, body func(io.Writer) error) error {
	text, err := json.Marshal(header)
	if err != nil {
		return err
	}
	start := binary.LittleEndian.AppendUint32([]byte(checkpointMagic), checkpointVersion)
	start = binary.LittleEndian.AppendUint32(start, uint32(len(text)))
	sum := crc32.New(castagnoli)
	summed := io.MultiWriter(w, sum)
	if _, err := summed.Write(append(start, text...)); err != nil {
		return err
	}
	if err := body(summed); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, sum.Sum32())
}

// ReadCheckpoint verifies the whole file, decodes its header, and then calls body.
func (d *Dir) ReadCheckpoint(header any, maxBodyBytes int, body func(io.Reader) error) error {
	file, size, err := d.OpenInput(CheckpointFile, "checkpoint", int64(maxBodyBytes+maxHeaderBytes))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing, and the run cannot go on without it: %s", d.File(CheckpointFile), d.startAgain())
	}
	if err != nil {
		return err
	}
	defer file.Close()
	err = decodeCheckpoint(file, size, header, body)
	if errors.Is(err, errDamaged) {
		err = fmt.Errorf("%w; %s", err, d.startAgain())
	}
	if err != nil {
		return fmt.Errorf("cannot resume from %s: %w", d.File(CheckpointFile), err)
	}
	return nil
}

// A glimpse is the part of a checkpoint's header that is of use without the rest.
type glimpse struct {
	Config config.Values
	State  *Stage
}

// checkpointHeader reads only the header, unverified. It is empty if that cannot be read.
func (d *Dir) checkpointHeader() (header glimpse) {
	file, _, err := d.OpenInput(CheckpointFile, "checkpoint", math.MaxInt64)
	if err != nil {
		return glimpse{}
	}
	defer file.Close()
	if json.NewDecoder(io.NewSectionReader(file, int64(preambleBytes), maxHeaderBytes)).Decode(&header) != nil {
		return glimpse{}
	}
	return header
}

var errDamaged = errors.New("damaged")

func decodeCheckpoint(file io.ReaderAt, size int64, header any, body func(io.Reader) error) error {
	var start [preambleBytes]byte
	var end [crc32.Size]byte
	if size < int64(len(start)+len(end)) {
		return errkind.Errorf(errDamaged, "it is cut short, at %d bytes", size)
	}
	summed := size - int64(len(end))
	_, startErr := file.ReadAt(start[:], 0)
	_, endErr := file.ReadAt(end[:], summed)
	if err := errors.Join(startErr, endErr); err != nil {
		return err
	}
	if string(start[:len(checkpointMagic)]) != checkpointMagic {
		return errkind.Errorf(errDamaged, "it is not a breakout checkpoint")
	}
	if version := binary.LittleEndian.Uint32(start[len(checkpointMagic):]); version < 1 || version > checkpointVersion {
		return fmt.Errorf("it has version %d, and this build reads up to %d; upgrade breakout", version, checkpointVersion)
	}
	sum := crc32.New(castagnoli)
	if _, err := io.Copy(sum, io.NewSectionReader(file, 0, summed)); err != nil {
		return err
	}
	length := binary.LittleEndian.Uint32(start[len(checkpointMagic)+4:])
	if sum.Sum32() != binary.LittleEndian.Uint32(end[:]) || length > maxHeaderBytes {
		return errkind.Errorf(errDamaged, "it is cut short or corrupt: its checksum is wrong")
	}

	rest := bufio.NewReaderSize(io.NewSectionReader(file, int64(len(start)), summed-int64(len(start))), 1<<16)
	text, err := io.ReadAll(io.LimitReader(rest, int64(length)))
	if err == nil {
		err = json.Unmarshal(text, header)
	}
	if err != nil {
		return errkind.Errorf(errDamaged, "its header is corrupt (%w)", err)
	}
	return body(rest)
}
