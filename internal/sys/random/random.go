// Package random derives independent random streams from one seed.
package random

import (
	"encoding/base64"
	"encoding/binary"
	"math/rand/v2"
)

// Stream is a generator whose state can be saved through Source.
type Stream struct {
	*rand.Rand
	Source *rand.ChaCha8
}

// New returns the stream of a seed for one purpose, a name of at most 16 bytes, and one index.
func New(seed uint64, purpose string, index int) Stream {
	source := new(rand.ChaCha8)
	s := Stream{rand.New(source), source}
	s.Restart(seed, purpose, index)
	return s
}

// Restart turns s into the stream that New would return.
func (s Stream) Restart(seed uint64, purpose string, index int) {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[0:], seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(index))
	copy(key[16:], purpose)
	s.Source.Seed(key)
}

// MarshalText saves the stream's position.
func (s Stream) MarshalText() ([]byte, error) {
	state, err := s.Source.MarshalBinary()
	return base64.StdEncoding.AppendEncode(nil, state), err
}

// UnmarshalText makes s the stream that was saved.
func (s *Stream) UnmarshalText(text []byte) error {
	*s = New(0, "", 0)
	state, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return err
	}
	return s.Source.UnmarshalBinary(state)
}
