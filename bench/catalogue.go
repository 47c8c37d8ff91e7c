package bench

import (
	"github.com/cellbench/cellbench/kernels/bic/biccell"
	"github.com/cellbench/cellbench/kernels/cdo/cdocell"
	"github.com/cellbench/cellbench/kernels/cellss/cellsscell"
	"github.com/cellbench/cellbench/kernels/covariance/covariancecell"
	"github.com/cellbench/cellbench/kernels/creditmetrics/creditmetricscell"
	"github.com/cellbench/cellbench/kernels/dwt/dwtcell"
	"github.com/cellbench/cellbench/kernels/fft/fftcell"
	"github.com/cellbench/cellbench/kernels/gemm/gemmcell"
	"github.com/cellbench/cellbench/kernels/gzip/gzipcell"
	"github.com/cellbench/cellbench/kernels/jpeg2000/jpeg2000cell"
	"github.com/cellbench/cellbench/kernels/mpeg2/mpeg2cell"
	"github.com/cellbench/cellbench/kernels/option/optioncell"
	"github.com/cellbench/cellbench/kernels/peak"
	"github.com/cellbench/cellbench/kernels/rc5/rc5cell"
	"github.com/cellbench/cellbench/kernels/rng/rngcell"
	"github.com/cellbench/cellbench/kernels/tdfir/tdfircell"
	"github.com/cellbench/cellbench/kernels/warp/warpcell"
)

// Catalogue lists every kernel, in the order in which "cellbench list" shows them.
var Catalogue = Suite{
	{
		Name:       "GEMM",
		Kernel:     gemmcell.Kernel,
		Benchmarks: []string{"case=all/variant=all/spes=1,2,4,6", "case=all/variant=all/machine=host"},
		Small:      "m=60/k=400",
	},
	{
		Name:       "BIC",
		Kernel:     biccell.Kernel,
		Benchmarks: []string{"case=all/variant=all/spes=1,6", "case=all/machine=host"},
		Small:      "images=4/differences=10",
	},
	{
		Name:   "FFT",
		Kernel: fftcell.Kernel,
		Benchmarks: []string{
			"case=all/variant=all",
			"variant=all/spes=1,8/n=1024,8192,16384",
			"variant=simd,unrolled/machine=qs20-imaginary/n=8192,16384",
			"variant=tuned/n=1048576",
			"variant=all/machine=host/n=1024,8192,1048576",
		},
	},
	{
		Name:   "DWT",
		Kernel: dwtcell.Kernel,
		Benchmarks: []string{
			// This leaves out the variant "fixed" (fixed point), which for the lossless case is the same as "simd".
			"case=lossless/variant=reference,simd,interleaved,overlapped,unrolled,tuned/spes=1,8",
			"case=lossy/variant=all/spes=1,8",
			"case=all/variant=overlapped,tuned/spes=16",
			"case=all/variant=all/machine=host",
		},
		Small: "width=200/height=120",
	},
	{
		Name:       "TDFIR",
		Kernel:     tdfircell.Kernel,
		Benchmarks: []string{"case=all/variant=all/spes=1,8,16", "case=all/variant=all/machine=host"},
		Small:      "filters=2/samples=256/spes=2",
	},
	{
		Name:       "Warp",
		Kernel:     warpcell.Kernel,
		Benchmarks: []string{"variant=all/spes=1,8", "variant=all/machine=host"},
		Small:      "width=968/height=648",
	},
	{
		Name:       "Covariance",
		Kernel:     covariancecell.Kernel,
		Benchmarks: []string{"case=all/variant=all/machine=qs20,qs22", "case=pearson,kendall/machine=host"},
		Small:      "items=9/samples=70",
	},
	{
		Name:   "RC5",
		Kernel: rc5cell.Kernel,
		Benchmarks: []string{
			"case=all/variant=all/spes=1,8", "case=all/variant=tuned/spes=16", "case=all/machine=host",
		},
		Small: "blocks=10000",
	},
	{
		Name:       "RNG",
		Kernel:     rngcell.Kernel,
		Benchmarks: []string{"case=all/variant=all/spes=1,8", "case=all/variant=all/machine=host"},
		Small:      "n=100000",
	},
	{
		Name:       "Option",
		Kernel:     optioncell.Kernel,
		Benchmarks: []string{"case=all/variant=all/spes=1,8", "case=all/variant=all/machine=host"},
		Small:      "paths=20000",
	},
	{
		Name:       "CDO",
		Kernel:     cdocell.Kernel,
		Benchmarks: []string{"variant=all/spes=1,8", "variant=all/machine=host"},
		Small:      "paths=2000/names=20",
	},
	{
		Name:       "Gzip",
		Kernel:     gzipcell.Kernel,
		Benchmarks: []string{"case=all/variant=all/spes=1,8", "level=1,9", "case=all/machine=host"},
		Small:      "bytes=20000",
	},
	{
		Name:       "JPEG2000",
		Kernel:     jpeg2000cell.Kernel,
		Benchmarks: []string{"case=all/direction=all/variant=all/spes=1,8", "case=all/direction=all/machine=host"},
		Small:      "width=64/height=48",
	},
	{
		Name:       "MPEG2",
		Kernel:     mpeg2cell.Kernel,
		Benchmarks: []string{"variant=all/spes=1,8", "spes=2,4,16", "variant=all/machine=host"},
		Small:      "pictures=1",
	},
	{
		Name:       "CreditMetrics",
		Kernel:     creditmetricscell.Kernel,
		Benchmarks: []string{"variant=all/machine=qs20,qs22/spes=1,8", "variant=all/machine=host"},
		Small:      "scenarios=2000/names=20",
	},
	{
		Name:       "CellSs",
		Kernel:     cellsscell.Kernel,
		Benchmarks: []string{"case=all/variant=all/spes=1,8", "task=117.47us,58.46us,27.87us,21.86us/spes=1,2,4,6,8"},
		Small:      "blocks=4",
	},
	{
		Name:       "Peak",
		Kernel:     peak.Kernel,
		Benchmarks: []string{"case=all/machine=qs20,qs22"},
	},
}
