package cellmodel

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A copier is an SPE with a line in its local store and one in main memory.
type copier struct {
	*SPE
	ls LS
	ea EA
}

// run gets the line again and again. A few dozen times open a backlog, and a few hundred fill it.
func (c copier) run(times int) {
	for range times {
		c.Get(c.ls, c.ea, Line, 0)
		c.Wait(0)
	}
}

// A record is all that a run leaves behind.
type record struct {
	regions []Region
	notes   []int64
	err     string
}

// runCopiers runs a program twice on three SPEs, each time after prepare. The program may take notes.
func runCopiers(t *testing.T, options Options, prepare func(*SPE), program func(c copier, note func(int64))) record {
	const spes = 3
	var r record
	var notes [spes][]int64
	chip := newChip(t, "ps3", options)
	ea := chip.Alloc(spes * MaxDMA)
	err := chip.Run(t.Context(), func(p *PPE) {
		for range 2 {
			r.regions = append(r.regions, p.Offload(spes, func(s *SPE) {
				prepare(s)
				c := copier{SPE: s, ls: s.Alloc(MaxDMA), ea: ea.Add(s.ID * MaxDMA)}
				program(c, func(value int64) { notes[s.ID] = append(notes[s.ID], value) })
			}))
		}
	})
	for _, own := range notes {
		r.notes = append(r.notes, own...)
	}
	r.err = fmt.Sprint(err)
	return r
}

func watch(s *SPE) { s.unit.MFC.Watch() }

func TestABacklogChangesNothingAroundIt(t *testing.T) {
	readClock := asm.Build("readClock", func(b *asm.Builder) { b.Result(b.Rdch(isa.RdDec)) })
	loadWord := func(c copier, ls LS) int64 {
		word := make([]int32, 1)
		Load(c.SPE, ls, word)
		return int64(word[0])
	}
	// Each of these follows a run of short commands, and another run follows it.
	for name, action := range map[string]func(c copier, note func(int64)){
		"a mark":                func(c copier, _ func(int64)) { c.Mark() },
		"a routine of channels": func(c copier, note func(int64)) { note(int64(c.Call(readClock))) },
		"a put to a local store": func(c copier, note func(int64)) {
			next := (c.ID + 1) % c.SPEs
			Store(c.SPE, c.ls, []int32{int32(c.Now())})
			c.Put(c.ls, LocalEA(next, c.ls+Line), 16, 1)
			c.SendSignal(next, Signal1, 1, Tag(1).Fenced())
			c.Wait(1)
			c.ReadSignal(Signal1)
			note(loadWord(c, c.ls+Line))
		},
		"commands for one address with no order": func(c copier, note func(int64)) {
			Store(c.SPE, c.ls+Line, []int32{1, 1, 1, 1, 2, 2, 2, 2})
			c.Put(c.ls+Line, c.ea, 16, 3)
			c.Put(c.ls+Line+16, c.ea, 16, 2)
			c.Get(c.ls, c.ea, 16, 1)
			c.Wait(1)
			note(loadWord(c, c.ls))
			c.Wait(2, 3)
			c.run(1)
			note(loadWord(c, c.ls))
		},
		"a tag that is never waited for": func(c copier, note func(int64)) {
			for i := range 1200 {
				c.Put(c.ls+Line, c.ea.Add(Line+i%8*16), 16, 5)
			}
		},
		"an illegal command": func(c copier, _ func(int64)) {
			if c.ID == 1 {
				c.Get(c.ls, c.ea+8, Line, 0)
			}
		},
		"a race": func(c copier, _ func(int64)) {
			if c.ID == 1 {
				c.Get(c.ls, c.ea, Line, 0)
				loadWord(c, c.ls)
			}
		},
		"a deadlock": func(c copier, _ func(int64)) { c.ReadSignal(Signal2) },
	} {
		for _, times := range []int{33, 45, 236, 500} {
			program := func(c copier, note func(int64)) {
				c.run(times)
				action(c, note)
				c.run(times)
			}
			plain := runCopiers(t, Options{}, watch, program)
			got := runCopiers(t, Options{}, (*SPE).RunAhead, program)
			if !reflect.DeepEqual(got, plain) {
				t.Errorf("%s after %d commands leaves\n%+v, and its plain twin\n%+v", name, times, got, plain)
			}
		}
	}
}

func TestABacklogChangesNoTimelineAndNoProfile(t *testing.T) {
	program := func(c copier, _ func(int64)) { c.run(300) }
	var options [2]Options
	for i, prepare := range []func(*SPE){func(*SPE) {}, (*SPE).RunAhead} {
		options[i] = Options{Timeline: new(trace.Timeline), Profile: new(trace.Profile)}
		runCopiers(t, Options{Timeline: options[i].Timeline}, prepare, program)
		runCopiers(t, Options{Profile: options[i].Profile}, prepare, program)
	}
	if !reflect.DeepEqual(options[0], options[1]) {
		t.Error("RunAhead changes the timeline or the profile")
	}
}

// The SPEs take tickets in the same cycles, after short commands that end close together, in no fixed order.
func TestThreadsThatAreDueTogetherKeepTheirOrder(t *testing.T) {
	const period = 1 << 20 // cycles, more than the commands take
	run := func(prepare func(*SPE)) record {
		var ticket int64
		return runCopiers(t, Options{}, prepare, func(c copier, note func(int64)) {
			random := rand.New(rand.NewPCG(1, uint64(c.ID)))
			for range 100 {
				for range 60 {
					c.Put(c.ls, c.ea, 16<<random.IntN(6), 0)
				}
				c.Work("pause", period-c.Now()%period)
				c.Sync()
				note(ticket)
				ticket++
			}
		})
	}
	plain := run(watch)
	if !reflect.DeepEqual(run(func(*SPE) {}), plain) {
		t.Error("settling commands early changes the tickets")
	}
	if !reflect.DeepEqual(run((*SPE).RunAhead), plain) {
		t.Error("a backlog changes the tickets")
	}
}

func TestAListCountsWhereItWasIssued(t *testing.T) {
	for _, options := range []Options{{}, {Mode: Fast}, {Mode: Fast, AllDMA: true}} {
		r := runCopiers(t, options, func(*SPE) {}, func(c copier, _ func(int64)) {
			list := c.NewList(2)
			list.Add(c.ea, Line)
			list.Add(c.ea, Line)
			c.GetList(c.ls, list, 1)
			c.Mark()
			c.PutList(c.ls, list, Tag(1).Fenced())
		})
		want := Traffic{Requests: 2, BytesOut: 2 * Line, MemoryBytes: 2 * Line}
		if got := r.regions[1].SPEs[0].Traffic; got != want {
			t.Errorf("with %+v the traffic after a mark is %+v", options, got)
		}
	}
}

func TestARunCanEndWithBacklogsOpen(t *testing.T) {
	errStop := errors.New("stop")
	for name, c := range map[string]struct {
		stop      func(s *SPE, cancel func())
		wantErr   error
		wantPanic any
	}{
		"a fault":      {stop: func(s *SPE, _ func()) { s.Fail(errStop) }, wantErr: errStop},
		"cancellation": {stop: func(_ *SPE, cancel func()) { cancel() }, wantErr: context.Canceled},
		"a panic":      {stop: func(*SPE, func()) { panic(errStop) }, wantPanic: errStop},
	} {
		goroutines := runtime.NumGoroutine()
		ctx, cancel := context.WithCancel(t.Context())
		chip := newChip(t, "ps3", Options{})
		ea := chip.Alloc(Line)
		var spes []*SPE
		program := func(s *SPE) {
			spes = append(spes, s)
			s.RunAhead()
			own := copier{SPE: s, ls: s.Alloc(Line), ea: ea}
			own.run(1000)
			if s.ID == 1 {
				c.stop(s, cancel)
			}
			own.run(1 << 40)
		}
		var err error
		panicked := panicOf(func() { err = chip.Run(ctx, func(p *PPE) { p.Offload(3, program) }) })
		cancel()
		if !errors.Is(err, c.wantErr) || panicked != c.wantPanic {
			t.Errorf("%s ends in the error %v and the panic %v", name, err, panicked)
		}
		if runtime.NumGoroutine() > goroutines {
			t.Errorf("%s leaves goroutines behind", name)
		}
		for _, s := range spes {
			if panicOf(func() { s.Now() }) != nil {
				t.Errorf("after %s, the clock of SPE %d cannot be read", name, s.ID)
			}
		}
	}
}

func panicOf(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

// Kendall's covariance of a large matrix takes years.
func TestDMATakesAsLongLateInARun(t *testing.T) {
	cyclesAfter := func(delay int64) int64 {
		r := runCopiers(t, Options{}, (*SPE).RunAhead, func(c copier, _ func(int64)) {
			c.Work("delay", delay)
			c.Mark()
			for range 20 {
				c.Put(c.ls, c.ea, MaxDMA, 0)
			}
			c.Wait(0)
			c.run(300)
		})
		if len(r.regions) < 2 {
			t.Fatalf("after %d cycles: %s", delay, r.err)
		}
		return r.regions[1].Cycles()
	}
	want := cyclesAfter(0)
	for shift := 48; shift < 62; shift++ {
		// With the shorter delay, the second program's commands are under way as the clock passes a power of two.
		for _, delay := range []int64{1 << shift, 1<<shift - want*3/4} {
			if got := cyclesAfter(delay); got < want*99/100 || got > want*101/100 {
				t.Errorf("after %d cycles it takes %d, and at the start %d", delay, got, want)
			}
		}
	}
}
