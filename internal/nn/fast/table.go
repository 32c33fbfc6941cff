package fast

import (
	"math/bits"
	"slices"
)

// A table gives equal keys equal ids, in order of first occurrence. A hash only proposes a match:
// the keys are always compared.
type table struct {
	slots         []uint64 // hash<<32 | id+1
	count, filled int      // ids and slots in use
}

const (
	firstSlots  = 256
	slotsPerKey = 3 // at least, so that most searches end at their first slot
)

func (t *table) reset() {
	if t.slots == nil {
		t.slots = make([]uint64, firstSlots)
	}
	clear(t.slots)
	t.count = 0
	t.filled = 0
}

// intern looks up the last key in keys, which holds one key for each id and then the new one.
// It returns the id, and keys without the last one if that was known. Unless lookUp is set,
// the key is taken to be new, and is not recorded.
func (t *table) intern(keys []uint32, size int, lookUp bool) (uint32, []uint32) {
	if !lookUp {
		t.count++
		return uint32(t.count - 1), keys
	}
	known := keys[:len(keys)-size]
	key := keys[len(known):]
	hash := hashOf(key)
	mask := uint32(len(t.slots) - 1)
	at := hash & mask
	for ; t.slots[at] != 0; at = (at + 1) & mask {
		id := uint32(t.slots[at]) - 1
		if uint32(t.slots[at]>>32) == hash && equal(key, known[int(id)*size:][:size]) {
			return id, known
		}
	}
	t.count++
	t.slots[at] = uint64(hash)<<32 | uint64(t.count)
	t.filled++
	if slotsPerKey*t.filled > len(t.slots) {
		t.grow()
	}
	return uint32(t.count - 1), keys
}

func (t *table) grow() {
	old := t.slots
	t.slots = make([]uint64, 2*len(old))
	mask := uint32(len(t.slots) - 1)
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		at := uint32(slot>>32) & mask
		for t.slots[at] != 0 {
			at = (at + 1) & mask
		}
		t.slots[at] = slot
	}
}

func equal(a, b []uint32) bool {
	const commonSize = 16 // a patch of the first or the second convolution
	if len(a) == commonSize {
		return *(*[commonSize]uint32)(a) == *(*[commonSize]uint32)(b)
	}
	return slices.Equal(a, b)
}

func hashOf(key []uint32) uint32 {
	// Any odd numbers with well-mixed bits would do.
	const odd, otherOdd = 0x9e3779b97f4a7c15, 0xd6e8feb86659fd93
	var h uint64
	for ; len(key) >= 4; key = key[4:] {
		first := uint64(key[0]) | uint64(key[1])<<32
		second := uint64(key[2]) | uint64(key[3])<<32
		hi, lo := bits.Mul64(first^odd, second^otherOdd)
		h = bits.RotateLeft64(h, 23) + (hi ^ lo)
	}
	for _, word := range key {
		h += uint64(word)
	}
	return uint32(h * odd >> 32)
}
