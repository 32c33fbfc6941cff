// Package pool shares a fixed number of threads between one background job and the tasks it splits
// into. A thread that waits helps with the tasks, and nothing is allocated after New.
package pool

import (
	"sync"
	"sync/atomic"
	"time"
)

// spinTime is how long an idle thread polls before it sleeps. It outlasts the gaps within an update,
// because waking a core takes long in a virtual machine, and it comes back with cold caches.
const spinTime = 3 * time.Millisecond

// Pool runs work on its caller's thread and on threads-1 workers.
type Pool struct {
	threads int
	changes atomic.Uint32

	mu                sync.Mutex
	changed           sync.Cond
	job               func()
	jobOpen, closed   bool
	task              func(int)
	next, done, total int
}

// New starts the workers. Close stops them.
func New(threads int) *Pool {
	p := &Pool{threads: max(threads, 1)}
	p.changed.L = &p.mu
	for range p.threads - 1 {
		go func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			for !p.closed {
				p.work()
			}
		}()
	}
	return p
}

// Threads counts the workers and the caller.
func (p *Pool) Threads() int { return p.threads }

// Start hands job to a worker. If none takes it, Wait runs it.
func (p *Pool) Start(job func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.job, p.jobOpen = job, true
	p.announce()
}

// Wait returns once the started job, if any, is done.
func (p *Pool) Wait() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.jobOpen {
		p.work()
	}
}

// Run calls task(0) to task(n-1) on the free threads and waits for them. While a job is open,
// only that job may call it.
func (p *Pool) Run(n int, task func(int)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.task = task
	p.next, p.done, p.total = 0, 0, n
	p.announce()
	for p.done < n {
		p.work()
	}
}

// Close finishes the open job and stops the workers.
func (p *Pool) Close() {
	p.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.announce()
}

// work does one task or the job, or else waits for a change. It is entered and left holding mu.
func (p *Pool) work() {
	switch {
	case p.next < p.total:
		task, i := p.task, p.next
		p.next++
		p.mu.Unlock()
		task(i)
		p.mu.Lock()
		p.done++
		if p.done == p.total {
			p.announce()
		}
	case p.job != nil:
		job := p.job
		p.job = nil
		p.mu.Unlock()
		job()
		p.mu.Lock()
		p.jobOpen = false
		p.announce()
	default:
		seen := p.changes.Load()
		p.mu.Unlock()
		p.pollWhile(seen)
		p.mu.Lock()
		if p.changes.Load() == seen {
			p.changed.Wait()
		}
	}
}

// pollWhile returns at the next change, or after spinTime. Between bursts of polling it offers its core
// to any other thread, which may be the very one that it waits for.
func (p *Pool) pollWhile(seen uint32) {
	const pollsPerOffer = 2000
	for start := time.Now(); time.Since(start) < spinTime; offerCore() {
		for range pollsPerOffer {
			if p.changes.Load() != seen {
				return
			}
		}
	}
}

func (p *Pool) announce() {
	p.changes.Add(1)
	p.changed.Broadcast()
}
