package mpeg2cell

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
	"github.com/cellbench/cellbench/kernels/mpeg2"
)

func TestConform(t *testing.T) {
	kerneltest.Conform(t, Kernel, "pictures=1/spes=2", "pictures=3/spes=16/variant=unrolled/spu.local_store_kib=512")
}

// sample has fields, the optional codes and scales, an odd size, and several slices to a row.
func sample(t *testing.T) []byte {
	data, err := os.ReadFile("../testdata/fields.m2v")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func mustOpen(t *testing.T, data []byte) *mpeg2.Video {
	video, err := mpeg2.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	return video
}

// onFile returns the options that read a stream from a file, and write another.
func onFile(t *testing.T, data []byte) kernels.Options {
	dir := t.TempDir()
	o := kernels.Options{In: []string{filepath.Join(dir, "in.m2v")}, Out: filepath.Join(dir, "out.y4m")}
	if err := os.WriteFile(o.In[0], data, 0o666); err != nil {
		t.Fatal(err)
	}
	return o
}

func TestEveryVariantWritesTheHostsBytes(t *testing.T) {
	data := sample(t)
	var want bytes.Buffer
	if err := mustOpen(t, data).WriteY4M(&want, mpeg2.Options{}); err != nil {
		t.Fatal(err)
	}
	for _, keys := range []string{
		"variant=reference/spes=1", "variant=simd/spes=3", "variant=unrolled/spes=16",
		"variant=reference/machine=host", "variant=tuned/machine=host",
	} {
		o := onFile(t, data)
		kerneltest.Run(t, Kernel, keys, o)
		got, err := os.ReadFile(o.Out)
		if err != nil || !bytes.Equal(got, want.Bytes()) {
			t.Errorf("%s writes %d bytes that are not the %d wanted: %v", keys, len(got), want.Len(), err)
		}
	}
}

func TestSpeedUps(t *testing.T) {
	const start = "pictures=4/" // I, P and two B pictures
	exact := kernels.Options{Options: cellmodel.Options{Memo: new(cellmodel.Memo)}}
	fast := exact
	fast.Mode = cellmodel.Fast
	fast.FastOnly = true // so that the rows must be those of the run on another number of SPEs

	reference := kerneltest.Run(t, Kernel, start+"variant=reference/spes=1", exact)
	one := kerneltest.Run(t, Kernel, start+"spes=1", exact)
	eight := kerneltest.Run(t, Kernel, start+"spes=8", fast)
	gain := reference.Seconds / one.Seconds
	if gain < 3 {
		t.Errorf("unrolled is %.2f times as fast as reference, want 3", gain)
	}
	gain = one.Seconds / eight.Seconds
	if gain < 6 {
		t.Errorf("eight SPEs are %.2f times as fast as one, want 6", gain)
	}
}

// Exact mode fails if a row that has been recorded takes another time.
func TestARowsTimeDependsOnNothingElse(t *testing.T) {
	shared := kernels.Options{Options: cellmodel.Options{Memo: new(cellmodel.Memo)}}
	for _, keys := range []string{"pictures=1/spes=1", "pictures=2/spes=5", "pictures=3/spes=2"} {
		kerneltest.Run(t, Kernel, keys, shared)
	}
}

func TestARowWaitsForAllThatItsVectorsCanReach(t *testing.T) {
	video := mustOpen(t, mpeg2.Clip())
	coding := &video.Pictures[1].Coding
	for _, c := range []struct {
		fCode, frameOnly int32
		rows             int // that the first of the second picture needs
	}{{1, 1, 2}, {3, 1, 3}, {3, 0, 5}, {9, 1, 30}} {
		coding.ResidualBits[0][1] = c.fCode - 1
		coding.FrameOnly = c.frameOnly
		q := newQueue(video)
		q.found = len(q.done)
		rows := 0
		for ; !q.ready(q.rows); rows++ {
			q.done[rows] = true
		}
		if rows != c.rows {
			t.Errorf("%+v waits for %d rows", c, rows)
		}
	}
}

// The standard allows a macroblock 4,608 bits, and two in a row any number, which comes to under 70 KiB in a row
// of 120. Zeros between two slices make a row as long as is wanted.
func TestLongRows(t *testing.T) {
	data := sample(t)
	firstRow := mustOpen(t, data).Pictures[0].Rows[0]
	last := bytes.LastIndex(data[:firstRow.End], []byte{0, 0, 1}) // of its slices
	padded := func(zeros int) kernels.Options {
		return onFile(t, slices.Concat(data[:last], make([]byte, zeros), data[last:]))
	}
	kerneltest.Run(t, Kernel, "spes=2", padded(70<<10))
	kerneltest.Refuses(t, Kernel, "spes=2", padded(200<<10), "a larger spu.local_store_kib")
	kerneltest.Run(t, Kernel, "spes=2/spu.local_store_kib=512", padded(200<<10))
}

func TestRefusals(t *testing.T) {
	data := sample(t)
	cut := onFile(t, data[:len(data)-3])
	for _, keys := range []string{"spes=1", "machine=host"} {
		kerneltest.Refuses(t, Kernel, keys, cut, "in.m2v: picture 10, in row 6 of its macroblocks, is cut short")
	}
	if _, err := os.Stat(cut.Out); err == nil {
		t.Error("a stream that is cut short has an output")
	}
	kerneltest.Run(t, Kernel, "pictures=9", cut)

	const most = 2095
	long := onFile(t, bytes.Repeat(mpeg2.Clip(), most/13+1))
	kerneltest.Refuses(t, Kernel, "spes=1", long, fmt.Sprintf("use pictures=%d or machine=host", most))
	kerneltest.Refuses(t, Kernel, "pictures=0", kernels.Options{}, "a whole number from 1")
	kerneltest.Refuses(t, Kernel, "spes=1", kernels.Options{Out: "video.mp4"}, "ends in .y4m")
	kerneltest.Refuses(t, Kernel, "spu.local_store_kib=128", kernels.Options{}, "do not fit")
}

func TestVerifyWantsExactlyTheHostsFrames(t *testing.T) {
	for _, got := range [][]uint32{nil, {1}, {2, 1}, {1, 2, 3}} {
		p := problem{want: []uint32{1, 2}, got: got}
		if p.Verify() == nil {
			t.Errorf("the checksums %v pass for %v", got, p.want)
		}
	}
}
