package kit

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/arrays"
)

// onSPE runs control code on one SPE of a new chip, after setUp has filled its memory.
func onSPE(t *testing.T, setUp func(*cellmodel.Chip), control func(*cellmodel.SPE)) (*cellmodel.Chip, error) {
	t.Helper()
	m, err := machine.Preset("ps3")
	if err != nil {
		t.Fatal(err)
	}
	chip := cellmodel.New(m, cellmodel.Options{})
	setUp(chip)
	return chip, chip.Run(t.Context(), func(ppe *cellmodel.PPE) { ppe.Offload(1, control) })
}

func TestRingLayout(t *testing.T) {
	_, err := onSPE(t, func(*cellmodel.Chip) {}, func(spe *cellmodel.SPE) {
		for _, pitch := range []int{cellmodel.Line, 48} {
			packed := pitch == 48
			ring := NewRing(spe, Buffers{Count: 3, Bytes: 48, FirstTag: 5, ListLength: 1, Packed: packed})
			first := ring.At(0).LS
			for step := -4; step < 7; step++ {
				i := (step + 6) % 3
				b := ring.At(step)
				if first%cellmodel.Line != 0 || b.LS != first+i*pitch || b.Tag != cellmodel.Tag(5+i) {
					t.Errorf("packed %t: step %d has %#x and tag %d", packed, step, b.LS, b.Tag)
				}
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestMisusedRingsFail(t *testing.T) {
	for want, control := range map[string]func(*cellmodel.SPE){
		"0 buffers":  func(spe *cellmodel.SPE) { NewRing(spe, Buffers{Bytes: 16}) },
		"ListLength": func(spe *cellmodel.SPE) { NewBuffer(spe, 16, 0).GetRect(Rect{Rows: 1}) },
	} {
		_, err := onSPE(t, func(*cellmodel.Chip) {}, control)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAFaultNamesTheKernelsLine(t *testing.T) {
	const misaligned = 3
	_, err := onSPE(t, func(*cellmodel.Chip) {}, func(spe *cellmodel.SPE) { NewBuffer(spe, 16, 0).Get(misaligned, 16) })
	if err == nil || !strings.Contains(err.Error(), "SPE 0 at kit_test.go:") {
		t.Errorf("got %v, want a fault at a line of this file", err)
	}
}

// A missing or late wait would be a DMA race, which fails the run.
func TestTilesStreamThroughRingsInEveryStyle(t *testing.T) {
	const tiles, rows, rowWords = 5, 3, 8
	const rowBytes, pitch = rowWords * Word, 256
	in := Noise[uint32](tiles*rows*rowWords, 1, 0, (1<<32)-1)
	want := make([]uint32, len(in))
	for i := 0; i < len(in); i += 2 {
		want[i], want[i+1] = in[i]*in[i+1], in[i]
	}
	for style := range Style(len(Variants)) {
		routine := asm.Build("products", func(b *asm.Builder) {
			from, to := b.Arg(), b.Arg()
			style.Each(b, rows*rowWords/2, func() {
				even, odd := style.LoadPairs(b, from)
				style.StorePairs(b, Multiply(b, even, odd), even, to)
				style.Next(b, 2, from, to)
			})
		})
		for count := 1; count <= tiles+1; count++ {
			var source, target Rect
			setUp := func(chip *cellmodel.Chip) {
				source = Rect{RowBytes: rowBytes, Rows: tiles * rows, Pitch: pitch}
				source.At = chip.Alloc(tiles * rows * pitch)
				target = source
				target.At = chip.Alloc(tiles * rows * pitch)
				CopyIn(chip, source, in)
			}
			tile := func(r Rect, i int) Rect { return Rect{r.Row(i * rows), rowBytes, rows, pitch} }
			chip, err := onSPE(t, setUp, func(spe *cellmodel.SPE) {
				buffers := Buffers{Count: count, Bytes: rows * rowBytes, ListLength: rows}
				inputs, outputs := NewRing(spe, buffers), NewRing(spe, buffers)
				fetch := func(step int) { inputs.At(step).GetRect(tile(source, step)) }
				for step := range Prefetch(tiles, inputs.Len()-1, fetch) {
					inputs.At(step).Wait()
					spe.Call(routine, inputs.At(step).LS, outputs.At(step).LS)
					outputs.At(step).PutRect(tile(target, step))
				}
				outputs.Wait()
			})
			got := make([]uint32, len(in))
			CopyOut(chip, target, got)
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%v with %d buffers is wrong, %v", style, count, err)
			}
		}
	}
}

func TestPrefetchKeepsAhead(t *testing.T) {
	var order []string
	for step := range Prefetch(4, 2, func(step int) { order = append(order, fmt.Sprint("get", step)) }) {
		order = append(order, fmt.Sprint("use", step))
	}
	got := strings.Join(order, " ")
	if got != "get0 get1 get2 use0 get3 use1 use2 use3" {
		t.Error(got)
	}
}

func TestPrefetchEachKeepsTheOrderOfPrefetch(t *testing.T) {
	items := []string{"a", "b", "c", "d", "e"}
	for n := range len(items) + 1 {
		for ahead := range 4 {
			var got, want []string
			for step := range Prefetch(n, ahead, func(step int) { want = append(want, "get "+items[step]) }) {
				want = append(want, fmt.Sprint("use ", items[step], step))
			}
			fetch := func(_ int, item *string) { got = append(got, "get "+*item) }
			for step, item := range PrefetchEach(slices.Values(items[:n]), ahead, fetch) {
				got = append(got, fmt.Sprint("use ", *item, step))
			}
			if !slices.Equal(got, want) {
				t.Errorf("%d items, %d ahead: got %q, want %q", n, ahead, got, want)
			}
		}
	}
}

// squares is a queue whose SPEs answer each job with its square.
type squares struct {
	next          int
	answers, spes []int // by job
}

func (q *squares) Take(*cellmodel.PPE) (int, bool) {
	q.next++
	return q.next - 1, q.next <= len(q.answers)
}

func (q *squares) Finish(thread *cellmodel.PPE, spe, job int) {
	q.answers[job] = int(thread.ReadMailbox(spe))
	q.spes[job] = spe
}

func TestQueueGivesEachJobToTheFirstFreeSPE(t *testing.T) {
	m, err := machine.Preset("ps3")
	if err != nil {
		t.Fatal(err)
	}
	q := &squares{answers: make([]int, 4), spes: make([]int, 4)}
	err = cellmodel.New(m, cellmodel.Options{}).Run(t.Context(), func(ppe *cellmodel.PPE) {
		running := ppe.Start(2, func(spe *cellmodel.SPE) {
			for job := range Jobs(spe) {
				if job == 0 {
					spe.Work("a long job", 1_000_000)
				}
				spe.WriteMailbox(uint32(job * job))
			}
		})
		Serve(ppe, 2, q)
		ppe.Join(running)
	})
	if err != nil || !slices.Equal(q.answers, []int{0, 1, 4, 9}) || !slices.Equal(q.spes, []int{0, 1, 1, 1}) {
		t.Errorf("the answers are %v, from the SPEs %v: %v", q.answers, q.spes, err)
	}
}

func TestNoiseFillsItsRange(t *testing.T) {
	values := Noise[float32](1000, 1, -2, 6)
	least, most := slices.Min(values), slices.Max(values)
	if least < -2 || least > -1.9 || most < 5.9 || most > 6 {
		t.Errorf("it goes from %g to %g", least, most)
	}
	if !slices.Equal(values, Noise[float32](1000, 1, -2, 6)) || slices.Equal(values, Noise[float32](1000, 2, -2, 6)) {
		t.Error("it does not follow its seed")
	}
}

func TestPicturesKeepTheirForm(t *testing.T) {
	in, out := filepath.Join(t.TempDir(), "in.npy"), filepath.Join(t.TempDir(), "out.npy")
	elements := []int32{0, 1, 2, 3, 4, 5}
	for _, c := range []struct {
		shape      []int
		planesLast bool
		want       []int32
	}{
		{[]int{6}, true, elements},
		{[]int{2, 3, 1}, true, elements},
		{[]int{1, 3, 2}, false, elements},
		{[]int{1, 3, 2}, true, []int32{0, 2, 4, 1, 3, 5}},
	} {
		must(t, Save(in, elements, c.shape...))
		a, err := OpenArray(in)
		must(t, err)
		picture, err := PictureOf(a, c.planesLast)
		must(t, err)
		samples, err := LoadPicture[int32](picture)
		must(t, err)
		must(t, SavePicture(out, picture, samples))
		saved, err := arrays.Read[int32](out)
		must(t, err)
		sameFile := slices.Equal(saved.Shape, c.shape) && slices.Equal(saved.Data, elements)
		if !slices.Equal(samples, c.want) || !sameFile {
			t.Errorf("%v loads as %v, and is saved as %v", c.shape, samples, saved)
		}
	}
}

func TestAnImageNeedsAMaxval(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.png")
	if SavePicture(path, &Picture{Width: 1, Height: 1, Planes: 1}, []uint8{7}) == nil {
		t.Error("it was saved as black")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
