// Package pool shares a fixed number of threads between groups of tasks, and one background job. A
// task may run a group of its own. A thread that waits helps, and nothing is allocated after New.
package pool

import (
	"sync"
	"sync/atomic"
	"time"
)

// spinTime is how long an idle thread polls before it sleeps. It outlasts the gaps within an update,
// because waking a core takes long in a virtual machine, and it comes back with cold caches.
const spinTime = 3 * time.Millisecond

// A group is tasks that threads claim without a lock, which many would queue for.
type group struct {
	inUse      atomic.Bool
	task       func(int)
	claims     atomic.Uint64 // the number of tasks in the high half, and of those claimed in the low one
	unfinished atomic.Int64
	_          [64]byte // so that groups share no cache line
}

// Pool runs work on its caller's thread and on threads-1 workers.
type Pool struct {
	threads int
	groups  []group // the job's first; outer groups, whose tasks are the longer ones, come before inner ones
	job     func()
	runJob  func(int)
	closed  atomic.Bool
	tracer  Tracer

	changes  atomic.Uint32
	sleepers atomic.Int32
	mu       sync.Mutex
	changed  sync.Cond
}

// A Tracer runs work as a Pool does, so that a benchmark can time each task.
type Tracer interface {
	Start(job func())
	Wait()
	Run(n int, task func(int))
}

// Trace takes all the work of every pool that is made while it is set.
var Trace Tracer

// New starts the workers. Close stops them.
func New(threads int) *Pool {
	p := &Pool{threads: max(threads, 1), tracer: Trace}
	p.groups = make([]group, 3+p.threads)
	p.changed.L = &p.mu
	p.runJob = func(int) { p.job() }
	for range p.threads - 1 {
		go p.helpUntil(p.closed.Load)
	}
	return p
}

// Threads counts the workers and the caller.
func (p *Pool) Threads() int { return p.threads }

// Start hands job to a worker. If none takes it, Wait runs it.
func (p *Pool) Start(job func()) {
	if p.tracer != nil {
		p.tracer.Start(job)
		return
	}
	p.job = job
	p.open(&p.groups[0], 1, p.runJob)
}

// Wait returns once the started job, if any, is done.
func (p *Pool) Wait() {
	if p.tracer != nil {
		p.tracer.Wait()
	}
	p.finish(&p.groups[0])
}

// Run calls task(0) to task(n-1) on the free threads and waits for them.
func (p *Pool) Run(n int, task func(int)) {
	if p.tracer != nil {
		p.tracer.Run(n, task)
		return
	}
	for i := 1; i < len(p.groups) && n > 1 && p.threads > 1; i++ {
		if g := &p.groups[i]; g.inUse.CompareAndSwap(false, true) {
			p.open(g, n, task)
			p.finish(g)
			g.inUse.Store(false)
			return
		}
	}
	for i := range n {
		task(i)
	}
}

// Close finishes the open job and stops the workers.
func (p *Pool) Close() {
	p.Wait()
	p.closed.Store(true)
	p.announce()
}

func (p *Pool) open(g *group, n int, task func(int)) {
	g.task = task
	g.unfinished.Store(int64(n))
	g.claims.Store(uint64(n) << 32)
	p.announce()
}

// finish does a group's own tasks first, whose data this thread has at hand.
func (p *Pool) finish(g *group) {
	for p.doOne(g) {
	}
	p.helpUntil(func() bool { return g.unfinished.Load() == 0 })
}

// doOne reports whether the group had a task left.
func (p *Pool) doOne(g *group) bool {
	for {
		claims := g.claims.Load()
		next := uint32(claims)
		if next == uint32(claims>>32) {
			return false
		}
		if g.claims.CompareAndSwap(claims, claims+1) {
			g.task(int(next))
			if g.unfinished.Add(-1) == 0 {
				p.announce()
			}
			return true
		}
	}
}

func (p *Pool) helpUntil(done func() bool) {
	for {
		seen := p.changes.Load()
		if done() {
			return
		}
		helped := false
		for i := 0; i < len(p.groups) && !helped; i++ {
			helped = p.doOne(&p.groups[i])
		}
		if !helped && !p.pollWhile(seen) {
			p.sleepWhile(seen)
		}
	}
}

// pollWhile reports whether a change came within spinTime. Between bursts of polling it offers its core
// to any other thread, which may be the very one that it waits for.
func (p *Pool) pollWhile(seen uint32) bool {
	const pollsPerOffer = 2000
	for start := time.Now(); time.Since(start) < spinTime; offerCore() {
		for range pollsPerOffer {
			if p.changes.Load() != seen {
				return true
			}
		}
	}
	return false
}

func (p *Pool) sleepWhile(seen uint32) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sleepers.Add(1)
	defer p.sleepers.Add(-1)
	for p.changes.Load() == seen {
		p.changed.Wait()
	}
}

func (p *Pool) announce() {
	p.changes.Add(1)
	if p.sleepers.Load() > 0 {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.changed.Broadcast()
	}
}
