package replay

// A Buffer is the stores of all the emulators, which are of one size. It names a slot by an id that
// counts the stores fastest, so that with one store the id is the serial.
type Buffer []*Store

// ID names a store's slot.
func (b Buffer) ID(store, serial int) int { return serial*len(b) + store }

// Find undoes ID.
func (b Buffer) Find(id int) (store, serial int) { return id % len(b), id / len(b) }

// Holds reports whether a slot has a step.
func (b Buffer) Holds(id int) bool {
	store, serial := b.Find(id)
	return id >= 0 && b[store].Holds(serial)
}

// Bytes is the memory that the stores take.
func (b Buffer) Bytes() (total int) {
	for _, store := range b {
		total += store.Bytes()
	}
	return total
}
