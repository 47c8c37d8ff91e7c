package reports

import (
	"strconv"

	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// These keys select the study's two inputs. The kernel cuts an input into blocks, and gives each block to one SPE. A
// block's time depends on its data, so even fast mode must execute each block once. The inputs are therefore small.
const (
	gzipSample = "bytes=49152/spes=1"    // less than one block
	gzipFile   = "bytes=1638400/level=1" // 16 blocks of the default size, 100 KiB
)

// gzipFindings holds the values that prose/gzip.tmpl shows.
type gzipFindings struct {
	OverPentium          float64 // the published speed-up over a Pentium 4
	Sample, File         string  // gzipSample and gzipFile, for the template to print
	Compress, Decompress gzipDirection

	Variants, Scaling, LevelPlots plots.Grid
	Cycles                        plots.Stack

	Levels                    table.Table
	LowestLevel, HighestLevel gzipSetting
	Blocks                    table.Table
	SmallBlocks, LargeBlocks  gzipSetting
}

// A gzipDirection holds the findings for compression or for decompression.
type gzipDirection struct {
	Rate      float64      // the rate of `unrolled` on one SPE, in MB/s
	Authors   float64      // the rate of the authors' own program, run on the model with a different text, in MB/s
	Gains     variantGains // on one SPE
	Stall     causeShare   // the largest stall of `unrolled` on one SPE
	On8, On16 float64      // the speed-ups of 8 and 16 SPEs over one
	Memory    memoryUse    // on 16 SPEs
}

// A gzipSetting is the outcome of one compression level or one block size.
type gzipSetting struct {
	Value int     // the level, or the block size in KiB
	Rate  float64 // uncompressed bytes per second
	Ratio float64 // the uncompressed size divided by the compressed size
	Idle  float64 // the fraction of the SPEs' cycles that are idle
}

func writeGzip(s *section) {
	// This sweep is run only so that fast mode learns the time of each block of gzipFile. Otherwise the later runs on
	// each number of SPEs, which start together, would all execute the same blocks.
	s.Sweep("gzip/case=all/%s/spes=16", gzipFile)
	variants := s.Sweep("gzip/case=all/variant=all/%s", gzipSample)
	f := gzipFindings{
		OverPentium: s.Published("speedup-over-pentium4", "gzip/case=compress"),
		Sample:      gzipSample,
		File:        gzipFile,
		Variants:    plots.Grid{Title: "gzip on one SPE"},
		Scaling:     plots.Grid{Title: "gzip over both chips"},
		Cycles:      breakdown("gzip: where the cycles go", variants, "case", "variant"),
	}
	f.addPlots(s.source, "compress")
	f.addPlots(s.source, "decompress")
	f.Compress = findGzipDirection(s.source, "compress")
	f.Compress.Authors = s.Published(byteRate, "gzip/case=compress/level=6/variant=authors/spes=1")
	f.Decompress = findGzipDirection(s.source, "decompress")
	f.Decompress.Authors = s.Published(byteRate, "gzip/case=decompress/variant=authors/spes=1")
	checkGzipIsCompatible(s.source)
	f.findLevels(s.source)
	f.findBlocks(s.source)
	s.Write(f)
}

// checkGzipIsCompatible ends the report unless Go's compress/gzip can read a file of several blocks that the kernel
// wrote. The template therefore states the claim of compatibility without a condition.
func checkGzipIsCompatible(s *source) {
	// The input is just over one block, so the file has two. Exact mode verifies the file by having compress/gzip
	// read it, and a run that is not verified is an error, so the result has nothing to add.
	s.RunExact("gzip/level=1/bytes=103000/spes=2")
}

// addPlots adds panels for the case "compress" or "decompress" to f.Variants and f.Scaling.
func (f *gzipFindings) addPlots(s *source, direction string) {
	byVariant := s.Sweep("gzip/case=%s/variant=all/%s", direction, gzipSample)
	variants := s.Grid(byVariant, byteRate, "variant", "case")
	bars := plots.Bars{Groups: variants.groups, Y: byteRateAxis, Series: variants.Series()}
	f.Variants.Figures = append(f.Variants.Figures, bars)

	bySPEs := s.Sweep("gzip/case=%s/%s/spes=1,2,4,8,16", direction, gzipFile)
	scaling := s.Grid(bySPEs, byteRate, "variant", "spes")
	lines := plots.Lines{Title: direction, X: speAxis, Y: byteRateAxis, Curves: scaling.Curves()}
	f.Scaling.Figures = append(f.Scaling.Figures, lines)
}

// findGzipDirection measures the case "compress" or "decompress". It leaves Authors for the caller to set.
func findGzipDirection(s *source, direction string) gzipDirection {
	sample := "gzip/case=" + direction + "/" + gzipSample
	unrolled := s.Run("%s/variant=unrolled", sample)
	on := func(spes int) *kernels.Result { return s.Run("gzip/case=%s/%s/spes=%d", direction, gzipFile, spes) }
	return gzipDirection{
		Rate:   s.Metric(unrolled, byteRate),
		Gains:  findVariantGains(s, sample),
		Stall:  largestStall(unrolled),
		On8:    on(oneSPE).Seconds / on(chipSPEs).Seconds,
		On16:   on(oneSPE).Seconds / on(bladeSPEs).Seconds,
		Memory: memoryUseOf(on(bladeSPEs)),
	}
}

// gzipSettingOf summarises a result. key is the setting that varies: "level" or "block".
func gzipSettingOf(s *source, r *kernels.Result, key string) gzipSetting {
	return gzipSetting{
		Value: r.Experiment.Int(key),
		Rate:  r.Rate(),
		Ratio: s.Metric(r, "ratio"),
		Idle:  share(r, trace.Idle),
	}
}

// findLevels tabulates and plots the rate and the ratio at each compression level.
func (f *gzipFindings) findLevels(s *source) {
	results := s.Sweep("gzip/level=1..9/%s", gzipSample)
	f.LowestLevel = gzipSettingOf(s, results[0], "level")
	f.HighestLevel = gzipSettingOf(s, results[len(results)-1], "level")
	f.Levels.Header = []string{"Level", "Rate", "Ratio"}
	for _, r := range results {
		level := gzipSettingOf(s, r, "level")
		f.Levels.Add(strconv.Itoa(level.Value), table.SI(level.Rate, "B/s"), table.Digits(level.Ratio, 4))
	}
	byLevel := func(metric string, y plots.Axis) plots.Figure {
		curves := s.Grid(results, metric, "variant", "level").Curves()
		return plots.Lines{X: plots.Axis{Label: "Level"}, Y: y, Curves: curves}
	}
	f.LevelPlots = plots.Grid{
		Title:   "gzip by level, on one SPE",
		Figures: []plots.Figure{byLevel(byteRate, byteRateAxis), byLevel("ratio", plots.Axis{Label: "Ratio"})},
	}
}

// findBlocks measures the effect of the block size. It runs decompression, which is quicker to simulate than
// compression. The compressed inputs are the files that compression would write, so the ratios are the same.
func (f *gzipFindings) findBlocks(s *source) {
	results := s.Sweep("gzip/case=decompress/%s/block=100,900", gzipFile)
	f.SmallBlocks = gzipSettingOf(s, results[0], "block")
	f.LargeBlocks = gzipSettingOf(s, results[len(results)-1], "block")
	f.Blocks.Header = []string{"Block, in KiB", "Ratio", "Rate of decompression", "Idle"}
	for _, r := range results {
		block := gzipSettingOf(s, r, "block")
		f.Blocks.Add(strconv.Itoa(block.Value), table.Digits(block.Ratio, 4), table.SI(block.Rate, "B/s"),
			table.Percent(block.Idle))
	}
}
