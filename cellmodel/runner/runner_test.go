package runner

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/cellbench/cellbench/cellmodel/asmtext"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/longrun"
)

// macros take one line, so a source starts on line 2.
const macros = `.macro set channel,value; ilhu $2,\value@h; iohl $2,\value@l; wrch $\channel,$2; .endm;` +
	`.macro dma op,ls,ea,size,tag=0; set MFC_LSA,\ls; set MFC_EAL,\ea; set MFC_Size,\size; ` +
	`set MFC_TagID,\tag; set MFC_Cmd,\op; .endm;` +
	`.macro wait mask=1; set MFC_WrTagMask,\mask; set MFC_WrTagUpdate,2; rdch $2,$MFC_RdTagStat; .endm;` +
	`.macro out r; wrch $SPU_WrOutMbox,\r; .endm;` +
	`put=0x20; get=0x40; getl=0x44; sndsig=0xa0; getllar=0xd0; putllc=0xb4; putlluc=0xb0; buf=0x8000` + "\n"

func newChip(t testing.TB, preset string, options Options) *Chip {
	t.Helper()
	m, err := machine.Preset(preset)
	if err != nil {
		t.Fatal(err)
	}
	return New(m, options)
}

func exec(t testing.TB, c *Chip, source string, launch Launch) (*Execution, error) {
	t.Helper()
	image, err := asmtext.Assemble("t.s", macros+source)
	if err != nil {
		t.Fatal(err)
	}
	launch.SPEs = max(launch.SPEs, 1)
	return c.Exec(t.Context(), image, launch)
}

// counter adds 1 to a word of main memory 50 times, and reports the last sum.
const counter = `il $5,50
	1: dma getllar,buf,0x1000,128; rdch $6,$MFC_RdAtomicStat
	lqa $7,buf; ai $7,$7,1; stqa $7,buf
	dma putllc,buf,0x1000,128; rdch $6,$MFC_RdAtomicStat; brnz $6,1b
	ai $5,$5,-1; brnz $5,1b; stop 1`

func TestWholePrograms(t *testing.T) {
	const second = "rotqbyi $3,$3,4; brnz $3,second\n"
	for name, c := range map[string]struct {
		source string
		spes   int
		want   []uint32 // in the mailbox of SPE 0
	}{
		"arguments and the inbox": {`rotqbyi $4,$4,4; out $4; rchcnt $5,$ch29; out $5
			.rept 5; rdch $5,$ch29; .endr; out $5; stop 1`, 1, []uint32{9, 4, 5}},
		"memory anywhere": {`il $5,7; stqa $5,buf; set MFC_EAH,3; dma put,buf,0,16; wait
			dma get,buf,0,16; wait; lqa $5,buf; out $5
			set MFC_EAH,3; dma get,buf,0,16; wait; lqa $5,buf; out $5; stop 1`, 1, []uint32{0, 7}},
		"polling a tag": {`dma get,buf,0,16384,3; set MFC_WrTagMask,8; set MFC_WrTagUpdate,0
			rdch $5,$ch24; out $5; rchcnt $5,$ch24; out $5
			set MFC_WrTagUpdate,2; 1: rchcnt $5,$ch24; brz $5,1b; rdch $5,$ch24; out $5; stop 1`, 1, []uint32{0, 0, 8}},
		"a list that stalls": {`dma put,x,0x100,16; wait; dma getl,buf,list,16,2; rdch $5,$MFC_RdListStallStat; out $5
			set MFC_WrListStallAck,2; wait 4; lqa $5,buf+16; out $5; stop 1
			.data; x: .long 42,0,0,0; list: .long 0x80000010,0,16,0x100`, 1, []uint32{4, 42}},
		"spinning on a flag": {second + `1: lqa $5,buf; brz $5,1b; out $5; stop 1
			second: il $5,6; stqa $5,buf; dma put,buf,0xf0000000+buf,16; stop 1`, 2, []uint32{6}},
		"a signal as an event": {second + `set SPU_WrEventMask,0x200; rdch $5,$SPU_RdEventStat; out $5
			wrch $SPU_WrEventAck,$5; rchcnt $5,$ch0; out $5
			rdch $5,$SPU_RdSigNotify1; out $5; stop 1
			second: il $5,6; stqa $5,buf; dma sndsig,buf+12,0xf005400c,4; stop 1`, 2, []uint32{0x200, 0, 6}},
		"a lost reservation": {second + `set SPU_WrEventMask,0x400; dma getllar,buf,0,128; rdch $5,$ch27; out $5
			rdch $5,$ch0; out $5
			dma putllc,buf,0,128; rdch $5,$ch27; out $5; stop 1
			second: dma get,buf,0x8000,16384; wait; dma put,buf,0x40,16; stop 1`, 2, []uint32{4, 0x400, 1}},
		"the decrementer": {`set SPU_WrDec,1000; set SPU_WrEventMask,0x20; rdch $5,$ch0
			rdch $6,$SPU_RdDec; out $5; out $6; stop 1`, 1, []uint32{0x20, 1<<32 - 1}},
		"SRR0": {`set SPU_WrSRR0,1f; iret; stop 2; 1: rdch $5,$SPU_RdMachStat; out $5; stop 1`, 1, []uint32{0}},
	} {
		launch := Launch{SPEs: c.spes, Args: []uint64{9}, Inbox: []uint32{1, 2, 3, 4, 5}, MaxCycles: 1e6}
		e, err := exec(t, newChip(t, "qs20", Options{}), c.source, launch)
		if err != nil || len(e.Warnings) > 0 || !slices.Equal(e.Endings[0].Mailbox, c.want) || e.Endings[0].Stop != 1 {
			t.Errorf("%s: got %+v, %v, %v; want %v", name, e.Endings, e.Warnings, err, c.want)
		}
	}
}

func TestAtomicCounter(t *testing.T) {
	var first *Execution
	for _, interpret := range []bool{false, true} {
		c := newChip(t, "qs20", Options{Interpret: interpret})
		e, err := exec(t, c, counter, Launch{SPEs: 16})
		var word [4]byte
		c.Read(0x1000, word[:])
		if sum := binary.BigEndian.Uint32(word[:]); err != nil || sum != 16*50 {
			t.Fatalf("the sum is %d; %v", sum, err)
		}
		if first != nil && !reflect.DeepEqual(e, first) {
			t.Error("two runs differ")
		}
		first = e
	}
}

// cellmark measures 150 ns for a line to pass between two SPEs of a PS3.
func TestAtomicHandOver(t *testing.T) {
	c := newChip(t, "ps3", Options{})
	e, err := exec(t, c, `rotqbyi $3,$3,4; il $5,100; ila $8,buf; il $9,getllar; il $10,putllc
		wrch $MFC_LSA,$8; wrch $MFC_EAL,$8
		1: wrch $MFC_Cmd,$9; rdch $6,$ch27; lqa $7,buf; xor $6,$7,$3; andi $6,$6,1; brnz $6,1b
		ai $7,$7,1; stqa $7,buf; wrch $MFC_Cmd,$10; rdch $6,$ch27; brnz $6,1b
		ai $5,$5,-1; brnz $5,1b; stop 1`, Launch{SPEs: 2})
	if ns := c.Machine.Seconds(e.Cycles()) * 1e9 / 200; err != nil || ns < 120 || ns > 180 {
		t.Errorf("a hand-over takes %.0f ns; %v", ns, err)
	} else {
		t.Logf("a hand-over takes %.0f ns", ns)
	}
}

func TestDecrementerRate(t *testing.T) {
	const source = `set SPU_WrDec,9999; set SPU_WrEventMask,0x20; rdch $5,$ch0; stop 1`
	e, err := exec(t, newChip(t, "ps3", Options{}), source, Launch{})
	if err != nil || e.Cycles()/100 != 4010 { // at 79.8 MHz
		t.Errorf("10,000 ticks take %d cycles; %v", e.Cycles(), err)
	}
}

func TestWholeProgramFaults(t *testing.T) {
	for source, want := range map[string]string{
		"main: ila $3,0x20000\nbisl $0,$3": "SPE 0 at address 0x20000: a wild branch led here, " +
			"where there is no code; the link register is from the call at main+0x4 (t.s:3)",
		"br x; .data; x: .long 5":                "a wild branch",
		"main: nop":                              "ran off the end of the code, after main+0x0",
		"main: nop\n1: br 1b":                    "main+0x4 (t.s:3): the program is still running after 100000 cycles",
		"1: rchcnt $3,$ch29; brz $3,1b":          "still running",
		"main: rdch $3,$SPU_RdInMbox":            "main+0x0 (t.s:2): deadlock: it waits for the inbound mailbox",
		"rdch $3,$ch24":                          "write MFC_WrTagUpdate",
		"rdch $3,$ch27":                          "the status of an atomic command",
		"rdch $3,$ch0":                           "waits for an event",
		"wrch $ch5,$3":                           "channel 5 cannot be written",
		"dma get,buf,8,16":                       "illegal DMA",
		"heqi $3,0":                              "halted by heqi",
		"dfceq $3,$3,$3":                         "qs22",
		"stop; .space 256<<10":                   "the local store has 262144",
		"dma getllar,0,0,0; dma getllar,0,0,128": "still running: read",
	} {
		_, err := exec(t, newChip(t, "ps3", Options{}), source, Launch{MaxCycles: 1e5})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}

func TestEndlessLoopsEndEarly(t *testing.T) {
	const first = "rotqbyi $3,$3,4; brnz $3,second; 1: lqa $5,buf; brz $5,1b; stop 1; second:"
	const delay = "ilhu $5,10; 1: ai $5,$5,-1; brnz $5,1b; il $5,1; stqa $5,buf;"
	const flag = "dma put,buf,0xf0000000+buf,16; stop 1"
	for source, want := range map[string]error{
		"1: br 1b":                      ErrEndless,
		"1: rchcnt $3,$ch29; brz $3,1b": ErrEndless,
		first + "rdch $5,$ch3;" + flag:  ErrEndless,
		first + "1: br 1b;" + flag:      ErrEndless,
		first + delay + flag:            nil,
		"1: lqa $5,buf; ai $5,$5,1; stqa $5,buf; il $5,0; br 1b":                               ErrRunaway,
		"set SPU_WrDec,130000; set SPU_WrEventMask,0x20; 1: rchcnt $5,$ch0; brz $5,1b; stop 1": nil,
	} {
		_, err := exec(t, newChip(t, "ps3", Options{}), source, Launch{SPEs: 2, MaxCycles: 2e7})
		if !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", source, err, want)
		}
	}
}

func TestRaceIsOneWarningWithBothPlaces(t *testing.T) {
	const source = "main: dma get,buf,0,128\nil $5,9\n1: lqa $6,buf+16\nai $5,$5,-1; brnz $5,1b; il $3,3; bi $lr"
	e, err := exec(t, newChip(t, "ps3", Options{}), source, Launch{SPEs: 2})
	text := fmt.Sprint(e.Warnings)
	if err != nil || len(e.Warnings) != 1 || !strings.Contains(text, "(t.s:4): DMA race: a load") ||
		!strings.Contains(text, "issued at main+0x38 (t.s:2)") || e.Endings[1].Stop != isa.ExitStop+3 {
		t.Errorf("got %s, %+v, %v", text, e.Endings, err)
	}
}

// checkProfile compares what pprof reads with the region's own counts.
func checkProfile(t *testing.T, p *trace.Profile, region trace.Region) {
	t.Helper()
	var file bytes.Buffer
	p.Write(&file)
	read, err := profile.Parse(&file)
	if err != nil {
		t.Fatal(err)
	}
	got, total := map[string]int64{}, region.Total()
	for _, s := range read.Sample {
		got[strings.Join(s.Label["cause"], "")] += s.Value[0] + s.Value[1]
	}
	for cause := range trace.Idle {
		if got[cause.String()] != total.Cycles[cause] || got[""] != total.Instructions {
			t.Fatalf("the profile has %v, and the run %+v", got, total)
		}
	}
}

func TestProfilesAccountForEveryCycle(t *testing.T) {
	var p trace.Profile
	const source = "dfa $9,$9,$9; dma put,buf,0,16384,1;" + counter
	e, err := exec(t, newChip(t, "ps3", Options{Profile: &p}), source, Launch{SPEs: 3})
	if checkProfile(t, &p, e.Region); err != nil {
		t.Error(err)
	}
}

func BenchmarkExec(b *testing.B) {
	longrun.Mark(b)
	const loop = "hbrr 2f,1f; ila $5,200000; .align 3; 1: ai $5,$5,-1; " +
		".rept 15; lqd $7,0($1); fma $6,$8,$8,$8; .endr; 2: brnz $5,1b; stop 1"
	for name, source := range map[string]string{
		"alone":      loop,
		"with DMA":   "dma get,buf,0,16; wait;" + loop,
		"in contact": "dma get,buf,0xf0000000,16; wait;" + loop,
	} {
		b.Run(name, func(b *testing.B) {
			var instructions int64
			for b.Loop() {
				e, _ := exec(b, newChip(b, "ps3", Options{}), source, Launch{SPEs: 6})
				instructions += e.Total().Instructions
			}
			b.ReportMetric(float64(instructions)/b.Elapsed().Seconds(), "instructions/s")
		})
	}
}

// BenchmarkExecBranchy times whole runs of short programs, translation included.
func BenchmarkExecBranchy(b *testing.B) {
	longrun.Mark(b)
	for _, name := range []string{"sort", "fib", "collatz"} {
		source, err := os.ReadFile("../internal/spu/testdata/" + name + ".s")
		if err != nil {
			b.Fatal(err)
		}
		b.Run("program="+name, func(b *testing.B) {
			var instructions, seconds, chip float64
			for b.Loop() {
				c := newChip(b, "ps3", Options{})
				e, err := exec(b, c, string(source), Launch{})
				if err != nil {
					b.Fatal(err)
				}
				n := float64(e.Total().Instructions)
				instructions += n
				seconds += c.HostTime().Seconds()
				chip = n / c.Machine.Seconds(e.Cycles())
			}
			b.ReportMetric(instructions/seconds, "instr/s")
			b.ReportMetric(chip, "chip-instr/s")
		})
	}
}

// FuzzChannels reads each four bytes as an access to a channel. Any fault is fair.
func FuzzChannels(f *testing.F) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 100 {
		var seed []byte
		for range 8 {
			size := []byte{0, 4, 8, 16, 128}[r.IntN(5)]
			op := []byte{0x20, 0x40, 0x24, 0x46, 0xa0, 0xb0, 0xb4, 0xb8, 0xc0, 0xd0}[r.IntN(10)]
			seed = append(seed, isa.EAL, 0, byte(r.IntN(4))<<4, byte(r.IntN(2))*0xf0,
				isa.Size, 0, size, 0, isa.Cmd, 0, op, 0, byte(r.IntN(31)), 2, 0, 0)
		}
		f.Add(seed[:16*(1+r.IntN(8))])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var source strings.Builder
		for access := range slices.Chunk(data[:min(len(data), 400)&^3], 4) {
			value := uint32(access[3]&0xf0)<<24 | uint32(access[3]&0xf)<<14 | uint32(access[2])
			format := []string{"set %d,%d\n", "rdch $3,%d # %d\n", "rchcnt $3,%d # %d\n"}[access[1]%3]
			fmt.Fprintf(&source, format, access[0]%32, value)
		}
		_, err := exec(t, newChip(t, "ps3", Options{}), source.String()+"stop 1", Launch{SPEs: 2})
		if _, fault := errors.AsType[*Fault](err); err != nil && !fault {
			t.Error(err)
		}
	})
}
