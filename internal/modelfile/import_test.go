package modelfile

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/testkit"
)

const index = "archive/data.pkl"

type files = map[string][]byte

func model(head string, actions, layers int) Model {
	shape := nn.Shape{Head: head, Actions: actions, Layers: layers, Width: 3}
	return Model{Game: "breakout", Shape: shape, Weights: shape.InitialWeights(rand.New(rand.NewPCG(1, 1)))}
}

var plain = model(nn.LinearHead, 4, 1)

func cleanRL(m Model) files {
	return testkit.TorchParts(testkit.Renamed(m.Shape, testkit.CleanRLLayers), m.Weights)
}

// stableBaselines has a target network beside the online one, with other weights.
func stableBaselines(t testing.TB, options string) files {
	tensors := testkit.Renamed(plain.Shape, testkit.StableBaselinesLayers)
	for _, twin := range tensors {
		twin.Name = strings.Replace(twin.Name, "q_net", "q_net_target", 1)
		twin.Offset += len(plain.Weights)
		tensors = append(tensors, twin)
	}
	policy := testkit.TorchParts(tensors, slices.Concat(plain.Weights, make([]float32, len(plain.Weights))))
	return files{"policy.pth": testkit.Zip(t, policy), "data": []byte(`{"max_grad_norm": Infinity, "policy_kwargs": {` + options + `}}`)}
}

func bare(t testing.TB, tensors []nn.Tensor, weights []float32) []byte {
	var file bytes.Buffer
	testkit.Check(t, writeSafetensors(&file, map[string]string{"format": "pt"}, tensors, weights))
	return file.Bytes()
}

func importBytes(data []byte) (Model, error) {
	return Import(bytes.NewReader(data), int64(len(data)), Foreign{Game: "breakout", Actions: 4})
}

func TestOtherLibrariesFilesGiveTheSameModel(t *testing.T) {
	full := model(nn.LinearHead, nn.MaxActions, 1)
	repacked := files{"dqn/policy.pth": stableBaselines(t, "")["policy.pth"], "__MACOSX/dqn/._policy.pth": nil}
	type sample struct {
		file []byte
		want Model
	}
	samples := map[string]sample{
		"CleanRL":             {testkit.Zip(t, cleanRL(plain)), plain},
		"all actions":         {testkit.Zip(t, cleanRL(full)), full},
		"Stable-Baselines3":   {testkit.Zip(t, stableBaselines(t, `"activation_fn": "<class 'torch.nn.modules.activation.ReLU'>"`)), plain},
		"Tanh, on no layer":   {testkit.Zip(t, stableBaselines(t, `"activation_fn": "<class 'Tanh'>"`)), plain},
		"no checksums":        {withoutChecksums(testkit.Zip(t, cleanRL(plain))), plain},
		"packed again":        {testkit.Zip(t, repacked), plain},
		"only its policy.pth": {stableBaselines(t, "")["policy.pth"], plain},
		"as safetensors":      {bare(t, testkit.Renamed(plain.Shape, testkit.CleanRLLayers), plain.Weights), plain},
	}
	for _, head := range nn.HeadNames() {
		for layers := 1; layers <= 3; layers++ {
			m := model(head, 4, layers)
			samples[head+strings.Repeat("+", layers)] = sample{bare(t, m.Shape.Tensors(), m.Weights), m}
		}
	}
	for name, s := range samples {
		if _, err := Read(bytes.NewReader(s.file), int64(len(s.file))); !errors.Is(err, ErrForeign) {
			t.Errorf("%s: Read gave %v", name, err)
		}
		if got, err := importBytes(s.file); err != nil || got.Shape != s.want.Shape || !slices.Equal(got.Weights, s.want.Weights) {
			t.Errorf("%s: got %+v and %v", name, got.Shape, err)
		}
	}
}

func withoutChecksums(packed []byte) []byte {
	for _, header := range []struct {
		signature string
		crcAt     int
	}{{"PK\x07\x08", 4}, {"PK\x01\x02", 16}} {
		for rest, found := packed, true; found; {
			if _, rest, found = bytes.Cut(rest, []byte(header.signature)); found {
				clear(rest[header.crcAt-4:][:4])
			}
		}
	}
	return packed
}

// checkpoint pickles a dictionary, in which ONLINE and OTHER stand for two networks' state_dicts.
func checkpoint(t *testing.T, m Model, layers []string, items ...string) []byte {
	online, other := testkit.Renamed(m.Shape, layers), testkit.Renamed(m.Shape, layers)
	for i := range other {
		other[i].Offset += len(m.Weights)
	}
	parts := testkit.TorchParts(nil, slices.Concat(m.Weights, make([]float32, len(m.Weights))))
	pickled := "\x80\x02}("
	for i := 0; i < len(items); i += 2 {
		pickled += testkit.PickledText(items[i]) + items[i+1]
	}
	floats := 2 * len(m.Weights)
	parts[index] = []byte(strings.NewReplacer("ONLINE", testkit.PickledStateDict(online, floats), "OTHER", testkit.PickledStateDict(other, floats)).Replace(pickled) + "u.")
	return testkit.Zip(t, parts)
}

// savedPolicy is what Stable-Baselines3's policy.save() writes, with one option.
func savedPolicy(t *testing.T, m Model, option, value string) []byte {
	space := testkit.PickledText("observation_space") + "cgymnasium.spaces.box\nBox\n)\x81}b"
	return checkpoint(t, m, append(slices.Clone(testkit.StableBaselinesLayers), "q_net.q_net.2"), "state_dict", "ONLINE", "data", "}("+space+testkit.PickledText(option)+value+"u")
}

func TestANetworkIsFoundAmongWhatPeopleSaveBesideIt(t *testing.T) {
	loss := testkit.PickledStateDict([]nn.Tensor{{Name: "loss"}, {Name: "history", Dims: []int{3}}}, 3)
	saved := func(items ...string) []byte { return checkpoint(t, plain, testkit.CleanRLLayers, items...) }
	for name, c := range map[string]struct {
		file    []byte
		assumed bool
	}{
		"a loss tensor":     {saved("model", "ONLINE", "stats", loss), false},
		"a NumPy number":    {saved("best", "cnumpy.core.multiarray\nscalar\ncnumpy\ndtype\n)R)b\x85R", "model", "ONLINE"), false},
		"a deque":           {saved("scores", "ccollections\ndeque\n)R(K\x01K\x02e", "model", "ONLINE"), false},
		"code":              {saved("x", "cos\nsystem\n)R", "actor", "ONLINE"), false},
		"the target first":  {saved("q_tgt", "OTHER", "q", "ONLINE"), false},
		"an unknown key":    {saved("a", "OTHER", "online", "ONLINE"), true},
		"two unknown keys":  {saved("z", "ONLINE", "a", "OTHER"), true},
		"in a tuple, twice": {saved("agent", "}"+testkit.PickledText("nets")+"(ONLINEOTHERts"), true},
		"policy.save()":     {savedPolicy(t, plain, "activation_fn", "ctorch.nn.modules.activation\nReLU\n"), false},
	} {
		if got, err := importBytes(c.file); err != nil || !slices.Equal(got.Weights, plain.Weights) || (len(got.Assumptions) > 0) != c.assumed {
			t.Errorf("%s: got %+v, %q and %v", name, got.Shape, got.Assumptions, err)
		}
	}
}

func TestWeightsOfAnyFloatTypeAreRead(t *testing.T) {
	const minusOneAndAHalf = -1.5
	tensors := testkit.Renamed(plain.Shape, testkit.CleanRLLayers)
	for i, bits := range []string{"\x00\x00\xc0\xbf", "\x00\xbe", "\xc0\xbf", "\x00\x00\x00\x00\x00\x00\xf8\xbf"} {
		element, data := elementTypes[i], bytes.Repeat([]byte(bits), len(plain.Weights))
		parts := cleanRL(plain)
		parts[index], parts["archive/data/0"] = bytes.ReplaceAll(parts[index], []byte("FloatStorage"), []byte(element.torch)), data
		header := map[string]entry{}
		for _, t := range tensors {
			header[t.Name] = entry{element.safetensors, t.Dims, [2]int64{int64(len(bits) * t.Offset), int64(len(bits) * (t.Offset + t.Size()))}}
		}
		for _, file := range [][]byte{testkit.Zip(t, parts), testkit.Frame(testkit.Must(json.Marshal(header))(t), 8, data)} {
			if got := testkit.Must(importBytes(file))(t).Weights; slices.Min(got) != minusOneAndAHalf || slices.Max(got) != minusOneAndAHalf {
				t.Errorf("%s gave %v", element.torch, got[:4])
			}
		}
	}
}

func TestAFrameSkipSurvivesOurOwnFile(t *testing.T) {
	for _, frames := range []int{0, 16, UnknownFrameSkip} {
		m, file := plain, new(bytes.Buffer)
		m.FrameSkip = frames
		testkit.Check(t, m.Write(file))
		if got := testkit.Must(Read(bytes.NewReader(file.Bytes()), int64(file.Len())))(t); got.FrameSkip != frames {
			t.Errorf("%d came back as %d", frames, got.FrameSkip)
		}
	}
}

// claiming makes a zip whose one small file claims a size.
func claiming(t *testing.T, name string, size uint64) []byte {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	raw := testkit.Must(w.CreateRaw(&zip.FileHeader{Name: name, CompressedSize64: 4, UncompressedSize64: size}))(t)
	testkit.Must(raw.Write([]byte("tiny")))(t)
	testkit.Check(t, w.Close())
	return packed.Bytes()
}

func TestWhatCannotBePlayedIsRefusedByNameInLittleMemory(t *testing.T) {
	whole := testkit.Zip(t, cleanRL(plain))
	changed := func(name string, change func([]byte) []byte) []byte {
		parts := cleanRL(plain)
		parts[name] = change(parts[name])
		return testkit.Zip(t, parts)
	}
	replaced := func(old, text string) []byte {
		return changed(index, func(data []byte) []byte { return bytes.ReplaceAll(data, []byte(old), []byte(text)) })
	}
	pickled := func(text string) []byte { return testkit.Zip(t, files{index: []byte(text)}) }
	with := func(change func([]nn.Tensor) []nn.Tensor) []byte {
		return testkit.Zip(t, testkit.TorchParts(change(testkit.Renamed(plain.Shape, testkit.CleanRLLayers)), plain.Weights))
	}
	adding := func(name string) []byte {
		return with(func(all []nn.Tensor) []nn.Tensor { return append(all, nn.Tensor{Name: name, Dims: []int{1}}) })
	}
	resized := func(i int, dims ...int) []byte {
		return with(func(all []nn.Tensor) []nn.Tensor {
			all[i].Dims = dims
			return all
		})
	}
	// A layer with more outputs has more biases, and may feed the next.
	widened := func(layer, outputs int) []byte {
		return with(func(all []nn.Tensor) []nn.Tensor {
			all[2*layer].Dims, all[2*layer+1].Dims = []int{outputs, all[2*layer].Dims[1]}, []int{outputs}
			if next := 2*layer + 2; next < len(all) {
				all[next].Dims = []int{all[next].Dims[0], outputs}
			}
			return all
		})
	}
	deeper := model(nn.LinearHead, 4, 2)
	flipped := slices.Clone(whole)
	flipped[len(flipped)/2] ^= 1
	notANumber := binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(math.NaN())))

	for kind, cases := range map[error]map[string][]byte{
		ErrUnsupported: {
			"PPO and A2C":             adding("action_net.weight"),
			"PPO and SAC":             adding("critic.bias"),
			"QR-DQN":                  adding("quantile_net.quantile_net.0.bias"),
			"C51":                     adding("atoms"),
			`tensor "network.1.w`:     adding("network.1.weight"),
			"a stack of 1 frame,":     resized(0, 32, 1, 8, 8),
			"one colour frame":        resized(0, 32, 3, 8, 8),
			"4 colour frames":         resized(0, 32, 12, 8, 8),
			"it has 2 convolutions":   with(func(all []nn.Tensor) []nn.Tensor { return slices.Delete(all, 4, 6) }),
			"2 has 32 filters of 4×4": resized(2, 32, 32, 4, 4),
			"takes 2304 features":     resized(6, 3, 2304),
			"has 204 outputs":         widened(4, 204),
			"activation.ELU":          savedPolicy(t, deeper, "activation_fn", "ctorch.nn.modules.activation\nELU\n"),
			"1 to 4096":               widened(3, 1<<30),
			"torch.onnx.export":       adding("temperature.weight"),
			"6 outputs, and breako":   testkit.Zip(t, cleanRL(model(nn.LinearHead, 6, 1))),
			"must hold floats":        replaced("FloatStorage", "CharStorage"),
			`"os.system"`:             pickled("cos\nsystem\n)R."),
			"TorchScript":             changed("archive/constants.pkl", slices.Clone),
			"big-endian":              changed("archive/byteorder", func([]byte) []byte { return []byte("big") }),
			"Tanh":                    testkit.Zip(t, files{"policy.pth": savedPolicy(t, deeper, "", "N"), "data": []byte(`{"policy_kwargs": {"activation_fn": "<class 'Tanh'>"}}`)}),
			"only NatureCNN":          testkit.Zip(t, stableBaselines(t, `"features_extractor_class": "<class 'Mine'>"`)),
			"before 1.6":              []byte("\x80\x02\x8a\x0a and the rest"),
			"Flax":                    []byte("\x81\xa6params and the rest"),
			"unpack it":               testkit.Zip(t, files{"dqn.zip": whole}),
		},
		ErrNoPixels: {
			"has normalize_images=False": savedPolicy(t, plain, "normalize_images", "\x89"),
			"normalize_images":           testkit.Zip(t, stableBaselines(t, `"normalize_images": false`)),
			"no known library's names":   replaced("network", "encoder"),
		},
		ErrDamaged: {
			"zip that is cut short": whole[:len(whole)/2],
			"checksum":              flipped,
			"outside its storage":   changed("archive/data/0", func(data []byte) []byte { return data[:len(data)-4] }),
			`"data/1" is missing`:   replaced("\x000", "\x001"),
			"index of tensors is d": changed(index, func(data []byte) []byte { return data[:100] }),
			"is damaged: copy":      pickled("X\xff\xff\xff\xff."),
			"damaged: copy it":      pickled("\x95\x00\x00\x00\x00\x00\x01\x00\x00."),
			"malformed":             pickled("}(Nu."),
			`"policy.pth" is too l`: claiming(t, "policy.pth", 1<<40),
			`"data.pkl" is too lar`: claiming(t, index, 20<<20),
			`"policy.pth" is damag`: claiming(t, "policy.pth", MaxBytes),
			"git lfs pull":          []byte("version https://git-lfs.github.com/spec/v1\n"),
			"nor a zip":             []byte("<!doctype html><title>Not found</title>"),
		},
		ErrDiverged: {
			"not finite": changed("archive/data/0", func(data []byte) []byte { return append(notANumber, data[4:]...) }),
		},
	} {
		for cause, file := range cases {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := importBytes(file)
			runtime.ReadMemStats(&after)
			testkit.Refused(t, err, cause)
			if used := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, kind) || used > 16<<20 {
				t.Errorf("%q took %d bytes, and must be of the kind %q", err, used, kind)
			}
		}
	}
}

func checkImport(t *testing.T, file []byte) {
	if m, err := importBytes(file); err == nil && (m.Shape.Validate() != nil || len(m.Weights) != m.Shape.Size()) {
		t.Errorf("%d weights for %+v", len(m.Weights), m.Shape)
	}
}

func FuzzTorchIndex(f *testing.F) {
	parts := cleanRL(plain)
	f.Add(parts[index])
	f.Add([]byte("\x80\x02ccollections\ndeque\n)R(K\x01e)b."))
	f.Add([]byte("\x80\x04\x95\x08\x00\x00\x00\x00\x00\x00\x00}\x94\x8c\x01a}s."))
	f.Fuzz(func(t *testing.T, pickled []byte) {
		parts[index] = pickled
		checkImport(t, testkit.Zip(t, parts))
	})
}

func FuzzZip(f *testing.F) {
	small := cleanRL(plain)
	small["archive/data/0"] = nil
	f.Add(testkit.Zip(f, small))
	f.Add(testkit.Zip(f, files{"policy.pth": testkit.Zip(f, small), "data": []byte(`{"policy_kwargs": {}}`)}))
	f.Fuzz(checkImport)
}

func FuzzBareSafetensors(f *testing.F) {
	header, weights := testkit.Unframe(bare(f, plain.Shape.Tensors(), plain.Weights), 8)
	f.Add(header)
	f.Fuzz(func(t *testing.T, header []byte) { checkImport(t, testkit.Frame(header, 8, weights)) })
}
