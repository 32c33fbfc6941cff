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

func TestGroupsRunWithinEachOtherAndBesideAJob(t *testing.T) {
	for _, threads := range []int{1, 2, 3, 9} {
		p := New(threads)
		var runs [2][5][4]int
		nested := func(side int) {
			p.Run(5, func(outer int) { p.Run(4, func(inner int) { runs[side][outer][inner]++ }) })
		}
		for round := range 300 {
			p.Start(func() { nested(0) })
			nested(1)
			p.Wait()
			for _, inner := range slices.Concat(runs[0][:], runs[1][:]) {
				if inner != [4]int{round + 1, round + 1, round + 1, round + 1} {
					t.Fatalf("on %d threads, round %d ran %v", threads, round, runs)
				}
			}
		}
		p.Close()
	}
}
