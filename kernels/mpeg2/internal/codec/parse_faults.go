package codec

import "github.com/cellbench/cellbench/cellmodel/spu"

// A Fault is the reason why a row of macroblocks cannot be decoded.
type Fault int

const (
	None       Fault = iota // there is no fault
	Cut                     // the row's bits end too soon
	BadCode                 // some bits are not a valid code
	BadAddress              // a macroblock is out of place
	BadSkip                 // a skipped macroblock has no motion to repeat
	BadVector               // a motion vector points outside the frame
	DualPrime               // a macroblock uses dual-prime prediction, which is not supported
)

// fail records a fault, unless there already is one. Parsing goes on to the end of the macroblock, with harmless
// values. A fault that comes from reading past the row's end is recorded as Cut.
//
//go:noinline
func (p *Parser) fail(f Fault) {
	const longestCode = escapedBits // an escape code, with the run and the level that follow it
	if p.fault != None {
		return
	}
	p.fault = f
	// Either the parser is past the end, or it is so near that the bad code may be a good one with its end missing.
	if p.bit > p.end || (f == BadCode && p.bit+longestCode > p.end) {
		p.fault = Cut
	}
}

// check records a fault unless a condition holds. It tells the compiler that a fault is unlikely.
func (p *Parser) check(holds bool, f Fault) {
	if spu.Expect(!holds, false) {
		p.fail(f)
	}
}
