package replay

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/cell"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/testkit"
)

// plain keeps every slot's frame as it is.
type plain struct {
	frames []env.Frame
	slots  []slot
}

func (p *plain) begin(frame *env.Frame) {
	if head := len(p.slots) - 1; head >= 0 && (p.slots[head].kind == empty || p.slots[head].age == 0) {
		p.frames, p.slots = p.frames[:head], p.slots[:head]
	}
	p.frames, p.slots = append(p.frames, *frame), append(p.slots, slot{kind: stateOnly})
}

func (p *plain) add(action int, reward int8, isTerminal bool, next *env.Frame) {
	step := &p.slots[len(p.slots)-1]
	step.kind, step.action, step.reward = ordinary, uint8(action), reward
	head := slot{age: min(step.age+1, maxAge), kind: stateOnly}
	if isTerminal {
		step.kind, head = terminal, slot{}
	}
	p.frames, p.slots = append(p.frames, *next), append(p.slots, head)
}

// version1 is the file that the first release's ring of so many slots would write.
func (p *plain) version1(slots int) []byte {
	count := min(len(p.slots), slots)
	file, _ := binary.Append(nil, binary.LittleEndian, [2]int64{int64(len(p.slots) - 1), int64(count)})
	for serial := len(p.slots) - count; serial < len(p.slots); serial++ {
		s := p.slots[serial]
		file = append(append(file, p.frames[serial][:]...), s.age, s.kind, s.action, byte(s.reward))
	}
	return file
}

// scenery yields frames in spells: real play, noise, play with noise in part of it, and stillness.
type scenery struct {
	rng    *rand.Rand
	game   []testkit.Stack
	frame  env.Frame
	spell  int
	played int
}

func (s *scenery) next() *env.Frame {
	if s.rng.IntN(25) == 0 {
		s.spell = s.rng.IntN(6)
	}
	if s.spell == 0 {
		return &s.frame
	}
	s.played++
	s.frame = *s.game[s.played/nn.History%len(s.game)][s.played%nn.History]
	for i := range []int{0, 0, 0, 300, 2600, len(s.frame)}[s.spell] {
		s.frame[i] = byte(s.rng.Uint32())
	}
	return &s.frame
}

func TestTheStoreAgreesWithAPlainRingOfFrames(t *testing.T) {
	game := testkit.GameStates(t, 40)
	for seed := range uint64(8) {
		rng := rand.New(rand.NewPCG(seed, 1))
		size, lag := 2+rng.IntN(200), rng.IntN(10)
		store, want, frames := NewStore(size, lag), &plain{}, &scenery{rng: rng, game: game}
		var reader Reader
		for steps := 1; steps <= 1200; steps++ {
			for !store.Begun() || rng.IntN(30) == 0 {
				frame := frames.next()
				store.Begin(frame)
				want.begin(frame)
			}
			action, reward, ends, frame := rng.IntN(4), int8(rng.IntN(3)-1), rng.IntN(20) == 0, frames.next()
			store.Add(action, reward, ends, frame)
			want.add(action, reward, ends, frame)

			switch loaded := NewStore(size, lag); rng.IntN(150) {
			case 0:
				var file bytes.Buffer
				testkit.Check(t, store.Write(&file))
				testkit.Check(t, loaded.Read(&file, steps, 4))
				store = loaded
			case 1:
				testkit.Check(t, loaded.ReadVersion1(bytes.NewReader(want.version1(store.slots)), steps, 4))
				store = loaded
			}
			if steps%7 == 0 {
				compare(t, store, want, &reader, rng)
			}
		}
		checkNothingIsKeptInVain(t, &store.past)
	}
}

// compare reads some states, the oldest and the newest among them.
func compare(t *testing.T, store *Store, want *plain, reader *Reader, rng *rand.Rand) {
	head := len(want.slots) - 1
	oldest := max(0, head-store.slots+nn.History)
	reader.Reset()
	for _, serial := range []int{oldest + rng.IntN(head+1-oldest), oldest, head, oldest + rng.IntN(head+1-oldest)} {
		s := want.slots[serial]
		if store.slot(serial) != s || store.Holds(serial) != (s.kind >= ordinary) {
			t.Fatalf("slot %d of %d is %+v, want %+v", serial, head, store.slot(serial), s)
		}
		if s.kind == empty {
			continue
		}
		for i, picture := range reader.State(store, serial) {
			if *cell.Paint(picture, reader.Cells()) != want.frames[serial-min(int(s.age), nn.History-1-i)] {
				t.Fatalf("frame %d of slot %d of %d is wrong", i, serial, head)
			}
		}
	}
	distinct := map[cell.Cell]bool{}
	for _, c := range reader.Cells() {
		distinct[c] = true
	}
	if len(distinct) != len(reader.Cells()) {
		t.Fatal("a cell has two ids")
	}
}

func checkNothingIsKeptInVain(t *testing.T, a *archive) {
	used := map[uint32]bool{cell.Black: true}
	for serial := a.first; serial < a.end; serial++ {
		if g, i := a.at(serial); g.forms[i] != pixels {
			for _, id := range entries(g.frame(i)).all {
				used[id] = true
			}
		}
	}
	if len(used) != a.cells.Len() {
		t.Errorf("%d cells are kept, and %d are in use", a.cells.Len(), len(used))
	}
}

func TestAStepOfPlayIsSmallAndOneOfNoiseLittleMoreThanItsPixels(t *testing.T) {
	game := testkit.Must(env.New(testkit.Emulator(t, "breakout"), env.Options{}))(t)
	rng, static := rand.New(rand.NewPCG(1, 1)), rand.NewChaCha8([32]byte{})
	play := func(frame *env.Frame) {
		if !game.Playing() {
			testkit.Check(t, game.Reset(0))
		}
		if game.ServeDue() {
			testkit.Must(game.Serve())(t)
		}
		testkit.Must(game.Step(rng.IntN(4)))(t)
		*frame = game.Observation()[nn.History-1]
	}
	noise := func(frame *env.Frame) { _, _ = static.Read(frame[:]) }
	for most, next := range map[int]func(*env.Frame){StepBytes / 2: play, len(env.Frame{}) * 11 / 10: noise} {
		const steps = 2000
		store, frame := NewStore(steps, 0), new(env.Frame)
		store.Begin(frame)
		for range steps {
			next(frame)
			store.Add(0, 0, false, frame)
		}
		var file bytes.Buffer
		testkit.Check(t, store.Write(&file))
		if store.Bytes() > most*steps || file.Len() > most*steps {
			t.Errorf("a step takes %d bytes of memory and %d on disk, want at most %d", store.Bytes()/steps, file.Len()/steps, most)
		}
	}
}

// The head's pixels are left out of the input, and added here.
func FuzzRead(f *testing.F) {
	for _, steps := range []int{2, 9, 200} {
		d, rng := newDiary(2, 0), rand.New(rand.NewPCG(1, 1))
		for range steps {
			d.step(rng)
		}
		var file bytes.Buffer
		testkit.Check(f, d.Write(&file))
		f.Add(steps, file.Bytes()[:file.Len()-len(env.Frame{})])
	}
	f.Fuzz(func(t *testing.T, steps int, file []byte) {
		d := newDiary(2, 0)
		if d.Read(bytes.NewReader(append(file, black[:]...)), steps, 4) == nil {
			checkAccepted(t, d, steps)
		}
	})
}

func checkAccepted(t *testing.T, d *diary, steps int) {
	var file bytes.Buffer
	again := newDiary(2, 0)
	testkit.Check(t, d.Write(&file))
	testkit.Check(t, again.Read(&file, steps, 4))
	for oldest, end := d.Window(); oldest < end; oldest++ {
		if d.Holds(oldest) != again.Holds(oldest) || d.Holds(oldest) && !reflect.DeepEqual(d.At(oldest), again.At(oldest)) {
			t.Fatal("an accepted store did not come back the same")
		}
	}
	checkNothingIsKeptInVain(t, &d.past)
	rng := rand.New(rand.NewPCG(1, 1))
	d.step(rng)
	if action := d.At(d.sample(rng, 1)).Action; action >= 4 {
		t.Fatalf("it holds action %d", action)
	}
}
