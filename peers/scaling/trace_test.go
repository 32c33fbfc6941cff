package main

import (
	"testing"
	"time"
)

func TestAReplayKeepsToWhatMustWait(t *testing.T) {
	tr := newTrace()
	tr.Start(func() {})
	tr.Run(2, func(int) {})
	tr.Wait()
	for i, length := range []time.Duration{1, 10, 0, 4, 4, 0, 2} { // the start, the job, two tasks between empty stretches, the end
		tr.stretches[i].length = length
	}
	for cores, want := range map[int][2]time.Duration{1: {21, 21}, 2: {13, 5}, 8: {13, 9}} {
		if total, serial := tr.replay(cores); total != want[0] || serial != want[1] {
			t.Errorf("%d cores take %d, with %d serial", cores, total, serial)
		}
	}
}
