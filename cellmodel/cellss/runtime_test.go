package cellss_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/cellss"
	"github.com/cellbench/cellbench/cellmodel/compiler"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/longrun"
	"github.com/cellbench/cellbench/internal/testenv"
)

func newChip(mode cellmodel.Mode) *cellmodel.Chip {
	m, err := machine.Preset("qs20")
	if err != nil {
		panic(err)
	}
	return cellmodel.New(m, cellmodel.Options{Mode: mode})
}

// mix takes three blocks, a salt, and the size and direction of each. It hashes
// the two ends of its inputs into all of its outputs, so that a stale block, or
// any change in the order of tasks, shows in the result.
var mix = asm.Build("mix", func(b *asm.Builder) {
	blocks := []asm.Reg{b.Arg(), b.Arg(), b.Arg()}
	hash := b.Splat(b.Arg(), 0)
	var reads, writes []asm.Reg // quadwords
	for range blocks {
		reads = append(reads, b.Shape())
		writes = append(writes, b.Shape())
	}
	for i, p := range blocks {
		b.If(reads[i], func() {
			last := b.Lqx(p, b.Shli(b.Ai(reads[i], -1), 4))
			b.To(hash).A(b.Roti(b.Xor(hash, b.Lqd(0, p)), 7), last)
		})
	}
	for i, p := range blocks {
		b.If(writes[i], func() {
			b.Loop(writes[i], func() {
				b.Stqd(b.To(hash).Ai(hash, 1), 0, p)
				b.To(p).Ai(p, 16)
			})
		})
	}
})

const in, out = 1, 2

// mixPlain is mix on the host, with a word standing for each quadword.
func mixPlain(blocks [3][]uint32, directions [3]int, hash uint32) {
	for i, p := range blocks {
		if directions[i]&in != 0 {
			hash ^= p[0]
			hash = (hash<<7 | hash>>25) + p[len(p)-1]
		}
	}
	for i, p := range blocks {
		for j := 0; directions[i]&out != 0 && j < len(p); j++ {
			hash++
			p[j] = hash
		}
	}
}

// A program is a random sequence of calls and waits, run beside its plain twin.
type program struct {
	*rand.Rand
	chip   *cellmodel.Chip
	blocks []cellmodel.EA
	want   [][]uint32
	tasks  []*cellss.Task
	calls  []func(*cellss.Runtime)
}

// oneOf draws one of the choices.
func (p *program) oneOf(choices ...int) int { return choices[p.IntN(len(choices))] }

// params declares a parameter, by its direction.
var params = []func(int) cellss.Param{in: cellss.In, out: cellss.Out, in | out: cellss.InOut}

func (p *program) addBlock(bytes int) {
	offset := 16 * p.IntN(3) // into a bus line
	p.blocks = append(p.blocks, p.chip.Alloc(bytes+cellmodel.Line).Add(offset))
	p.want = append(p.want, make([]uint32, bytes/16))
}

func (p *program) addCall(longest int64) {
	var (
		at         []cellmodel.EA
		plain      [3][]uint32
		directions [3]int
		task       = &cellss.Task{Routine: mix, Cycles: p.Int64N(longest)}
		values     = []int{p.IntN(1 << 30)}
	)
	for i := range 3 {
		block := p.IntN(len(p.blocks))
		at = append(at, p.blocks[block])
		plain[i] = p.want[block]
		directions[i] = p.oneOf(in, in, in, out, in|out, in|out)
		param := params[directions[i]]
		task.Params = append(task.Params, param(16*len(plain[i])))
		quadsRead := len(plain[i]) * (directions[i] & in)
		quadsWritten := len(plain[i]) * (directions[i] / out)
		values = append(values, quadsRead, quadsWritten)
	}
	p.tasks = append(p.tasks, task)
	p.calls = append(p.calls, func(rt *cellss.Runtime) {
		rt.CallWith(task, values, at...)
		mixPlain(plain, directions, uint32(values[0]))
	})
}

// check compares a block with the twin's, and then changes it as a program may.
func (p *program) check(t *rapid.T, block int) {
	got := make([]uint32, 4*len(p.want[block]))
	cellmodel.Get(p.chip, p.blocks[block], got)
	for i, word := range got {
		if word != p.want[block][i/4] {
			t.Errorf("word %d of block %d is %#x, want %#x", i, block, word, p.want[block][i/4])
			break
		}
	}
	p.want[block][0]++
	cellmodel.Put(p.chip, p.blocks[block], slices.Repeat(p.want[block][:1], 4))
}

func TestRandomProgramsGiveTheSequentialResult(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		p := &program{Rand: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), chip: newChip(cellmodel.Exact)}
		options := cellss.Options{
			SPEs:              rapid.IntRange(1, 16).Draw(t, "spes"),
			Window:            p.oneOf(0, 0, 0, 1, 7, 40),
			NoRenaming:        p.IntN(4) == 0,
			NoBundling:        p.IntN(8) == 0,
			NoLocality:        p.IntN(4) == 0,
			NoDoubleBuffering: p.IntN(8) == 0,
		}
		// Large blocks crowd the local store, and a free master crowds the graph.
		largest := p.oneOf(64, 2<<10, 30<<10, 80<<10)
		p.chip.Machine.CellSs.AddUs *= float64(p.IntN(2))
		for range 1 + p.IntN(1+p.IntN(50)) {
			p.addBlock(16 * (1 + p.IntN(largest/16)))
		}
		longest := int64(p.oneOf(1, 100, 200_000))
		for range p.IntN(120) {
			p.addCall(longest)
			if p.IntN(40) == 0 {
				block := p.IntN(len(p.blocks))
				p.calls = append(p.calls, func(rt *cellss.Runtime) {
					rt.WaitOn(p.blocks[block].Add(p.IntN(16*len(p.want[block]))), 1)
					p.check(t, block)
				})
			}
		}
		err := p.chip.Run(t.Context(), func(ppe *cellmodel.PPE) {
			rt := cellss.Start(ppe, options, p.tasks...)
			for _, call := range p.calls {
				call(rt)
			}
			stats := rt.Finish()
			if options.Window > 0 && stats.PeakTasks > options.Window {
				t.Errorf("the graph held %d tasks, in a window of %d", stats.PeakTasks, options.Window)
			}
		})
		if err != nil {
			t.Fatalf("%+v: %v", options, err)
		}
		for block := range p.blocks {
			p.check(t, block)
		}
	})
}

// nothing takes two blocks.
var nothing = asm.Build("nothing", func(b *asm.Builder) {
	b.Arg()
	b.Arg()
})

// run runs a program in fast mode, on a megabyte of memory.
func run(
	t testing.TB, options cellss.Options, tasks []*cellss.Task, program func(*cellss.Runtime, cellmodel.EA),
) (stats cellss.Stats, err error) {
	chip := newChip(cellmodel.Fast)
	err = chip.Run(t.Context(), func(ppe *cellmodel.PPE) {
		rt := cellss.Start(ppe, options, tasks...)
		program(rt, chip.Alloc(1<<20))
		stats = rt.Finish()
	})
	return stats, err
}

func TestMistakes(t *testing.T) {
	task := cellss.NewTask(nothing, cellss.In(64), cellss.Out(32))
	type calls = func(*cellss.Runtime, cellmodel.EA)
	refuses := func(want string, options cellss.Options, task *cellss.Task, program calls) {
		t.Helper()
		_, err := run(t, options, []*cellss.Task{task}, program)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for want, program := range map[string]func(rt *cellss.Runtime, at cellmodel.EA){
		"parameter 2: its 32 bytes at": func(rt *cellss.Runtime, at cellmodel.EA) { rt.Call(task, at, at) },
		"partly overlap the block of 64": func(rt *cellss.Runtime, at cellmodel.EA) {
			rt.Call(task, at+4080, at)
			rt.Call(task, at+4128, at)
		},
		"PPE at runtime_test.go:":            func(rt *cellss.Runtime, at cellmodel.EA) { rt.Call(task, at, at) },
		"cannot wait on -4 bytes":            func(rt *cellss.Runtime, at cellmodel.EA) { rt.WaitOn(at, -4) },
		"a multiple of 16":                   func(rt *cellss.Runtime, at cellmodel.EA) { rt.Call(task, at+4, at+128) },
		"takes 2 blocks and 0 values, not 1": func(rt *cellss.Runtime, at cellmodel.EA) { rt.Call(task, at) },
		"not registered": func(rt *cellss.Runtime, _ cellmodel.EA) {
			rt.Call(cellss.NewTask(nothing))
		},
		"that memory is not allocated":         func(rt *cellss.Runtime, at cellmodel.EA) { rt.Call(task, 0, at) },
		"the runtime has finished; start anot": func(rt *cellss.Runtime, at cellmodel.EA) { rt.Finish() },
	} {
		refuses(want, cellss.Options{}, task, program)
	}
	tooLarge := cellss.NewTask(nothing, cellss.In(128<<10), cellss.Out(128<<10))
	refuses("need 262144 bytes", cellss.Options{}, tooLarge, nil)
	refuses("parameter 1 has 20 bytes", cellss.Options{}, cellss.NewTask(nothing, cellss.In(20)), nil)
	block := cellss.In(16)
	refuses("takes 2 arguments", cellss.Options{}, cellss.NewTask(nothing, block, block, block), nil)
	refuses("no routine", cellss.Options{}, new(cellss.Task), nil)
	refuses("SPEs, not 17", cellss.Options{SPEs: 17}, task, nil)
	refuses("SPEs, not -1", cellss.Options{SPEs: -1}, task, nil)
	refuses("window", cellss.Options{Window: -1}, task, nil)

	err := newChip(cellmodel.Fast).Run(t.Context(), func(ppe *cellmodel.PPE) { cellss.Start(ppe, cellss.Options{}) })
	if err == nil || !strings.Contains(err.Error(), "Finish") {
		t.Errorf("a program without Finish gives %v", err)
	}
}

func TestWaitOnAllowsNewBlocks(t *testing.T) {
	task := cellss.NewTask(nothing, cellss.In(64), cellss.Out(32))
	_, err := run(t, cellss.Options{}, []*cellss.Task{task}, func(rt *cellss.Runtime, at cellmodel.EA) {
		rt.Call(task, at, at+64)
		rt.WaitOn(at, 96)
		rt.Call(task, at+32, at)
		rt.WaitOn(at, 1<<20) // a range of more pages than there are blocks
		rt.Call(task, at, at+64)
	})
	if err != nil {
		t.Error(err)
	}
}

func TestAChainMovesItsBlockOnceABundle(t *testing.T) {
	const bytes, calls = 16 << 10, 40
	task := &cellss.Task{Routine: nothing, Params: []cellss.Param{cellss.In(bytes), cellss.InOut(bytes)}, Cycles: 1e6}
	for _, options := range []cellss.Options{{SPEs: 4}, {SPEs: 4, NoLocality: true}} {
		stats, err := run(t, options, []*cellss.Task{task}, func(rt *cellss.Runtime, at cellmodel.EA) {
			for range calls {
				rt.Call(task, at, at+bytes)
			}
		})
		gets, puts := 2, stats.Bundles
		if options.NoLocality {
			gets, puts = 2*calls, calls
		}
		total := stats.Region.Total()
		if err != nil || stats.Bundles != 6 || int(total.BytesIn)/bytes != gets || int(total.BytesOut)/bytes != puts {
			t.Errorf("%+v: %v; %d bundles move %+v, want %d blocks in and %d out",
				options, err, stats.Bundles, total.Traffic, gets, puts)
		}
	}
}

func TestGraph(t *testing.T) {
	task := cellss.NewTask(nothing, cellss.In(16), cellss.Out(16))
	for _, noRenaming := range []bool{false, true} {
		graph := new(cellss.Graph)
		options := cellss.Options{Graph: graph, NoRenaming: noRenaming}
		_, err := run(t, options, []*cellss.Task{task}, func(rt *cellss.Runtime, at cellmodel.EA) {
			rt.Call(task, at, at+16)
			rt.Call(task, at+16, at)
			rt.Call(task, at+32, at+16)
		})
		want := "\t3 [label=\"3 nothing\", fillcolor=1];\n\t1 -> 2;\n"
		if noRenaming {
			want += "\t1 -> 3 [style=dashed];\n\t2 -> 3 [style=dashed];\n"
		}
		var text strings.Builder
		graph.WriteDOT(&text)
		if err != nil || !strings.HasSuffix(text.String(), want+"}\n") {
			t.Errorf("%v\n%s", err, &text)
		}
	}
}

// longProgram calls tasks that outlast their adding, so that the graph stays
// full. All read one block, and half of the outputs need renaming. It returns
// the most live bytes on the heap, and the bytes of modelled memory.
func longProgram(t testing.TB, calls int) (heap uint64, memory int) {
	const bytes, blocks = 128, 64
	writing := func(output cellss.Param) *cellss.Task {
		return &cellss.Task{Routine: nothing, Params: []cellss.Param{cellss.In(bytes), output}, Cycles: 400_000}
	}
	update, fill := writing(cellss.InOut(bytes)), writing(cellss.Out(bytes))
	chip := newChip(cellmodel.Fast)
	data := chip.Alloc((blocks + 1) * bytes)
	err := chip.Run(t.Context(), func(ppe *cellmodel.PPE) {
		rt := cellss.Start(ppe, cellss.Options{SPEs: 8}, update, fill)
		for i := range calls {
			task := fill
			if i%2 == 1 {
				task = update
			}
			block := (i / 2) % blocks
			rt.Call(task, data.Add(blocks*bytes), data.Add(block*bytes))
			if (i+1)%(calls/2) == 0 {
				var m runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&m)
				heap = max(heap, m.HeapAlloc)
			}
		}
		rt.Finish()
	})
	if err != nil {
		t.Fatal(err)
	}
	return heap, int(chip.Alloc(0) - data)
}

func TestMemoryDoesNotGrowWithTheProgram(t *testing.T) {
	heap, memory := longProgram(t, 10_000)
	const heapAllowance = 300 << 10 // bytes
	longHeap, longMemory := longProgram(t, 80_000)
	if longHeap > heap+heapAllowance || longMemory > memory*11/10 {
		t.Errorf("the heap grows from %d to %d bytes, and modelled memory from %d to %d",
			heap, longHeap, memory, longMemory)
	}
}

func BenchmarkTasks(b *testing.B) {
	longrun.Mark(b)
	for _, calls := range []int{10_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint("tasks=", calls), func(b *testing.B) {
			var heap uint64
			var memory int
			for b.Loop() {
				heap, memory = longProgram(b, calls)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*calls), "ns/task")
			b.ReportMetric(float64(heap), "live-heap-B")
			b.ReportMetric(float64(memory), "cell-memory-B")
		})
	}
}

func TestRoomFollowsTheLocalStore(t *testing.T) {
	nothing := asm.Build("nothing", func(b *asm.Builder) { b.Arg() })
	task := cellss.NewTask(nothing, cellss.In(300<<10))
	for kib, fits := range map[int]bool{256: false, 512: true} {
		m, _ := machine.Preset("ps3")
		m.SPU.LocalStoreKiB = kib
		chip := cellmodel.New(m, cellmodel.Options{})
		block := chip.Alloc(300 << 10)
		err := chip.Run(t.Context(), func(ppe *cellmodel.PPE) {
			rt := cellss.Start(ppe, cellss.Options{SPEs: 1}, task)
			rt.Call(task, block)
			rt.Finish()
		})
		if (err == nil) != fits {
			t.Errorf("300 KiB of parameters in %d KiB gave %v", kib, err)
		}
	}
}

// Compiled routines share one copy of their package's code, which starts at a whole line.
func TestRoomCountsCompiledCodeAsItIsLoaded(t *testing.T) {
	source := fstest.MapFS{"p.go": {Data: []byte(`package p
var table [4096]int32
func F(p *int32) { table[*p&4095]++ }
func G(p *int32) { table[*p&4095]-- }
`)}}
	compiled := compiler.Compile(source, compiler.Options{}, "F", "G")
	m := newChip(cellmodel.Fast).Machine
	// largest returns the tasks of the routines, with the largest block that Fits allows.
	largest := func(routines ...*asm.Routine) (tasks []*cellss.Task, bytes int) {
		for bytes = cellmodel.LocalStore; ; bytes -= cellmodel.Line {
			tasks = nil
			for _, r := range routines {
				tasks = append(tasks, cellss.NewTask(r, cellss.In(bytes)))
			}
			if cellss.Fits(&m, tasks...) {
				return tasks, bytes
			}
		}
	}
	_, withOne := largest(compiled[0])
	_, withBoth := largest(compiled...)
	if withBoth != withOne {
		t.Errorf("a second routine of one package cuts the room from %d bytes to %d", withOne, withBoth)
	}
	tasks, _ := largest(nothing, compiled[0])
	_, err := run(t, cellss.Options{SPEs: 1}, tasks, func(*cellss.Runtime, cellmodel.EA) {})
	if err != nil {
		t.Errorf("tasks that fit give %v", err)
	}
}
