//go:build !noasm

package kernel

import "testing"

func TestAVX512GivesTheBitsOfAVX2(t *testing.T) { compare(t, &use512, 0) }
