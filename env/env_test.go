package env_test

import (
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/testkit"
)

// An agent that never moves still gets its five serves. Errors are left out for brevity.
func Example() {
	emulator, _ := ale.Open("breakout")
	defer emulator.Close()
	game, _ := env.New(emulator, env.Options{MaxNoopFrames: 30})
	_ = game.Reset(1)
	serves := 0
	for game.Playing() {
		if game.ServeDue() {
			_, _ = game.Serve()
			serves++
		} else {
			_, _ = game.Step(0)
		}
	}
	fmt.Println(serves, "serves")
	// Output: 5 serves
}

func start(t testing.TB, emulator env.Emulator, o env.Options, seed uint64) *env.Env {
	e := testkit.Must(env.New(emulator, o))(t)
	testkit.Check(t, e.Reset(seed))
	return e
}

func move(t testing.TB, e *env.Env, action int) env.Step {
	if e.ServeDue() {
		return testkit.Must(e.Serve())(t)
	}
	return testkit.Must(e.Step(action))(t)
}

// spy records what reaches the emulator, and what it shows.
type spy struct {
	env.Emulator
	actions, rewards []int
	screens          [][]byte
}

func (s *spy) Act(action int) (int, error) {
	reward, err := s.Emulator.Act(action)
	width, height := s.Size()
	screen := make([]byte, width*height)
	s.Gray(screen)
	s.actions, s.rewards, s.screens = append(s.actions, action), append(s.rewards, reward), append(s.screens, screen)
	return reward, err
}

// plainPixel is the area average of the brighter of two 160×210 screens, the slow way.
func plainPixel(a, b []byte, x, y int) (mean float64) {
	overlap := func(pixel, at int, scale float64) float64 {
		return max(0, min(float64(pixel+1), float64(at+1)*scale)-max(float64(pixel), float64(at)*scale)) / scale
	}
	for row := y * 210 / 84; row < min(210, y*210/84+4); row++ {
		for column := x * 160 / 84; column < min(160, x*160/84+4); column++ {
			mean += overlap(row, y, 210.0/84) * overlap(column, x, 160.0/84) * float64(max(a[row*160+column], b[row*160+column]))
		}
	}
	return mean
}

func TestObservationsAreTheShrunkMaximumOfTheLastTwoScreens(t *testing.T) {
	emulator := &spy{Emulator: testkit.Emulator(t, "breakout")}
	e, rng := start(t, emulator, env.Options{MaxNoopFrames: 30}, 1), rand.New(rand.NewPCG(1, 1))
	for e.Playing() {
		before, serve := *e.Observation(), e.ServeDue()
		move(t, e, rng.IntN(4))
		now, last := *e.Observation(), emulator.screens[len(emulator.screens)-2:]
		for i, grey := range now[3] {
			if want := plainPixel(last[0], last[1], i%env.Side, i/env.Side); math.Abs(float64(grey)-want) > 0.5001 {
				t.Fatalf("frame %d, pixel %d is %d, want %.2f", e.Frames(), i, grey, want)
			}
		}
		want := env.Observation{before[1], before[2], before[3], now[3]}
		if serve {
			want = env.Observation{now[3], now[3], now[3], now[3]}
		}
		if now != want {
			t.Fatalf("the stack is wrong at frame %d", e.Frames())
		}
	}
}

func TestTheScoreIsRawAndCoversAllLives(t *testing.T) {
	emulator := &spy{Emulator: testkit.Emulator(t, "breakout")}
	e, lost, stepped := start(t, emulator, env.Options{}, 0), 0, 0
	for e.Playing() {
		action := testkit.Chase(e.Observation())
		if slices.Contains(emulator.rewards, 4) {
			action = 0
		}
		step := move(t, e, action)
		if stepped += step.Reward; step.LifeLost {
			lost++
		}
		if step.GameOver != (lost == 5) || step.Truncated {
			t.Fatalf("after %d lost lives the step is %+v", lost, step)
		}
	}
	raw := 0
	for _, reward := range emulator.rewards {
		raw += reward
	}
	if !slices.Contains(emulator.rewards, 4) || e.Score() != raw || stepped != raw {
		t.Errorf("the score is %d and the steps gave %d, want the emulator's %d, with a 4-point brick", e.Score(), stepped, raw)
	}
}

func TestATimeLimitIsNeitherALostLifeNorGameOver(t *testing.T) {
	e := start(t, testkit.Emulator(t, "breakout"), env.Options{MaxFrames: 41}, 0)
	var step env.Step
	for e.Playing() {
		step = move(t, e, 0)
	}
	if !step.Truncated || step.GameOver || step.LifeLost || e.Frames() != 41 {
		t.Errorf("the last step is %+v, at frame %d", step, e.Frames())
	}
}

func TestStickyFramesRepeatTheFrameBeforeAtTheStatedRate(t *testing.T) {
	for _, sticky := range []float64{0, 0.25} {
		emulator, stuck, steps := &spy{Emulator: &testkit.Catch{}}, 0.0, 0.0
		for seed := range uint64(300) {
			e := start(t, emulator, env.Options{Sticky: sticky}, seed)
			for move(t, e, 0); e.Playing(); emulator.screens = nil {
				last := 1
				if e.Frames() > 0 {
					last = emulator.actions[len(emulator.actions)-1]
				}
				if first := len(emulator.actions); move(t, e, (last+1)%3).Action >= 0 {
					if steps++; emulator.actions[first] == last {
						stuck++
					}
				}
			}
		}
		if math.Abs(stuck/steps-sticky) > sticky/8 {
			t.Errorf("%.3f of the steps began with the action before, want %g", stuck/steps, sticky)
		}
	}
}

// rally plays some frames and sums up all that the agent is shown.
func rally(t *testing.T, e *env.Env, frames int) string {
	sum := crc32.NewIEEE()
	for end := e.Frames() + frames; e.Frames() < end; {
		fmt.Fprint(sum, move(t, e, testkit.Chase(e.Observation())))
		sum.Write(e.Observation()[3][:])
	}
	return fmt.Sprint(sum.Sum32())
}

func TestARestoredGameGoesOnTheSameInANewProcess(t *testing.T) {
	const variable = "SAVED_GAME"
	emulator, dir := testkit.Emulator(t, "breakout"), os.Getenv(variable)
	e := start(t, emulator, env.Options{Sticky: 0.25}, 3)
	if dir != "" {
		read := func(name string) []byte { return testkit.Must(os.ReadFile(filepath.Join(dir, name)))(t) }
		testkit.Check(t, emulator.UnmarshalBinary(read("emulator")))
		testkit.Check(t, e.UnmarshalBinary(read("env")))
		if !slices.Equal(emulator.Screen().Pix, read("screen")) || rally(t, e, 1000) != string(read("rally")) {
			t.Error("the restored game differs")
		}
		return
	}
	dir = t.TempDir()
	write := func(name string, data []byte) { testkit.Check(t, os.WriteFile(filepath.Join(dir, name), data, 0o600)) }
	rally(t, e, 150)
	write("emulator", testkit.Must(emulator.MarshalBinary())(t))
	write("env", testkit.Must(e.MarshalBinary())(t))
	write("screen", emulator.Screen().Pix)
	write("rally", []byte(rally(t, e, 1000)))
	t.Setenv(variable, dir)
	if output, err := exec.Command(os.Args[0], "-test.run", t.Name()).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestMisuseIsRefused(t *testing.T) {
	for _, sticky := range []float64{-1, 1, 7, math.NaN()} {
		_, err := env.New(&testkit.Catch{}, env.Options{Sticky: sticky})
		testkit.Refused(t, err, "sticky")
	}
	e := testkit.Must(env.New(&testkit.Catch{}, env.Options{}))(t)
	_, err := e.Step(0)
	testkit.Refused(t, err, "call Reset")
	testkit.Check(t, e.Reset(0))
	_, err = e.Step(0)
	testkit.Refused(t, err, "call Serve")
	move(t, e, 0)
	_, err = e.Serve()
	testkit.Refused(t, err, "no serve is due")
	_, err = e.Step(3)
	testkit.Refused(t, err, "actions 0 to 2")
}

func FuzzSavedGame(f *testing.F) {
	o := env.Options{Sticky: 0.25, MaxNoopFrames: 3}
	f.Add(testkit.Must(start(f, &testkit.Catch{}, o, 0).MarshalBinary())(f))
	f.Add([]byte(`{"Version":1,"Position":{"Random":null}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if e := start(t, &testkit.Catch{}, o, 0); e.UnmarshalBinary(data) == nil && e.Playing() {
			move(t, e, 0)
		}
	})
}
