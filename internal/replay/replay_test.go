package replay

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/cell"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/testkit"
)

// A diary plays lives of numbered frames into a ring, and keeps the plain record of each step.
type diary struct {
	*Store
	reader        Reader
	frames, steps int
	stack         stack
	byState       map[stack]entry
	rewards       map[stack]float32
}

type stack [nn.History]int

type entry struct {
	next     stack
	action   int
	terminal bool
}

func newDiary(size, lagSteps int) *diary {
	return &diary{Store: NewStore(size, lagSteps), byState: map[stack]entry{}, rewards: map[stack]float32{}}
}

func (d *diary) frame() *env.Frame {
	d.frames++
	frame := new(env.Frame)
	binary.LittleEndian.PutUint32(frame[:], uint32(d.frames))
	return frame
}

func numbers(state testkit.Stack) (s stack) {
	for i, frame := range state {
		if frame != nil {
			s[i] = int(binary.LittleEndian.Uint32(frame[:]))
		}
	}
	return s
}

type transition struct {
	State, Next testkit.Stack // Next is unset when Terminal
	Action      int
	Terminal    bool
}

func (d *diary) At(serial int) transition {
	t := transition{State: d.State(serial), Action: d.Action(serial), Terminal: d.Terminal(serial)}
	if !t.Terminal {
		t.Next = d.State(serial + 1)
	}
	return t
}

func (d *diary) State(serial int) (frames testkit.Stack) {
	reader := &d.reader
	reader.Reset()
	for i, picture := range reader.State(d.Store, serial) {
		frames[i] = cell.Paint(picture, reader.Cells())
	}
	return frames
}

func read(t transition) entry { return entry{numbers(t.Next), t.Action, t.Terminal} }

func (d *diary) begin() {
	d.Begin(d.frame())
	d.stack = stack{d.frames, d.frames, d.frames, d.frames}
}

func (d *diary) add(action int, reward int8, terminal bool) {
	d.Add(action, reward, terminal, d.frame())
	e := entry{stack{d.stack[1], d.stack[2], d.stack[3], d.frames}, action, terminal}
	if terminal {
		e.next = stack{}
	}
	d.byState[d.stack], d.rewards[d.stack] = e, float32(reward)
	d.stack, d.steps = e.next, d.steps+1
}

// step adds one step, of lives that are often short, and end in either way.
func (d *diary) step(rng *rand.Rand) {
	for !d.Begun() || rng.IntN(6) == 0 {
		d.begin()
	}
	d.add(rng.IntN(4), int8(rng.IntN(3)-1), rng.IntN(7) == 0)
}

func (d *diary) sample(rng *rand.Rand, reach int) int {
	return Chains{1, reach}.Fill(nil, 1, Buffer{d.Store}, rng)[0]
}

func TestSamplesAreTrueStepsAfterManyWraps(t *testing.T) {
	const lagSteps = 4
	for _, size := range []int{2, 3, 10, 37} {
		d, rng := newDiary(size, lagSteps), rand.New(rand.NewPCG(uint64(size), 0))
		var held []transition
		for range 3000 {
			d.step(rng)
			held = append(held[max(0, len(held)-lagSteps):], d.At(d.sample(rng, 1)))
			for _, step := range held {
				state := numbers(step.State)
				if want, ok := d.byState[state]; !ok || read(step) != want {
					t.Fatalf("size %d: the stack %v has %+v, want %+v (known: %v)", size, state, read(step), want, ok)
				}
			}
		}
	}
}

func TestReturnsStopAtLostLivesAndTruncationsAndNeverChange(t *testing.T) {
	const lagSteps, gamma = 4, 0.5
	for _, n := range []int{1, 3, 9} {
		d, rng := newDiary(10, lagSteps), rand.New(rand.NewPCG(uint64(n), 0))
		for range n {
			d.step(rng)
		}
		for range 1000 {
			serial := d.sample(rng, n)
			reward, discount, last := d.Return(serial, n, gamma)
			state, end := numbers(d.At(serial).State), read(d.At(last))
			// What the return must be is worked out later, from steps that it could not see.
			for range rng.IntN(lagSteps + 1) {
				d.step(rng)
			}
			wantReward, wantDiscount, wantEnd := float32(0), float32(1), entry{}
			for range n {
				if step, taken := d.byState[state]; taken {
					wantReward, wantDiscount = wantReward+wantDiscount*d.rewards[state], wantDiscount*gamma
					wantEnd, state = step, step.next
				}
			}
			if reward != wantReward || discount != wantDiscount || end != wantEnd {
				t.Fatalf("n = %d: got %g + %g × %+v, want %g + %g × %+v", n, reward, discount, end, wantReward, wantDiscount, wantEnd)
			}
		}
	}
}

func TestATruncatedStepLeadsToItsTrueLastFrame(t *testing.T) {
	d := newDiary(10, 0)
	d.begin()
	d.add(0, 0, false)
	d.begin()
	d.add(0, 0, false)
	if got := read(d.At(0)); got != (entry{next: stack{1, 1, 1, 2}}) || d.Holds(1) {
		t.Errorf("got %+v, want frame 2 and no step from it", got)
	}
}

func TestSamplingIsUniformOverTheLatestSteps(t *testing.T) {
	d, rng, counts := newDiary(10, 4), rand.New(rand.NewPCG(1, 1)), map[int]int{}
	d.begin()
	for range 55 {
		d.add(0, 0, false)
	}
	for range 10_000 {
		counts[d.sample(rng, 1)]++
	}
	for serial := 45; serial < 55; serial++ {
		if n := counts[serial]; n < 900 || n > 1100 || len(counts) != 10 {
			t.Fatalf("the counts are %v", counts)
		}
	}
}

func TestChainsHoldOnlyStepsThatCouldBeDrawnAloneAndFavourNone(t *testing.T) {
	const size, length, draws = 20, 4, 20_000
	for _, reach := range []int{1, 3, 19} {
		d, rng := newDiary(size, 4), rand.New(rand.NewPCG(uint64(reach), 2))
		for range 100 {
			d.step(rng)
		}
		drawable, counts, total := map[int]bool{}, map[int]int{}, 0
		for range draws {
			drawable[d.sample(rng, reach)] = true
			chain := Chains{length, reach}.Fill(nil, length, Buffer{d.Store}, rng)
			if len(chain) != length {
				t.Fatalf("reach %d: the chain is %v", reach, chain)
			}
			for _, serial := range chain {
				counts[serial]++
			}
			total += len(chain)
		}
		for serial, n := range counts {
			if share := float64(n*len(drawable)) / float64(total); !drawable[serial] || len(counts) != len(drawable) || share < 0.9 || share > 1.1 {
				t.Fatalf("reach %d: the counts are %v, and single draws give %v", reach, counts, drawable)
			}
		}
	}
}

func TestAChainGoesOnWhereEachReturnEnds(t *testing.T) {
	d, rng := newDiary(10, 0), rand.New(rand.NewPCG(1, 1))
	d.begin()
	for range 25 {
		d.add(0, 0, false)
	}
	after := map[int]int{15: 18, 16: 19, 17: 20, 18: 21, 19: 22, 20: 15, 21: 16, 22: 17}
	for range 50 {
		if c := (Chains{3, 3}).Fill(nil, 3, Buffer{d.Store}, rng); len(c) != 3 || after[c[0]] != c[1] || after[c[1]] != c[2] {
			t.Fatalf("the chain is %v", c)
		}
	}
}

func TestAnEightStepGameStoresOneTerminal(t *testing.T) {
	d := newDiary(100, 0)
	d.begin()
	for step := range 8 {
		d.add(0, 0, step == 7)
	}
	d.begin()
	for serial := range 20 {
		if d.Holds(serial) != (serial < 8) || d.Holds(serial) && d.At(serial).Terminal != (serial == 7) {
			t.Errorf("slot %d is wrong", serial)
		}
	}
}

// The frames make a saved ring too large to fuzz, so the input is each slot's other bytes.
func FuzzReadVersion1(f *testing.F) {
	f.Add(int64(2), 2, []byte{0, ordinary, 1, 0, 1, ordinary, 3, 1, 2, stateOnly, 0, 0})
	f.Add(int64(70), 60, append(bytes.Repeat([]byte{3, ordinary, 0, 0}, 6), 3, stateOnly, 0, 0))
	f.Fuzz(func(t *testing.T, head int64, steps int, tails []byte) {
		const frameBytes, tail = len(env.Frame{}), 4
		d, count := newDiary(2, 0), min(len(tails)/tail, 10)
		saved := testkit.Must(binary.Append(nil, binary.LittleEndian, [2]int64{head, int64(count)}))(t)
		for i := range count {
			saved = append(append(saved, make([]byte, frameBytes)...), tails[i*tail:][:tail]...)
		}
		if d.ReadVersion1(bytes.NewReader(saved), steps, 4) == nil {
			checkAccepted(t, d, steps)
		}
	})
}
