//go:build !linux

package pool

import "runtime"

func offerCore() { runtime.Gosched() }
