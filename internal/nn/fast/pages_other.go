//go:build !linux

package fast

func largeFloats(n int) []float32 { return make([]float32, n) }
