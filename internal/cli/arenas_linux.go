package cli

/*
#include <malloc.h>
#include <sys/resource.h>

// glibc reserves 64 MB of address space for each thread's heap. Under `ulimit -v` that would stop Go
// from starting its threads, before any check of ours could run.
__attribute__((constructor)) static void share_one_arena(void) {
#ifdef M_ARENA_MAX
	struct rlimit limit;
	if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) mallopt(M_ARENA_MAX, 1);
#endif
}
*/
import "C"
