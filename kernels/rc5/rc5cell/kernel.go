// Package rc5cell runs the block cipher RC5 on the modelled Cell. The slides on fast transforms mention an RC5 library,
// but give no time to compare with. See docs/glossary.md for those slides, and for the Cell's terms.
package rc5cell

import (
	"encoding/hex"
	"fmt"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rc5"
)

const (
	maxBlocks = 1 << 27 // 1 GiB
	emptyKey  = "none"  // how an experiment's name spells the empty key
)

// Kernel encrypts or decrypts each block of its data independently.
var Kernel = &kernels.Kernel{
	Name:         "rc5",
	Summary:      "the block cipher RC5, block by block; not for protecting data",
	Cases:        []string{"encrypt", "decrypt"},
	Variants:     []string{"reference", "simd", "unrolled", "tuned"},
	HostVariants: []string{"reference"},
	Machine:      "qs20",
	SPEs:         8,
	Keys: []kernels.Key{
		{Name: "blocks", Meaning: "blocks of 8 bytes", Min: 1, Max: maxBlocks, Default: "1048576", Implied: true},
		{Name: "rounds", Meaning: "rounds of the cipher", Max: rc5.MaxRounds, Default: "12", Implied: true},
		{
			Name:    "key",
			Meaning: "the cipher's key",
			Parse:   checkKey,
			Range:   fmt.Sprintf("1 to %d bytes in hexadecimal, or %s", rc5.MaxKey, emptyKey),
			Default: "000102030405060708090a0b0c0d0e0f",
			Implied: true,
		},
	},
	Inputs:  []string{"any file of whole blocks of 8 bytes"},
	Output:  "as many bytes, encrypted or decrypted",
	Prepare: prepare,
}

// parseKey returns the cipher's key, given its spelling in an experiment's name.
func parseKey(text string) ([]byte, error) {
	if text == emptyKey {
		return nil, nil
	}
	key, err := hex.DecodeString(text)
	inRange := 1 <= len(key) && len(key) <= rc5.MaxKey
	if err != nil || !inRange {
		return nil, fmt.Errorf("key takes two hexadecimal digits for each of 1 to %d bytes, or %s",
			rc5.MaxKey, emptyKey)
	}
	return key, nil
}

// checkKey is a [kernels.Key.Parse] that accepts what parseKey does, and leaves the spelling as it is.
func checkKey(text string) (string, error) {
	_, err := parseKey(text)
	return text, err
}

// A problem is one experiment's key schedule, input and output.
type problem struct {
	kernels.Experiment
	size     int // of the data, in bytes
	schedule []uint32
	in       []byte // the user's file; without one, nil until Load generates it
	out      []byte // nil until Load
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	if err := kit.CheckFileName(r.Out); err != nil {
		return nil, err
	}
	in, err := read(r)
	if err != nil {
		return nil, err
	}
	key, err := parseKey(r.Value("key"))
	if err != nil {
		return nil, err
	}
	schedule, err := rc5.Expand(key, r.Int("rounds"))
	if err != nil {
		return nil, err
	}
	size := r.Int("blocks") * rc5.BlockSize
	return &problem{Experiment: r.Experiment, in: in, size: size, schedule: schedule}, nil
}

func (p *problem) Work() kernels.Work {
	return kernels.Work{Amount: float64(p.size), Unit: kernels.Byte}
}

// PipeBound returns an upper bound on an experiment's bytes per second. It assumes that the SPEs issue only the
// cipher's own arithmetic, at one instruction per cycle, since all of it runs on the same one of an SPU's two
// pipelines, the even pipeline.
func PipeBound(e kernels.Experiment) float64 {
	const outsideRounds = 2 // the instructions that add or subtract the first two keys
	// A round's instructions are two each of xor, rotate and add. To decrypt, each rotation's count is negated first.
	perRound := 6
	if e.Case() == "decrypt" {
		perRound = 8
	}
	cyclesPerGroup := outsideRounds + perRound*e.Int("rounds")
	return float64(e.SPEs()*groupBytes) / e.Machine.Seconds(int64(cyclesPerGroup))
}

// directions returns the function that the experiment's case applies, and its inverse.
func (p *problem) directions() (forward, inverse func(schedule []uint32, data []byte)) {
	if p.Case() == "decrypt" {
		return rc5.Decrypt, rc5.Encrypt
	}
	return rc5.Encrypt, rc5.Decrypt
}

func (p *problem) Native() (kernels.Native, error) {
	forward, _ := p.directions()
	threads := p.Threads()
	shares := threads // each thread takes one share of the blocks
	transformShare := func(p *problem, _, share int) {
		first, end := parallel.Split(p.size, rc5.BlockSize, shares, share)
		forward(p.schedule, p.out[first:end])
	}
	return kernels.Native{
		Reset: func() { copy(p.out, p.in) }, // the cipher works in place
		Run:   func() { parallel.For(threads, shares, p, transformShare) },
	}, nil
}
