package machine

import (
	"fmt"
	"math"
	"os"

	"golang.org/x/sys/unix"
)

// roomUnderLimits is how much more this process may map under `ulimit -v` and `ulimit -d`. Those
// count address space, of which Go and the C library reserve much that they never use.
func roomUnderLimits() uint64 {
	const toComeBytes = 192 << 20 // the emulator, the threads' stacks, and the heap's next arena
	var size, unused, data uint64
	statm, _ := os.ReadFile("/proc/self/statm") // absent outside Linux, and then nothing counts as used
	_, _ = fmt.Sscan(string(statm), &size, &unused, &unused, &unused, &unused, &data)
	room := uint64(math.MaxInt64)
	for resource, pages := range map[int]uint64{unix.RLIMIT_AS: size, unix.RLIMIT_DATA: data} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil {
			used := pages*uint64(os.Getpagesize()) + toComeBytes
			room = min(room, max(limit.Cur, used+1)-used)
		}
	}
	return room
}
