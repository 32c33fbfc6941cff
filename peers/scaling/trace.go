package main

import (
	"slices"
	"time"
)

// A stretch is work that one thread does without waiting.
type stretch struct {
	length time.Duration
	next   []int // the stretches that wait for it
	awaits int
}

// A trace runs a pool's work on one thread, and notes what had to wait for what. It is a pool.Tracer.
type trace struct {
	stretches []stretch
	began     time.Time // when the last stretch did
	job       []int     // the last stretch of the job that is open, if any
}

func newTrace() *trace { return &trace{stretches: make([]stretch, 1), began: time.Now()} }

// cut ends the current stretch, and returns it.
func (t *trace) cut() int {
	t.stretches[len(t.stretches)-1].length = time.Since(t.began)
	return len(t.stretches) - 1
}

func (t *trace) beginAfter(earlier ...int) {
	for _, i := range earlier {
		t.stretches[i].next = append(t.stretches[i].next, len(t.stretches))
	}
	t.stretches, t.began = append(t.stretches, stretch{awaits: len(earlier)}), time.Now()
}

func (t *trace) Run(n int, task func(int)) {
	ends := []int{t.cut()}
	for i := range n {
		t.beginAfter(ends[0])
		task(i)
		ends = append(ends, t.cut())
	}
	t.beginAfter(ends...)
}

func (t *trace) Start(job func()) {
	fork := t.cut()
	t.beginAfter(fork)
	job()
	t.job = []int{t.cut()}
	t.beginAfter(fork)
}

func (t *trace) Wait() {
	t.beginAfter(append(t.job, t.cut())...)
	t.job = nil
}

// replay has each free core take the stretch that has been ready longest. It returns the time that all
// takes, and how much of that only one core is at work.
func (t *trace) replay(cores int) (total, serial time.Duration) {
	type running struct {
		stretch int
		ends    time.Duration
	}
	var busy []running
	arrived := make([]int, len(t.stretches))
	for ready := []int{0}; len(ready)+len(busy) > 0; {
		for ; len(ready) > 0 && len(busy) < cores; ready = ready[1:] {
			busy = append(busy, running{ready[0], total + t.stretches[ready[0]].length})
		}
		slices.SortFunc(busy, func(a, b running) int { return int(b.ends - a.ends) })
		first := busy[len(busy)-1]
		if busy = busy[:len(busy)-1]; len(busy) == 0 {
			serial += first.ends - total
		}
		total = first.ends
		for _, next := range t.stretches[first.stretch].next {
			if arrived[next]++; arrived[next] == t.stretches[next].awaits {
				ready = append(ready, next)
			}
		}
	}
	return total, serial
}
