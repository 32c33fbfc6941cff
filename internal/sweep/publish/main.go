// Command publish adds the rows of one sweep's tables to another's, such as those under results.
// It refuses a run that is in both with unlike results.
package main

import (
	"log"
	"os"

	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/sys/folder"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: publish FROM TO")
	}
	if err := publish(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func publish(from, to string) error {
	added, err := ledger.ReadPath(from)
	if err != nil {
		return err
	}
	dir, err := folder.Open(to)
	if err != nil {
		return err
	}
	defer dir.Close()
	rows, err := ledger.Read(dir)
	if err != nil {
		return err
	}
	if rows, err = ledger.Join(append(rows, added...)); err != nil {
		return err
	}
	return ledger.Write(dir, rows)
}
