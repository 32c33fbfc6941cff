package pool

import "golang.org/x/sys/unix"

// offerCore lets the system run another thread. runtime.Gosched would offer it only to goroutines.
func offerCore() { unix.RawSyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0) }
