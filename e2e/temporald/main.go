// Command temporald runs the embedded Temporal by itself, so that tests have an
// outside server to kill and wipe. Its state is in the folder that it is given,
// and it listens on GALATEO_TEMPORAL_PORT.
package main

import (
	"log"
	"os"

	"github.com/galateo-crawler/galateo/internal/engine/embedded"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: temporald FOLDER")
	}
	if _, err := embedded.Start(os.Args[1], "outside"); err != nil {
		log.Fatal(err)
	}
	log.Print("temporal started")
	select {}
}
