package runner

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// callMacros make the requests of Linux and of the PS3. Each takes the address of a quadword for each argument.
const callMacros = `.macro call class,number,args; stop \class; .long (\number<<24)+\args; .endm;` +
	`.macro ps3printf args; set SPU_WrOutMbox,\args; set SPU_WrOutIntrMbox,0x01000000;` +
	`rdch $6,$SPU_RdInMbox; rdch $3,$SPU_RdInMbox; .endm;` +
	`.macro arg value; .long \value,0,0,0; .endm;` + "\n"

const putsHello = callMacros + `call 0x2100,25,args; lqa $3,args; bi $lr
	.data; .align 4; args: arg text; text: .string "hello"`

func TestALibraryCallIsANamedCost(t *testing.T) {
	free, err := exec(t, New(ps3With(t, "ppe.library_us", 0), Options{}), putsHello, Launch{})
	if err != nil {
		t.Fatal(err)
	}
	var profile trace.Profile
	chip := New(ps3With(t, "ppe.library_us", 5), Options{Profile: &profile})
	e, err := exec(t, chip, putsHello, Launch{SPEs: 2, MaxCycles: 1000}) // which the call does not count towards
	if err != nil {
		t.Fatal(err)
	}
	checkProfile(t, &profile, e.Region)
	const cost = 5 * 3200
	for i, end := range e.Endings {
		if string(end.Output) != "hello\n" || end.LibraryCalls != 1 || !end.Exited || end.Status != 6 {
			t.Errorf("SPE %d ends with %+v", i, end)
		}
		if e.SPEs[i].Costs[LibraryCost] != cost || e.SPEs[i].Cycles[trace.ChannelWait] != cost {
			t.Errorf("SPE %d is charged %+v", i, e.SPEs[i])
		}
	}
	if extra := e.Cycles() - free.Cycles(); extra < cost-10 || extra > cost { // it hides a little latency
		t.Errorf("the call adds %d cycles", extra)
	}
}

func TestACallFromTheStack(t *testing.T) {
	// As the C library does, it builds a stop and a return in a quadword, and calls that.
	const source = callMacros + `main: lqa $5,code; stqd $5,-16($1); ai $5,$1,-16; sync
		bisl $0,$5; stop 1
		.data; .align 4; code: call 0x2100,%d,args; nop; bi $0; args: arg 'x`
	e, err := exec(t, newChip(t, "ps3", Options{}), fmt.Sprintf(source, 24), Launch{})
	if err != nil || string(e.Endings[0].Output) != "x" || e.Endings[0].Stop != 1 {
		t.Errorf("putchar gives %+v, %v", e.Endings, err)
	}
	_, err = exec(t, newChip(t, "ps3", Options{}), fmt.Sprintf(source, 31), Launch{})
	if want := "(t.s:4): it asks the PPE for system"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestSPEsReadTheInputInOrderOfTime(t *testing.T) {
	const source = callMacros + `rotqbyi $3,$3,4; brnz $3,2f; il $5,100; 1: ai $5,$5,-1; brnz $5,1b
		2: call 0x2100,20,buf; lqa $3,buf; bi $lr`
	e, err := exec(t, newChip(t, "ps3", Options{}), source, Launch{SPEs: 2, Stdin: strings.NewReader("ab")})
	if err != nil || e.Endings[0].Result[0] != 'b' || e.Endings[1].Result[0] != 'a' {
		t.Errorf("got %+v, %v", e.Endings, err)
	}
}

func TestSleepMovesTheClock(t *testing.T) {
	const source = callMacros + `call 0x2101,32,sleep; call 0x2101,31,now; lqa $3,now; bi $lr
		.data; .align 4; sleep: arg span; arg 0; now: arg 0; span: .long 2,0`
	e, err := exec(t, newChip(t, "ps3", Options{}), source, Launch{})
	if err != nil || e.Endings[0].Result[0] != 2 || e.SPEs[0].Costs[SleepCost] != 6.4e9 {
		t.Errorf("got %+v, %v", e, err)
	}
	if _, err := exec(t, newChip(t, "ps3", Options{}), source, Launch{MaxCycles: 1e9}); !errors.Is(err, ErrRunaway) {
		t.Errorf("a sleep past the limit gives %v", err)
	}
}

func TestThePS3sPrintfAndExit(t *testing.T) {
	const source = callMacros + `set SPU_WrOutIntrMbox,0x01000000; ps3printf args; stop 0x100
		out $6; out $3; stop 0x102
		.data; .align 4; args: arg format; arg -5; .double 0.5,0; format: .string "%d %g\n"`
	e, err := exec(t, newChip(t, "ps3", Options{}), source, Launch{})
	want := Ending{
		Stopped: true, Stop: 0x102, Exited: true, Status: 7, Result: Register{7},
		Mailbox: []uint32{0, 7}, InterruptMailbox: []uint32{0x01000000}, Output: []byte("-5 0.5\n"), LibraryCalls: 2,
	}
	if err != nil || !reflect.DeepEqual(e.Endings[0], want) {
		t.Errorf("got %+v, %v; want %+v", e.Endings[0], err, want)
	}
}

func TestAGroupsExitEndsEverySPE(t *testing.T) {
	const source = `rotqbyi $3,$3,4; ceqi $5,$3,1; brnz $5,2f; brz $3,1f; rdch $5,$SPU_RdInMbox; 1: br 1b
		2: set SPU_WrOutMbox,9; stop 0x101`
	e, err := exec(t, newChip(t, "ps3", Options{}), source, Launch{SPEs: 3})
	if err != nil || e.Endings[1].Status != 9 || e.Cycles() > 2*dmaQuantum {
		t.Fatalf("got %+v, %v", e, err)
	}
	for i, end := range e.Endings {
		if !end.Stopped || end.Stop != 0x101 {
			t.Errorf("SPE %d ends with %+v", i, end)
		}
	}
}

func TestEachSPEHasItsOwnInput(t *testing.T) {
	const source = `rotqbyi $5,$5,4; out $5; rdch $6,$ch29; rdch $6,$ch29; out $6; rdch $6,$SPU_RdSigNotify2; out $6
		lqa $6,buf; out $6; stop 1`
	input := func(n uint32) Input {
		return Input{
			Args: []uint64{uint64(n)}, Inbox: []uint32{n + 1}, Signals: [2]uint32{0, n + 2},
			Data:      []Block{{0x8003, []byte{byte(n + 3)}}},
			Registers: map[int]Register{3: {n, 2, 3, 4}},
		}
	}
	launch := Launch{SPEs: 2, Args: []uint64{99}, Inbox: []uint32{99}, Inputs: []Input{input(10), input(20)}}
	e, err := exec(t, newChip(t, "ps3", Options{}), source, launch)
	if err != nil {
		t.Fatal(err)
	}
	for i, n := range []uint32{10, 20} {
		end := e.Endings[i]
		if !slices.Equal(end.Mailbox, []uint32{n, n + 1, n + 2, n + 3}) || end.Result != (Register{n, 2, 3, 4}) {
			t.Errorf("SPE %d ends with %+v", i, end)
		}
	}
}

func TestAFailedRunKeepsItsCounts(t *testing.T) {
	for _, end := range []string{"heqi $9,0", "rdch $5,$SPU_RdInMbox", "1: ai $5,$5,1; br 1b"} {
		var profile trace.Profile
		source := callMacros + "dma get,buf,0,128; wait; call 0x2100,24,args;" + end + "; .data; .align 4; args: arg 'x"
		e, err := exec(t, newChip(t, "ps3", Options{Profile: &profile}), source, Launch{MaxCycles: 1e4})
		ending, stats := e.Endings[0], e.SPEs[0]
		if err == nil || ending.Stopped || string(ending.Output) != "x" ||
			stats.BytesIn != 128 || stats.Instructions < 20 {
			t.Errorf("%q: got %+v, %v", end, e, err)
		}
		checkProfile(t, &profile, e.Region)
	}
}

func TestZeroedCodeIsAFault(t *testing.T) {
	_, err := exec(t, newChip(t, "ps3", Options{}), "il $4,0; stqa $4,16; sync; lnop; bi $lr", Launch{})
	if err == nil || !strings.Contains(err.Error(), "ran into zeros: its bi $0 has been overwritten") {
		t.Errorf("got %v", err)
	}
	// An ELF file says only that a whole section is code.
	for size, isFault := range map[int]bool{16: false, 64: true} {
		image := object.New("zeros.elf", size)
		image.Code = slices.Repeat([]bool{true}, size/4)
		image.SetSymbols(nil)
		_, err := newChip(t, "ps3", Options{}).Exec(t.Context(), image, Launch{SPEs: 1})
		if (err != nil) != isFault {
			t.Errorf("%d bytes of zeros give %v", size, err)
		}
	}
}
