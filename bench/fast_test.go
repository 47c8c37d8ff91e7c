package bench

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels"
)

var seed = flag.Uint64("seed", 1, "of the experiments that TestFastAgreesWithExact draws")

// A draw makes up experiments.
type draw struct{ *rand.Rand }

// between returns a whole number whose logarithm is uniform.
func (d draw) between(least, most int) int {
	ratio := float64(most+1) / float64(least)
	return int(float64(least) * math.Pow(ratio, d.Float64()))
}

func (d draw) oneOf(values []string) string { return values[d.IntN(len(values))] }

// sizes returns keys that give a kernel about so many samples to work on, in any shape.
func (d draw) sizes(kernel, problem string, samples int) string {
	rest := func(others int) int { return max(samples/others, 2) }
	switch kernel {
	case "gemm":
		short, n := d.between(1, 200), d.between(1, 100)
		switch problem {
		case "ab":
			return fmt.Sprintf("m=%d/n=%d/k=%d", rest(short+n), n, short)
		case "atx":
			return fmt.Sprintf("m=%d/k=%d", short, rest(short))
		}
		return fmt.Sprintf("m=%d/n=%d/k=%d", short, n, rest(short+n))
	case "dwt":
		width, planes := d.between(20, 4000), d.between(1, 3)
		return fmt.Sprintf("width=%d/height=%d/planes=%d/levels=%d/x0=%d/direction=%s",
			width, rest(2*width*planes), planes, d.between(1, 5), d.IntN(4), d.oneOf([]string{"forward", "inverse"}))
	case "tdfir":
		filters := d.between(1, 100)
		return fmt.Sprintf("filters=%d/samples=%d/taps=%d", filters, rest(8*filters), d.between(1, 64))
	case "warp":
		width := d.between(100, 4000)
		return fmt.Sprintf("width=%d/height=%d", width, rest(4*width))
	case "fft":
		mostDoublings := max(int(math.Log2(float64(samples)))-10, 1)
		return fmt.Sprint("n=", 64<<d.IntN(mostDoublings))
	case "covariance":
		items := d.between(2, 300)
		if problem != "pearson" {
			return fmt.Sprintf("items=%d/samples=%d", items, 2+int(math.Sqrt(float64(2*samples)))/items)
		}
		return fmt.Sprintf("items=%d/samples=%d", items, rest(items*items/4+1))
	case "rc5":
		return fmt.Sprintf("blocks=%d/rounds=%d", rest(16), d.IntN(21))
	case "rng":
		return fmt.Sprint("n=", samples)
	case "option":
		return fmt.Sprint("paths=", rest(8))
	case "cdo":
		names := d.between(1, 125)
		return fmt.Sprintf("names=%d/paths=%d", names, rest(8*names))
	case "gzip":
		return fmt.Sprintf("bytes=%d/level=%d", samples/16, d.between(1, 9))
	case "jpeg2000": // large enough that the default rate has room for the headers
		direction := []string{"encode", "decode"}[d.IntN(2)]
		return fmt.Sprintf("width=%d/height=%d/direction=%s", d.between(24, 150), d.between(24, 100), direction)
	case "mpeg2":
		return fmt.Sprint("pictures=", min(1+samples/1_000_000, 13))
	case "creditmetrics":
		names := d.between(1, 150)
		return fmt.Sprintf("names=%d/ratings=%d/scenarios=%d", names, d.between(2, 32), rest(16*names))
	case "cellss":
		return fmt.Sprint("blocks=", d.between(1, 8))
	case "bic":
		return fmt.Sprintf("images=%d/differences=%d", d.between(1, 6), d.between(3, 10))
	}
	return ""
}

// override sets a parameter of a machine to up to 30 times, or a thirtieth of, its value.
func (d draw) override(m machine.Machine) string {
	for {
		key := d.oneOf(machine.Keys())
		usual, err := strconv.ParseFloat(m.Get(key), 64)
		value := fmt.Sprint(math.Round(usual * math.Pow(30, 2*d.Float64()-1)))
		if err == nil && m.Set(key, value) == nil {
			return key + "=" + value
		}
	}
}

// name draws an experiment whose samples are about in a range. The kernel may refuse it.
func (d draw) name(leastSamples, mostSamples int) string {
	// The kernels that move the most data come up the most.
	names := slices.Concat(Catalogue.Names(), slices.Repeat([]string{"gemm", "dwt"}, 3))
	entry, _ := Catalogue.Find(d.oneOf(names))
	k := entry.Kernel
	m, _ := machine.Preset(d.oneOf(machine.Presets()))
	parts := []string{k.Name, "machine=" + m.Name, fmt.Sprint("spes=", 1+d.IntN(m.SPEs()))}
	var problem string
	if k.Cases != nil {
		problem = d.oneOf(k.Cases)
		parts = append(parts, "case="+problem)
	}
	if k.Variants != nil {
		parts = append(parts, "variant="+d.oneOf(k.Variants))
	}
	parts = append(parts, "memory="+d.oneOf(cellmodel.Placements))
	parts = append(parts, d.sizes(k.Name, problem, d.between(leastSamples, mostSamples)))
	for range d.IntN(3) {
		parts = append(parts, d.override(m))
	}
	return strings.Join(parts, "/")
}

// TestFastAgreesWithExact draws experiments over all kernels, sizes, machines and
// parameters: a few small ones, or with -verify a thousand.
func TestFastAgreesWithExact(t *testing.T) {
	experiments, mostSamples := 16, 1_000_000
	if *verify {
		experiments, mostSamples = 1000, 20_000_000
	}
	for i := range experiments {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			t.Parallel()
			d := draw{rand.New(rand.NewPCG(*seed, uint64(i)))}
			fast := d.runFast(t, mostSamples)
			exact, err := kernels.Run(t.Context(), fast.Experiment, kernels.Options{})
			if err != nil {
				t.Fatal(err)
			}
			miss := fast.Seconds/exact.Seconds - 1
			t.Logf("%+.2f%% %v", 100*miss, fast.Experiment)
			if math.Abs(miss) > 0.01 || fast.Instructions != exact.Instructions {
				t.Errorf("fast mode gives %g s and %d instructions, and exact mode %g s and %d",
					fast.Seconds, fast.Instructions, exact.Seconds, exact.Instructions)
			}
		})
	}
}

func TestFastAgreesOnHardCases(t *testing.T) {
	text, err := os.ReadFile("testdata/hard-to-sample.txt")
	if err != nil {
		t.Fatal(err)
	}
	memo := new(cellmodel.Memo)
	_, names, _ := strings.Cut(string(text), "\n") // after the comment
	for name := range strings.FieldsSeq(names) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e, err := Parse(name)
			if err != nil {
				t.Fatal(err)
			}
			checkSampling(t, e, memo)
		})
	}
}

// TestFastAgreesOnLongRuns draws experiments that are too long for exact mode, and long enough for much to be skipped.
func TestFastAgreesOnLongRuns(t *testing.T) {
	const experiments, leastSamples, mostSamples = 200, 20_000_000, 200_000_000
	if !*verify {
		t.Skip("takes minutes; make verify runs it")
	}
	for i := range experiments {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			t.Parallel()
			d := draw{rand.New(rand.NewPCG(*seed, uint64(i)))}
			memo := new(cellmodel.Memo)
			options := kernels.Options{Options: cellmodel.Options{Mode: cellmodel.Fast, Memo: memo}, FastOnly: true}
			for {
				e, err := Parse(d.name(leastSamples, mostSamples))
				if err != nil {
					continue
				}
				_, err = kernels.Run(t.Context(), e, options)
				if err == nil { // it is not refused, and needs no data
					checkSampling(t, e, memo)
					return
				}
			}
		})
	}
}

// checkSampling compares fast mode with and without all its DMA.
func checkSampling(t *testing.T, e kernels.Experiment, memo *cellmodel.Memo) {
	seconds := func(allDMA bool) float64 {
		options := cellmodel.Options{Mode: cellmodel.Fast, AllDMA: allDMA, Memo: memo}
		r, err := kernels.Run(t.Context(), e, kernels.Options{Options: options})
		if err != nil {
			t.Fatal(err)
		}
		return r.Seconds
	}
	sampled, whole := seconds(false), seconds(true)
	miss := sampled/whole - 1
	t.Logf("%+.2f%% %v", 100*miss, e)
	if math.Abs(miss) > 0.01 {
		t.Errorf("it takes %g s, and with all its DMA simulated %g s", sampled, whole)
	}
}

// runFast draws until it has an experiment that its kernel takes.
func (d draw) runFast(t *testing.T, mostSamples int) *kernels.Result {
	for {
		e, err := Parse(d.name(mostSamples/100, mostSamples))
		if err != nil {
			continue
		}
		options := kernels.Options{Options: cellmodel.Options{Mode: cellmodel.Fast}}
		if _, _, err := kernels.Prepare(e, options); err != nil {
			continue
		}
		r, err := kernels.Run(t.Context(), e, options)
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
}
