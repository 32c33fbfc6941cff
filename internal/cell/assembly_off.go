//go:build !(amd64 || arm64) || noasm

package cell

const useAssembly = false

// These names keep Diff and DiffPictures free of build tags.
var diffAsm, diffPicturesAsm = diffGo, diffPicturesGo
