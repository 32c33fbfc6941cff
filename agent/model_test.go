package agent

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/breakout/breakout/internal/testkit"
)

func savedModel(t testing.TB) (*Model, []byte) {
	s := small()
	s.Head, s.HeadWidth = "linear", 1
	model, path := newSession(t, &testkit.Catch{}, s, 1).Model(), filepath.Join(t.TempDir(), "model")
	testkit.Check(t, model.Save(path))
	return model, testkit.Read(t, path)
}

func TestAModelComesBackWhole(t *testing.T) {
	want, file := savedModel(t)
	got := testkit.Must(LoadModel(testkit.File(t, "any name", file)))(t)
	if got.file.Game != want.file.Game || got.file.Shape != want.file.Shape || !slices.Equal(got.file.Weights, want.file.Weights) {
		t.Error("the loaded model differs")
	}
}

func TestTheNamesThatTorchCompileGivesAreAccepted(t *testing.T) {
	want, file := savedModel(t)
	header, weights := testkit.Unframe(file, 8)
	renamed := strings.NewReplacer(`"conv`, `"_orig_mod.conv`, `"head.`, `"_orig_mod.head.`).Replace(string(header))
	got := testkit.Must(LoadModel(testkit.File(t, "model", testkit.Frame([]byte(renamed), 8, weights))))(t)
	if !slices.Equal(got.file.Weights, want.file.Weights) {
		t.Error("the weights differ")
	}
}

func TestBadModelsAreRefusedByCause(t *testing.T) {
	model, file := savedModel(t)
	edit := func(old, text string) []byte { return bytes.Replace(file, []byte(old), []byte(text), 1) }
	ending := func(last ...byte) []byte { return slices.Concat(file[:len(file)-4], last) }
	for _, c := range []struct {
		data  []byte
		cause string
	}{
		{nil, "cut short"},
		{file[:100], "cut short"},
		{file[:len(file)-1], "cut short"},
		{slices.Concat(file, []byte{0}), "follow its tensors"},
		{[]byte("PK\x03\x04 a PyTorch archive"), "not a safetensors file"},
		{edit("breakout-model/1", "llama-weights/77"), "another program's"},
		{edit("breakout-model/1", "breakout-model/2"), "upgrade"},
		{edit(`"head_width":"1"`, `"head_width":"9"`), "must be F32 [9 3136]"},
		{edit(`"data_offsets":[0,32768]`, `"data_offsets":[4,32772]`), "overlaps"},
		{ending(1, 2, 3, 4), "checksum"},
		{ending(0, 0, 0xc0, 0x7f), "not finite"},
	} {
		_, err := LoadModel(testkit.File(t, "model", c.data))
		testkit.Refused(t, err, c.cause)
		kind := cmp.Or(map[string]error{"upgrade": ErrNewerFormat, "not finite": ErrDiverged}[c.cause], ErrDamaged)
		if !errors.Is(err, kind) || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q is not of the kind %q", err, kind)
		}
	}
	if _, err := LoadModel("none"); !errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrDamaged) {
		t.Errorf("a missing model gave %q", err)
	}
	huge := testkit.File(t, "model", file)
	testkit.Check(t, os.Truncate(huge, 1<<32))
	_, err := LoadModel(huge)
	testkit.Refused(t, err, "too large")

	model.file.Weights[0] = float32(math.Inf(1))
	testkit.Refused(t, model.Save(huge), "not finite")
}

func FuzzModel(f *testing.F) {
	_, file := savedModel(f)
	header, weights := testkit.Unframe(file, 8)
	f.Add(header)
	f.Add(file[:200])
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, data := range [][]byte{input, testkit.Frame(input, 8, weights)} {
			if m, err := ReadModel(bytes.NewReader(data), int64(len(data))); err == nil && len(m.file.Weights) != m.file.Shape.Size() {
				t.Errorf("%d weights for %+v", len(m.file.Weights), m.file.Shape)
			}
		}
	})
}
