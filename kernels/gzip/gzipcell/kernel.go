// Package gzipcell compresses and decompresses gzip files on the modelled Cell, after Kang and Bader's zlib. The SPEs,
// the Cell's vector cores, take blocks from a work queue that the PPE, its control core, serves.
package gzipcell

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gzip"
)

const kib = 1 << 10

// Kernel deflates data to a gzip file, or inflates one.
var Kernel = &kernels.Kernel{
	Name:         "gzip",
	Summary:      "gzip compression and decompression, in blocks from a work queue",
	Cases:        []string{"compress", "decompress"},
	Variants:     variants,
	HostVariants: []string{"reference"},
	Machine:      "qs20",
	SPEs:         8,
	Keys: []kernels.Key{
		{
			Name: "level", Meaning: "the effort of compression", Min: gzip.MinLevel, Max: gzip.MaxLevel,
			Default: "6", Implied: true,
		},
		{
			Name: "block", Meaning: "KiB of plain data in a block", Min: gzip.MinBlock / kib, Max: gzip.MaxBlock / kib,
			Default: "100", Implied: true,
		},
		{Name: "bytes", Meaning: "bytes of plain data", Max: gzip.MaxBytes, Default: "3276800", Implied: true},
		{Name: "seed", Meaning: "the seed of the generated text", Max: (1 << 31) - 1, Default: "1", Implied: true},
	},
	Inputs:       []string{"any file"},
	InputsByCase: map[string][]string{"decompress": {"a gzip file"}},
	Output:       "the gzip file, or with case=decompress its data",
	Prepare:      prepare,
}

// A source says how the data are generated and compressed.
type source struct {
	gzip.Options
	bytes int // the size of the plain data
	seed  uint64
}

// A problem is one experiment's input and output, and the routines that the SPEs run on them.
type problem struct {
	kernels.Experiment
	source
	compresses bool
	generated  bool // the user has given no file

	// These are nil in fast mode, which runs without data.
	plain []byte     // the input of compression
	file  *gzip.File // the input of decompression
	out   []byte     // the output of either case

	code *routines // nil on the host
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	p := &problem{compresses: r.Case() == "compress", generated: len(r.In) == 0}
	if err := p.open(r); err != nil {
		return nil, err
	}
	p.Experiment = r.Experiment
	p.source = source{
		Options: gzip.Options{Level: r.Int("level"), Block: r.Int("block") * kib},
		bytes:   r.Int("bytes"),
		seed:    uint64(r.Int("seed")),
	}
	if p.OnHost() {
		return p, nil
	}
	if p.compresses {
		p.code = deflating()
	} else {
		p.code = inflating()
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

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	if p.compresses {
		return p.newCompression(chip), nil
	}
	file, err := p.layout(chip)
	if err != nil {
		return nil, err
	}
	return p.newDecompression(chip, file), nil
}

// item returns the key under which fast mode records the time of a block of generated text. The offset and bytes locate
// the block in the plain data. The key is empty for a user's file, whose times are not recorded.
func (p *problem) item(offset, bytes int) string {
	if !p.generated {
		return ""
	}
	last := offset+bytes == p.bytes
	return fmt.Sprintf("%s, seed %d, level %d, %d bytes at %d, last %t",
		p.Variant(), p.seed, p.Level, bytes, offset, last)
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
