// Package released holds only tests. They keep every later build to what a release promised: its
// flags and JSON fields, the files that it wrote, and the bytes that its settings led to.
//
// The release's own program wrote testdata. To pin another release, change `release` and run
//
//	go test ./internal/released -run Pin -pin PROGRAM
//
// Then, in the release's source, write each public package's API with `apidiff -w` under
// GOFLAGS=-trimpath. scripts/check-api reads those files.
package released
