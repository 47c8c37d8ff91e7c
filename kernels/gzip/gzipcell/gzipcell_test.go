package gzipcell

import (
	"bytes"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gzip"
	"github.com/cellbench/cellbench/kernels/gzip/internal/samples"
	"github.com/cellbench/cellbench/kernels/kerneltest"
)

func TestConform(t *testing.T) {
	kerneltest.Conform(t, Kernel, "bytes=0/spes=1", "bytes=2000/spes=2", "case=decompress/bytes=1/spes=1",
		"case=decompress/bytes=16384/spes=2", "bytes=17000/variant=unrolled/spu.local_store_kib=512")
}

// onFile returns the options that read some data from a file, and write another.
func onFile(t *testing.T, data []byte) kernels.Options {
	dir := t.TempDir()
	o := kernels.Options{In: []string{filepath.Join(dir, "in")}, Out: filepath.Join(dir, "out")}
	if err := os.WriteFile(o.In[0], data, 0o666); err != nil {
		t.Fatal(err)
	}
	return o
}

// checkFile checks the file that an experiment makes of another.
func checkFile(t *testing.T, keys string, in, want []byte) *kernels.Result {
	t.Helper()
	o := onFile(t, in)
	r := kerneltest.Run(t, Kernel, keys, o)
	got, err := os.ReadFile(o.Out)
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s writes %d bytes that are not the %d wanted: %v", keys, len(got), len(want), err)
	}
	return r
}

func TestEveryVariantGivesTheHostsBytes(t *testing.T) {
	mixture := samples.Mixture(gzip.MinBlock+3, 1)
	for _, c := range []struct {
		level int
		plain []byte
	}{{1, mixture}, {2, nil}, {6, mixture[:35_000]}, {9, mixture[:5000]}, {4, samples.Noise(17_000, 1)}} {
		file := gzip.Compress(c.plain, gzip.Options{Level: c.level, Block: gzip.MinBlock}, 1)
		for _, variant := range Kernel.Variants {
			checkFile(t, fmt.Sprintf("spes=2/variant=%s/level=%d", variant, c.level), c.plain, file)
			checkFile(t, "case=decompress/spes=2/variant="+variant, file, c.plain)
		}
	}
}

func TestFileWithNoIndexTakesOneSPEAtATime(t *testing.T) {
	file, plain := samples.Foreign()
	var one *kernels.Result
	for _, variant := range Kernel.Variants {
		one = checkFile(t, "case=decompress/spes=1/variant="+variant, file, plain)
	}
	four := checkFile(t, "case=decompress/spes=4", file, plain)
	if four.Seconds < 0.99*one.Seconds {
		t.Errorf("four SPEs take %g s, and one %g s", four.Seconds, one.Seconds)
	}
	checkFile(t, "case=decompress/machine=host", file, plain)
}

func TestBlocksAreExecutedOnce(t *testing.T) {
	for _, problem := range Kernel.Cases {
		keys := fmt.Sprintf("case=%s/level=1/bytes=%d/spes=", problem, 3*gzip.MinBlock)
		memo := new(cellmodel.Memo)
		one := kerneltest.Run(t, Kernel, keys+"1", kernels.Options{Options: cellmodel.Options{Memo: memo}})
		exact := kerneltest.Run(t, Kernel, keys+"3", kernels.Options{Options: cellmodel.Options{Memo: memo}})
		options := kernels.Options{Options: cellmodel.Options{Mode: cellmodel.Fast, Memo: memo}, FastOnly: true}
		fast := kerneltest.Run(t, Kernel, keys+"3", options)
		if fast.Seconds != exact.Seconds || one.Seconds < 2.8*exact.Seconds {
			t.Errorf("%s: one SPE takes %g s, and three %g s, or %g s in fast mode",
				problem, one.Seconds, exact.Seconds, fast.Seconds)
		}
	}
}

// The authors' binary was run on the model with this text, and our best code is to beat it by a margin.
func TestAgainstTheAuthorsBinary(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(build.Default.GOROOT, "src/testdata/Isaac.Newton-Opticks.txt"))
	if err != nil {
		t.Skip("this Go installation lacks the text of Newton's Opticks:", err)
	}
	file := gzip.Compress(text, gzip.Options{Level: 6, Block: gzip.MaxBlock}, 1)
	deflate := checkFile(t, "spes=1/block=900", text, file)
	inflate := checkFile(t, "case=decompress/spes=1", file, text)
	authors := func(keys, metric string) float64 {
		rows := data.Published()
		i := slices.IndexFunc(rows, func(r data.Row) bool {
			return r.Experiment == "gzip/"+keys+"/variant=authors/spes=1" && r.Metric == metric
		})
		return rows[i].Value
	}
	most := authors("case=compress/level=6", "compressed-bytes")
	if float64(len(file)) > most {
		t.Errorf("the file has %d bytes, and theirs %g", len(file), most)
	}
	least := 2e6 * authors("case=compress/level=6", "mbytes-per-second")
	if deflate.Rate() < least {
		t.Errorf("deflate takes %g B/s, want %g", deflate.Rate(), least)
	}
	least = 1.5e6 * authors("case=decompress", "mbytes-per-second")
	if inflate.Rate() < least {
		t.Errorf("inflate gives %g B/s, want %g", inflate.Rate(), least)
	}
}

func TestRefusals(t *testing.T) {
	file := gzip.Compress(gzip.Text(1000, 1), gzip.Options{Level: 6, Block: gzip.MinBlock}, 1)
	cut := onFile(t, file[:len(file)/2])
	kerneltest.Refuses(t, Kernel, "case=decompress", cut, "in: it is cut short")
	if _, err := os.Stat(cut.Out); err == nil {
		t.Error("a file that is cut short has an output")
	}
	kerneltest.Refuses(t, Kernel, "block=99", kernels.Options{}, "100 to 900")
	kerneltest.Refuses(t, Kernel, "spu.local_store_kib=128", kernels.Options{}, "do not fit")
}
