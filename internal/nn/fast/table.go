package fast

import "math/bits"

// A table gives equal patches one row of a stage, in order of first occurrence. A hash only proposes
// a match: the patches are always compared.
type table struct {
	slots  []uint64 // hash<<32 | row+1
	filled int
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
	t.filled = 0
}

// The look-ups take a patch where it lies in its grid, in pieces, and two ids at a time. They are
// the hottest Go code of an update, so each size has its own.
type (
	four  = [4]uint32
	three = [3]uint32
)

func two(first, second uint32) uint64 { return uint64(first) | uint64(second)<<32 }

// Any odd numbers with well-mixed bits would do.
const odd, otherOdd = 0x9e3779b97f4a7c15, 0xd6e8feb86659fd93

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^odd, b^otherOdd)
	return high ^ low
}

func mixFour(ids *four) uint64 { return mix(two(ids[0], ids[1]), two(ids[2], ids[3])) }

func mixThree(ids *three) uint64 { return mix(two(ids[0], ids[1]), uint64(ids[2])) }

// hashOf joins the pieces' hashes so that their order counts.
func hashOf(a, b, c, d uint64) uint32 {
	sum := a + bits.RotateLeft64(b, 17) + bits.RotateLeft64(c, 31) + bits.RotateLeft64(d, 47)
	return uint32(sum * odd >> 32)
}

// differ is zero for equal ids.
func differ(a, b *four) uint64 {
	return two(a[0], a[1]) ^ two(b[0], b[1]) | two(a[2], a[3]) ^ two(b[2], b[3])
}

// rowOf16 returns the row of a patch of 16 ids, and first adds it to s if it is new. Unless lookUp
// is set, the patch is taken to be new, and is not recorded.
func (t *table) rowOf16(s *stage, a, b, c, d *four, lookUp bool) uint32 {
	const size = 16
	row := uint32(len(s.tuples) / size)
	if lookUp {
		hash := hashOf(mixFour(a), mixFour(b), mixFour(c), mixFour(d))
		at := t.home(hash)
		for ; t.slots[at] != 0; at = t.home(at + 1) {
			if other, proposed := t.proposal(at, hash); proposed {
				known := (*[size]uint32)(s.tuples[other*size:])
				if differ(a, (*four)(known[0:]))|differ(b, (*four)(known[4:]))|differ(c, (*four)(known[8:]))|differ(d, (*four)(known[12:])) == 0 {
					return other
				}
			}
		}
		t.record(at, hash, row)
	}
	tuple := (*[size]uint32)(s.addRow())
	*(*four)(tuple[0:]), *(*four)(tuple[4:]), *(*four)(tuple[8:]), *(*four)(tuple[12:]) = *a, *b, *c, *d
	return row
}

// rowOf9 is rowOf16 for a patch of 9 ids.
func (t *table) rowOf9(s *stage, a, b, c *three, lookUp bool) uint32 {
	const size = 9
	row := uint32(len(s.tuples) / size)
	if lookUp {
		hash := hashOf(mixThree(a), mixThree(b), mixThree(c), 0)
		at := t.home(hash)
		for ; t.slots[at] != 0; at = t.home(at + 1) {
			if other, proposed := t.proposal(at, hash); proposed {
				known := (*[size]uint32)(s.tuples[other*size:])
				if *a == three(known[0:]) && *b == three(known[3:]) && *c == three(known[6:]) {
					return other
				}
			}
		}
		t.record(at, hash, row)
	}
	tuple := (*[size]uint32)(s.addRow())
	*(*three)(tuple[0:]), *(*three)(tuple[3:]), *(*three)(tuple[6:]) = *a, *b, *c
	return row
}

func (t *table) home(hash uint32) uint32 { return hash & uint32(len(t.slots)-1) }

func (t *table) proposal(at, hash uint32) (row uint32, sameHash bool) {
	return uint32(t.slots[at]) - 1, uint32(t.slots[at]>>32) == hash
}

func (t *table) record(at, hash, row uint32) {
	t.slots[at] = two(row+1, hash)
	t.filled++
	if slotsPerKey*t.filled > len(t.slots) {
		t.grow()
	}
}

func (t *table) grow() {
	old := t.slots
	t.slots = make([]uint64, 2*len(old))
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		at := t.home(uint32(slot >> 32))
		for t.slots[at] != 0 {
			at = t.home(at + 1)
		}
		t.slots[at] = slot
	}
}
