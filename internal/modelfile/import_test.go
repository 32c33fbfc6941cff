package modelfile

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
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
	return Model{"breakout", shape, shape.InitialWeights(rand.New(rand.NewPCG(1, 1)))}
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
	return Import(bytes.NewReader(data), int64(len(data)), "breakout", 4)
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
	flipped := slices.Clone(whole)
	flipped[len(flipped)/2] ^= 1
	notANumber := binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(math.NaN())))

	for kind, cases := range map[error]map[string][]byte{
		ErrUnsupported: {
			"PPO and A2C":           adding("action_net.weight"),
			"PPO and SAC":           adding("critic.bias"),
			"QR-DQN":                adding("quantile_net.quantile_net.0.bias"),
			"C51":                   adding("atoms"),
			`tensor "network.1.w`:   adding("network.1.weight"),
			"[32 1 8 8]":            resized(0, 32, 1, 8, 8),
			"1 to 1024":             resized(6, 1<<30, 3136),
			"another network, with": replaced("network", "encoder"),
			"6 outputs, and breako": testkit.Zip(t, cleanRL(model(nn.LinearHead, 6, 1))),
			"must be float32":       replaced("FloatStorage", "HalfStorage"),
			`"os.system"`:           pickled("cos\nsystem\n)R."),
			"TorchScript":           changed("archive/constants.pkl", slices.Clone),
			"big-endian":            changed("archive/byteorder", func([]byte) []byte { return []byte("big") }),
			"Tanh":                  testkit.Zip(t, stableBaselines(t, `"activation_fn": "<class 'Tanh'>"`)),
			"only NatureCNN":        testkit.Zip(t, stableBaselines(t, `"features_extractor_class": "<class 'Mine'>"`)),
			"normalize_images":      testkit.Zip(t, stableBaselines(t, `"normalize_images": false`)),
			"before 1.6":            []byte("\x80\x02\x8a\x0a and the rest"),
			"Flax":                  []byte("\x81\xa6params and the rest"),
			"unpack it":             testkit.Zip(t, files{"dqn.zip": whole}),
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
			`"data.pkl" is too lar`: claiming(t, index, 2<<20),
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
