// Package jpeg2000cell encodes and decodes JPEG 2000 on the modelled Cell, after Kang and Bader's port of JasPer. The
// SPEs, the Cell's vector cores, run the colour transform, the wavelet transform, quantisation and the block coder, and
// each of those stages is timed. The PPE, the control core, does rate control and the packets. Its time is not
// simulated, but estimated from costs that the user can set.
//
// See docs/glossary.md for the Cell's other terms, such as local store, line, DMA, tag and mailbox, and for fast and
// exact mode.
package jpeg2000cell

import (
	"errors"
	"fmt"
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/dwt/dwtcell"
	"github.com/cellbench/cellbench/kernels/jpeg2000"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/stream"
	"github.com/cellbench/cellbench/kernels/kit"
)

// sameTransform is the value of the key "transform" that selects the variant of dwt with the same name as this kernel's
// variant.
const sameTransform = "auto"

// transformValues returns the values of the key "transform": sameTransform, and all of dwt's variants but "fixed",
// since the codec's 9/7 coefficients are floats.
func transformValues() []string {
	values := []string{sameTransform}
	for _, variant := range dwtcell.Kernel.Variants {
		if variant != "fixed" {
			values = append(values, variant)
		}
	}
	return values
}

const (
	defaultRate = 0.1
	leastRate   = 1e-6
	mostRate    = 1
)

var rateKey = kernels.Real("rate", "the most that a lossy file's size may be, as a share of the raw samples'",
	defaultRate, leastRate, mostRate)

// ppeCost returns the key of one of the PPE's costs, in nanoseconds. No measurement of a PPE stands behind the
// estimates. For scale, docs/kernels/jpeg2000.md compares them with what BenchmarkPPEWork takes on a host.
func ppeCost(name, work string, estimate float64) kernels.Key {
	const least, most = 0, 1e6
	return kernels.Real(name, "an estimate of the PPE's nanoseconds "+work, estimate, least, most)
}

// Kernel encodes an image as JPEG 2000, or decodes one.
var Kernel = &kernels.Kernel{
	Name:         "jpeg2000",
	Summary:      "the whole JPEG 2000 codec, with code blocks from a work queue",
	Cases:        []string{"lossless", "lossy"},
	Variants:     kit.Variants,
	HostVariants: []string{"reference"},
	Machine:      "qs20",
	SPEs:         8,
	Keys: []kernels.Key{
		{
			Name: "direction", Meaning: "from an image to a file, or back",
			Values: []string{"encode", "decode"}, Default: "encode", Implied: true,
		},
		rateKey,
		{Name: "width", Meaning: "columns", Min: 1, Max: jpeg2000.MaxSide, Default: "512", Implied: true},
		{Name: "height", Meaning: "rows", Min: 1, Max: jpeg2000.MaxSide, Default: "512", Implied: true},
		{Name: "planes", Meaning: "colour components", Min: 1, Max: jpeg2000.MaxPlanes, Default: "3", Implied: true},
		{Name: "depth", Meaning: "bits in a sample", Min: 1, Max: jpeg2000.MaxDepth, Default: "8", Implied: true},
		{
			Name:    "levels",
			Meaning: fmt.Sprint("decompositions, one fewer than resolutions; encoding takes up to ", stream.MaxLevels),
			Max:     stream.MaxReadLevels, Default: fmt.Sprint(jpeg2000.DefaultLevels), Implied: true,
		},
		{Name: "seed", Meaning: "the seed of the generated image", Max: math.MaxInt32, Default: "1", Implied: true},
		{
			Name: "transform", Meaning: "the variant of the dwt kernel to use; auto follows the key variant",
			Values: transformValues(), Default: sameTransform, Implied: true,
		},
		ppeCost("pass_ns", "in rate control, for each coding pass", 400),
		ppeCost("block_ns", "in packet headers, for each code block", 2000),
		ppeCost("byte_ns", "to copy a byte of a block's code", 1),
	},
	Inputs:  []string{"an image; with direction=decode, a .jp2 or .j2k file"},
	Output:  "a .jp2 or .j2k file; with direction=decode, an image",
	Prepare: prepare,
}

// A source says how an image is generated and encoded. For a user's file to decode, only Format matters.
type source struct {
	stream.Format
	stream.Target
	seed uint64
}

// A problem is one experiment's input and output.
type problem struct {
	kernels.Experiment
	source
	encodes   bool
	generated bool // the user has given no file

	// These are nil in fast mode, which runs without data. After encoding, decoded is set only for a lossy file.
	original *jpeg2000.Image // the input of encoding; in decoding, known only if it is generated
	file     []byte          // the output of encoding, or the input of decoding
	decoded  *jpeg2000.Image // what the file decodes to
	parsed   *stream.Stream  // the parsed form of the file to decode
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	p := &problem{encodes: r.Value("direction") == "encode", generated: len(r.In) == 0}
	p.Boxed = isBoxed[files.Extension(r.Out)]
	if err := p.open(r); err != nil {
		return nil, err
	}
	p.Experiment = r.Experiment // only now, since open sets keys from the input file
	if err := p.setSource(); err != nil {
		return nil, err
	}
	if err := p.checkOutput(r.Out); err != nil {
		return nil, err
	}
	if p.OnHost() {
		return p, kit.CellOnly(p.Experiment, "transform", "pass_ns", "block_ns", "byte_ns")
	}
	return p, p.checkFit()
}

// setSource fills in p.source from the user's JPEG 2000 file, or else from the keys. It returns an error if the keys
// describe a file that cannot be written.
func (p *problem) setSource() error {
	if p.parsed != nil {
		p.Format = p.parsed.Format
		return nil
	}
	p.seed = uint64(p.Int("seed"))
	p.Format = stream.Format{
		Width: p.Int("width"), Height: p.Int("height"), Planes: p.Int("planes"), Depth: p.Int("depth"),
		Levels: p.Int("levels"), Irreversible: p.Case() == "lossy",
	}
	if p.Irreversible {
		p.Rate = p.Float("rate")
	} else if p.Value("rate") != rateKey.Default {
		return errors.New("a lossless file has no rate; use case=lossy")
	}
	// Making the stream and finding its limit checks the sizes and the rate.
	s, err := stream.New(p.Format)
	if err != nil {
		return err
	}
	_, err = s.Limit(p.Target)
	return err
}

func (p *problem) options() jpeg2000.Options {
	return jpeg2000.Options{Rate: p.Rate, Levels: p.Levels, Boxed: p.Boxed}
}

// dwtVariant returns the variant of the kernel dwt that runs the wavelet transform.
func (p *problem) dwtVariant() string {
	if p.Value("transform") == sameTransform {
		return p.Variant()
	}
	return p.Value("transform")
}

// Work counts the samples of all planes.
func (p *problem) Work() kernels.Work {
	return kernels.Work{Amount: float64(p.Samples()), Unit: kernels.Sample}
}

func (p *problem) Native() (kernels.Native, error) {
	// Neither call can fail, since the input has been checked.
	threads := p.Threads()
	if p.encodes {
		encode := func() { p.file, _ = jpeg2000.Encode(p.original, p.options(), threads) }
		return kernels.Native{Run: encode}, nil
	}
	decode := func() { p.decoded, _ = jpeg2000.Decode(p.file, jpeg2000.MaxSamples, threads) }
	return kernels.Native{Run: decode}, nil
}

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	if p.encodes {
		return p.newEncoding(chip)
	}
	s, err := p.streamToDecode(chip)
	if err != nil {
		return nil, err
	}
	return p.newDecoding(chip, s)
}

// Answers returns the file's size and compression ratio. For a lossy file it adds the PSNR, if the original is known.
// That is infinite for an image that was restored exactly. After encoding, Verify must have set p.decoded.
func (p *problem) Answers() []kernels.Metric {
	bytes := float64(len(p.file))
	metrics := []kernels.Metric{{Name: "compressed-bytes", Value: bytes}, {Name: "ratio", Value: p.RawBytes() / bytes}}
	if p.original == nil || !p.Irreversible {
		return metrics
	}
	psnr := jpeg2000.PSNR(p.original, p.decoded)
	return append(metrics, kernels.Metric{Name: "psnr-db", Value: psnr})
}
