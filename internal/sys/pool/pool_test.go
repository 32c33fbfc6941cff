package pool

import (
	"slices"
	"testing"
	"time"
)

func TestEveryTaskRunsOnceInsideAndOutsideAJob(t *testing.T) {
	for threads := range 5 {
		p, runs := New(threads), make([]int, 7)
		task := func(i int) { runs[i]++ }
		for range 500 {
			p.Start(func() { p.Run(len(runs), task) })
			p.Wait()
			p.Run(len(runs), task)
		}
		p.Start(func() { p.Run(len(runs), task) })
		p.Close()
		if !slices.Equal(runs, slices.Repeat([]int{1001}, len(runs))) {
			t.Errorf("on %d threads the tasks ran %v times, want 1001", threads, runs)
		}
	}
}

func TestAJobRunsBesideItsCaller(t *testing.T) {
	p, done := New(2), make(chan struct{})
	defer p.Close()
	p.Start(func() { close(done) })
	select {
	case <-done:
	case <-time.After(time.Minute):
		t.Error("the job did not run before Wait")
	}
}
