//go:build !amd64 || noasm

package cell

const useAssembly = false

// These names keep Diff and DiffPictures free of build tags.
var diffAVX, diffPicturesAVX = diffGo, diffPicturesGo
