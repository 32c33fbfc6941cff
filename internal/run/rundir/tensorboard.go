package rundir

// This file encodes scalar events in TensorBoard's format.

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers in TensorFlow's Event, Summary and Summary.Value messages.
const (
	eventWallTime    = 1
	eventStep        = 2
	eventFileVersion = 3
	eventSummary     = 5
	summaryValue     = 1
	valueTag         = 1
	valueSimple      = 2
)

// A scalar is one point of one curve.
type scalar struct {
	Tag   string
	Value float64
}

// eventsHeader is the record that starts a file.
func eventsHeader(now time.Time) []byte {
	return record(appendBytes(event(now), eventFileVersion, []byte("brain.Event:2")))
}

// scalarsEvent is one record with the values at a step. Values that are not numbers are left out.
func scalarsEvent(now time.Time, step int, scalars []scalar) []byte {
	var summary []byte
	for _, s := range scalars {
		if math.IsNaN(s.Value) {
			continue
		}
		value := protowire.AppendTag(appendBytes(nil, valueTag, []byte(s.Tag)), valueSimple, protowire.Fixed32Type)
		summary = appendBytes(summary, summaryValue, protowire.AppendFixed32(value, math.Float32bits(float32(s.Value))))
	}
	e := protowire.AppendVarint(protowire.AppendTag(event(now), eventStep, protowire.VarintType), uint64(step))
	return record(appendBytes(e, eventSummary, summary))
}

func event(now time.Time) []byte {
	seconds := float64(now.UnixMicro()) / 1e6
	return protowire.AppendFixed64(protowire.AppendTag(nil, eventWallTime, protowire.Fixed64Type), math.Float64bits(seconds))
}

func appendBytes(to []byte, field protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(to, field, protowire.BytesType), value)
}

// record frames data as a TFRecord.
func record(data []byte) []byte {
	r := binary.LittleEndian.AppendUint64(nil, uint64(len(data)))
	r = binary.LittleEndian.AppendUint32(r, maskedCRC(r))
	return binary.LittleEndian.AppendUint32(append(r, data...), maskedCRC(data))
}

func maskedCRC(data []byte) uint32 {
	return bits.RotateLeft32(crc32.Checksum(data, castagnoli), -15) + 0xa282ead8
}
