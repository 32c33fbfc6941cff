// Package released holds every build to what users stored with the releases: it must open their
// models, runs, configs and tables, and go on from them to the same bytes.
//
// testdata has a folder for each release, with files that it wrote and facts that held for it. To add
// one, build it, and run:
//
//	go test ./internal/released -run Pin -pin /path/to/breakout -release COMMIT
package released
