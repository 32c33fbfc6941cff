package testkit

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/breakout/breakout/internal/nn"
)

// What other libraries call the layers of the linear head with one ReLU layer.
var (
	CleanRLLayers         = []string{"network.0", "network.2", "network.4", "network.7", "network.9"}
	StableBaselinesLayers = []string{
		"q_net.features_extractor.cnn.0", "q_net.features_extractor.cnn.2", "q_net.features_extractor.cnn.4",
		"q_net.features_extractor.linear.0", "q_net.q_net.0",
	}
)

// Renamed gives a shape's tensors the names of such layers.
func Renamed(shape nn.Shape, layers []string) []nn.Tensor {
	tensors := shape.Tensors()
	for i := range tensors {
		tensors[i].Name = layers[i/2] + []string{".weight", ".bias"}[i%2]
	}
	return tensors
}

// PickledText is a string as Python pickles it.
func PickledText(s string) string {
	return "X" + string(binary.LittleEndian.AppendUint32(nil, uint32(len(s)))) + s
}

// PickledStateDict is a state_dict as torch.save pickles it. Its tensors are views of one storage.
func PickledStateDict(tensors []nn.Tensor, floats int) string {
	numbers := func(values ...int) (pickled string) {
		for _, n := range values {
			pickled += "J" + string(binary.LittleEndian.AppendUint32(nil, uint32(n)))
		}
		return pickled
	}
	const dictionary = "ccollections\nOrderedDict\n)R"
	storage := "(" + PickledText("storage") + "ctorch\nFloatStorage\n" + PickledText("0") + PickledText("cpu") + numbers(floats) + "tQ"
	index := []byte(dictionary + "(")
	for _, t := range tensors {
		strides := make([]int, len(t.Dims))
		for axis := range strides {
			strides[axis] = nn.Tensor{Dims: t.Dims[axis+1:]}.Size()
		}
		index = fmt.Appendf(index, "%sctorch._utils\n_rebuild_tensor_v2\n(%s%s(%st(%st\x89%stR",
			PickledText(t.Name), storage, numbers(t.Offset), numbers(t.Dims...), numbers(strides...), dictionary)
	}
	return string(index) + "u"
}

// TorchParts are the files in the zip that torch.save makes of a state_dict.
func TorchParts(tensors []nn.Tensor, weights []float32) map[string][]byte {
	floats, _ := binary.Append(nil, binary.LittleEndian, weights) // floats never fail
	return map[string][]byte{
		"archive/data.pkl": []byte("\x80\x02" + PickledStateDict(tensors, len(weights)) + "."), "archive/data/0": floats, "archive/byteorder": []byte("little"),
	}
}

// Zip packs files without compressing them.
func Zip(t testing.TB, files map[string][]byte) []byte {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		Must(Must(w.CreateHeader(&zip.FileHeader{Name: name}))(t).Write(files[name]))(t)
	}
	Check(t, w.Close())
	return packed.Bytes()
}
