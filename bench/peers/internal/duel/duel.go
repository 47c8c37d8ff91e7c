// Package duel times one of cellbench's native kernels ("ours") against an outside library (the peer, or "theirs").
// The two sides take short turns, so that both see the same clock speed and the same load from other processes.
package duel

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"
)

// A Peer is an outside library and the cases that it is timed on.
type Peer struct {
	Kernel  string // such as "gemm"
	Version string // the library's name, version and build
	// Linger is how long our turn waits after a threaded call, for the library's idle threads to stop spinning. It is a
	// generous guess: too short a wait slows our side, and too long a wait only lengthens the run.
	Linger time.Duration
	Cases  []Case
}

// Peers is a list of the libraries to time.
type Peers []Peer

// Add appends a peer to the list.
func (ps *Peers) Add(p Peer) { *ps = append(*ps, p) }

// A Case is one problem that both sides solve.
type Case struct {
	Name    string                 // such as "case=atb" or "n=1000"
	Paper   bool                   // the size or the method comes from a paper, and the kernel is tuned for it
	Threads []int                  // the numbers of threads to time; if nil, threadCounts chooses
	Flops   float64                // floating-point operations per call; if 0, no rate is printed
	Setup   func(threads int) Pair // makes inputs and plans, untimed
}

// FromPaper returns c with Paper set.
func (c Case) FromPaper() Case {
	c.Paper = true
	return c
}

// A Pair is the two sides of a case, ready to run. Ours and Theirs each solve the problem calls times.
type Pair struct {
	Ours   func(calls int)
	Theirs func(calls int) // loops in C if a call is short, so that the peer does not pay for cgo
	Check  func() error    // compares the answers after one call of Ours and then one of Theirs
	Reset  func()          // optional: restores both sides' inputs, untimed, before every call
	Close  func()          // optional: frees what Setup made, after the last call
}

// Repeat returns a side of a [Pair] that runs call in a loop. Work of only a few nanoseconds should use a
// hand-written loop instead, to avoid the cost of the indirect call.
func Repeat(call func()) func(calls int) {
	return func(calls int) {
		for range calls {
			call()
		}
	}
}

// Options select cases and say how long to time them.
type Options struct {
	Filter      *regexp.Regexp // required: selects cases by KERNEL/NAME/threads=N
	PaperOnly   bool           // time only the cases that have Paper set
	AllThreaded bool           // time every case whose Threads is nil on one thread and on two
	Rounds      int            // turns that each side takes
	Turn        time.Duration  // the length of a turn
}

// Run checks and times the peers' cases, and prints a Markdown table for each peer. A case whose two sides disagree is
// not timed, and is an error.
func Run(w io.Writer, peers []Peer, o Options) error {
	if len(peers) == 0 {
		return errors.New("built without a peer: start bench/peers/run, or make peers")
	}
	if o.Rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	var errs []error
	for _, p := range peers {
		p.printHeading(w)
		for _, c := range p.Cases {
			err := p.runCase(w, c, o)
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// runCase checks and times c on each number of threads that o selects, and prints a row for each.
func (p Peer) runCase(w io.Writer, c Case, o Options) error {
	if o.PaperOnly && !c.Paper {
		return nil
	}
	var errs []error
	for _, threads := range c.threadCounts(o) {
		name := fmt.Sprintf("%s/%s/threads=%d", p.Kernel, c.Name, threads)
		if !o.Filter.MatchString(name) {
			continue
		}
		t := timing{rounds: o.Rounds, turn: o.Turn, oneThread: threads == 1}
		if threads > 1 {
			t.linger = p.Linger
		}
		pair := c.Setup(threads)
		ours, theirs, err := t.measure(pair)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: the answers differ: %w", name, err))
			continue
		}
		c.printRow(w, name, ours, theirs)
	}
	return errors.Join(errs...)
}

// threadCounts returns the numbers of threads on which to time c. By default only a paper's size gets two threads.
func (c Case) threadCounts(o Options) []int {
	switch {
	case c.Threads != nil:
		return c.Threads
	case c.Paper || o.AllThreaded:
		return []int{1, 2}
	}
	return []int{1}
}
