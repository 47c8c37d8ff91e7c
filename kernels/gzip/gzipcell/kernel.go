// Package gzipcell compresses and decompresses gzip files on the modelled Cell, after Kang and Bader's zlib. The SPEs,
// the Cell's vector cores, take blocks from a work queue that the PPE, its control core, serves.
package gzipcell

import (
	"math"

	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gzip"
	"github.com/cellbench/cellbench/kernels/kit"
)

// Kernel deflates data to a gzip file, or inflates one.
var Kernel = &kernels.Kernel{
	Name:         "gzip",
	Summary:      "gzip compression and decompression, in blocks from a work queue",
	Cases:        []string{"compress", "decompress"},
	Variants:     kit.Variants,
	HostVariants: []string{"reference"},
	Machine:      "qs20",
	SPEs:         8,
	Keys: []kernels.Key{
		{
			Name: "level", Meaning: "the effort of compression", Min: gzip.MinLevel, Max: gzip.MaxLevel,
			Default: "6", Implied: true,
		},
		{
			Name: "block", Meaning: "KiB of plain data in a block",
			Min: gzip.MinBlock / bytesize.KiB, Max: gzip.MaxBlock / bytesize.KiB,
			Default: "100", Implied: true,
		},
		// The default is 32 blocks of the default size: four for each SPE.
		{Name: "bytes", Meaning: "bytes of plain data", Max: gzip.MaxBytes, Default: "3276800", Implied: true},
		{Name: "seed", Meaning: "the seed of the generated text", Max: math.MaxInt32, Default: "1", Implied: true},
	},
	Inputs:       []string{"any file"},
	InputsByCase: map[string][]string{"decompress": {"a gzip file"}},
	Output:       "the gzip file, or with case=decompress its data",
	Prepare:      prepare,
}

// A source says how the data are generated and compressed.
type source struct {
	gzip.Options
	bytes int    // the size of the plain data
	seed  uint64 // of the generated text
}

// A problem is one experiment's input and output, and the routines that the SPEs run on them.
type problem struct {
	kernels.Experiment
	source
	compresses bool // false for case=decompress
	generated  bool // the user has given no file

	// These are nil in fast mode, which runs without data.
	plain []byte     // the input of compression
	file  *gzip.File // the input of decompression
	out   []byte     // the output of either case

	code *routines // nil on the host
}

// prepare reads any file that the user has given. For a Cell it also compiles the routines, and checks that they fit.
func prepare(r *kernels.Request) (kernels.Problem, error) {
	if err := kit.CheckFileName(r.Out); err != nil {
		return nil, err
	}
	p := &problem{compresses: r.Case() == "compress", generated: len(r.In) == 0}
	if err := p.open(r); err != nil {
		return nil, err
	}
	p.Experiment = r.Experiment // only now, because open may have set the key "bytes"
	p.source = source{
		Options: gzip.Options{Level: r.Int("level"), Block: r.Int("block") * bytesize.KiB},
		bytes:   r.Int("bytes"),
		seed:    uint64(r.Int("seed")),
	}
	if p.OnHost() {
		return p, nil
	}
	if p.compresses {
		p.code = deflating(p.Variant())
	} else {
		p.code = inflating(p.Variant())
	}
	return p, p.code.checkFit(&p.Machine)
}

// Work counts the plain bytes, in either direction.
func (p *problem) Work() kernels.Work {
	return kernels.Work{Amount: float64(p.bytes), Unit: kernels.Byte}
}

func (p *problem) Native() (kernels.Native, error) {
	threads := p.Threads()
	if p.compresses {
		return kernels.Native{Run: func() { p.out = gzip.Compress(p.plain, p.Options, threads) }}, nil
	}
	return kernels.Native{Run: func() { p.file.Decompress(p.out, threads) }}, nil
}

// sizes returns the metrics of a gzip file's size.
func (p *problem) sizes(fileBytes int) []kernels.Metric {
	return []kernels.Metric{
		{Name: "compressed-bytes", Value: float64(fileBytes)},
		{Name: "ratio", Value: float64(p.bytes) / float64(fileBytes)},
	}
}

// Answers returns the size metrics of a run on the host. On a Cell they come from the offload instead, so that fast
// mode has them too.
func (p *problem) Answers() []kernels.Metric {
	if !p.OnHost() {
		return nil
	}
	_, compressed := p.bothForms()
	return p.sizes(len(compressed))
}
