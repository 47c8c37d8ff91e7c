// Peers times the native kernels beside the libraries that people use for the
// same jobs. Start it with the run script, which finds the installed libraries.
//
// Each peer is one Go file that registers a [duel.Peer]. The script reads four
// lines of that file:
//
//	//go:build TAG
//	// Kernel: the kernel that it is a peer of
//	// Install: what to tell someone who lacks it
//	#cgo pkg-config: its pkg-config name
//
// A library that is loaded only at run time has "// Found by pkg-config:" instead of the #cgo line.
//
// In those files, if the first parameter of a C function is named "calls", the function repeats its work that many
// times.
package main

import (
	"flag"
	"log"
	"os"
	"regexp"
	"time"

	"github.com/cellbench/cellbench/bench/peers/internal/duel"
)

// peers lists the libraries that the build tags selected. Each library's file adds its own in init.
var peers duel.Peers

func main() {
	log.SetFlags(0)
	log.SetPrefix("peers: ")
	var o duel.Options
	filter := flag.String("run", "", "time only the cases that match `regexp`, such as case=atb or threads=1")
	flag.BoolVar(&o.PaperOnly, "paper", false, "time only the papers' sizes and methods")
	flag.BoolVar(&o.AllThreaded, "threaded", false, "time every size on two threads too, and not only the papers'")
	flag.IntVar(&o.Rounds, "rounds", 5, "turns that each side takes")
	flag.DurationVar(&o.Turn, "turn", 20*time.Millisecond, "length of a turn")
	flag.Parse()

	var err error
	o.Filter, err = regexp.Compile(*filter)
	if err != nil {
		log.Fatalf("-run: %v", err)
	}
	if flag.NArg() > 0 {
		log.Fatalf("unexpected %q: name kernels before the flags", flag.Arg(0))
	}
	if err := duel.Run(os.Stdout, peers, o); err != nil {
		log.Fatal(err)
	}
}
