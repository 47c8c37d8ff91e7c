package cellmodel

import (
	"errors"
	"math"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// tile fetches a block, works on it and sends it back, with no overlap.
func tile(s *SPE, ls int, at EA, quadwords int) {
	s.Get(ls, at, MaxDMA, 0)
	s.Wait(0)
	s.Call(increment, ls, quadwords)
	s.Put(ls, at, MaxDMA, 0)
	s.Wait(0)
}

// rows streams single lines through eight buffers, four ahead.
func rows(s *SPE, ls int, first EA, n, stride int) {
	for i := range n {
		at, tag := first.Add(i*stride%(4<<20)), Tag(i%8)
		s.Get(ls+(i+4)%8*Line, at, Line, Tag((i+4)%8).Fenced())
		s.Wait(tag)
		s.Call(increment, ls+i%8*Line, 2)
		s.Put(ls+i%8*Line, at, Line, tag)
	}
}

// longRounds has each of some SPEs sweep down 50 columns of lines.
func longRounds(p *PPE, ea EA, spes int) {
	p.Offload(spes, func(s *SPE) {
		ls := s.Alloc(8 * Line)
		for group := range s.Repeat(50, 1) {
			rows(s, ls, ea.Add((s.ID*50+group)*Line), 4096, 119*Line)
			s.Wait(0, 1, 2, 3, 4, 5, 6, 7)
		}
	})
}

// longPrograms are long enough for fast mode to skip some of each.
var longPrograms = map[string]func(p *PPE, ea EA){
	"a plain loop": func(p *PPE, ea EA) {
		p.Offload(1, func(s *SPE) {
			ls := s.Alloc(MaxDMA)
			for i := range 3000 {
				tile(s, ls, ea.Add(i%64*MaxDMA), 64)
			}
		})
	},
	"uneven shares on two chips": func(p *PPE, ea EA) {
		p.Offload(10, func(s *SPE) {
			ls := s.Alloc(MaxDMA)
			for i := range s.Repeat(2000+50*s.ID, 1) {
				s.Get(ls, ea.Add((s.ID*32+i%32)*MaxDMA), MaxDMA, 0)
				s.Wait(0)
				s.Get(ls, ea.Add(s.ID*32*MaxDMA), MaxDMA, 0)
				s.Wait(0)
				s.Work("compute", 500_000) // so long that the SPEs wait for under 5% of the time
			}
		})
	},
	"SPEs that compete with small commands, and hardly wait": func(p *PPE, ea EA) {
		p.Offload(4, func(s *SPE) {
			ls := s.Alloc(8 * Line)
			for i := range 60_000 {
				buffer := i % 8
				s.Wait(Tag(buffer))
				s.Work("compute", 200)
				s.Get(ls+buffer*Line, ea.Add((s.ID*8191+i%8191)*Line), Line, Tag(buffer))
			}
		})
	},
	"long rounds": func(p *PPE, ea EA) { longRounds(p, ea, 1) },
	"a stride that turns to one bank": func(p *PPE, ea EA) {
		p.Offload(1, func(s *SPE) {
			ls := s.Alloc(8 * Line)
			rows(s, ls, ea, 64_000, 25*Line)
			rows(s, ls, ea, 16_000, 16*Line)
		})
	},
	"a queue that is never waited for": func(p *PPE, ea EA) {
		p.Offload(1, func(s *SPE) {
			ls := s.Alloc(4096)
			for i := range 40_000 {
				s.Put(ls, ea.Add(i%512*4096), 4096, 0)
			}
		})
	},
	"lists": func(p *PPE, ea EA) {
		p.Offload(1, func(s *SPE) {
			ls, list := s.Alloc(MaxDMA), s.NewList(32)
			for i := range 5000 {
				list.Reset()
				for row := range 32 {
					list.Add(ea.Add(i%8*16+row*4000), 400)
				}
				s.GetList(ls, list, 0)
				s.Wait(0)
			}
		})
	},
	"phases with signals between": func(p *PPE, ea EA) {
		p.Offload(2, func(s *SPE) {
			ls := s.Alloc(MaxDMA)
			for phase := range 4 {
				if phase%2 != s.ID {
					s.ReadSignal(Signal1)
					continue
				}
				for range 1000 {
					tile(s, ls, ea, 32)
				}
				s.SendSignal(1-s.ID, Signal1, 1, 0)
			}
		})
	},
	"offloads": func(p *PPE, ea EA) {
		for range p.Repeat(1000, 1) {
			p.Work("add", 500)
			p.Offload(2, func(s *SPE) { tile(s, s.Alloc(MaxDMA), ea.Add(s.ID*MaxDMA), 16) })
		}
	},
}

type outcome struct {
	region            Region
	now, instructions int64
	costs             map[string]int64
}

// simulate runs a program on 8 MiB of a QS20. It also returns the share of the bus
// requests that were simulated.
func simulate(t *testing.T, program func(*PPE, EA), options Options) (o outcome, simulated float64) {
	t.Helper()
	c := newChip(t, "qs20", options)
	ea := c.Alloc(8 << 20)
	err := c.Run(t.Context(), func(p *PPE) {
		program(p, ea)
		o = outcome{p.Offloaded(16), p.Now(), c.Instructions(), p.Stats().Costs}
	})
	if err != nil {
		t.Fatal(err)
	}
	if c.sampler == nil {
		return o, 1
	}
	return o, float64(c.sampler.Requests()) / float64(o.region.Total().Requests)
}

func TestFastModeSkipsWithinOnePercent(t *testing.T) {
	for name, program := range longPrograms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			exact, _ := simulate(t, program, Options{})
			fast, simulated := simulate(t, program, Options{Mode: Fast})
			if simulated > 0.7 {
				t.Errorf("it simulates %.0f%% of the bus requests", 100*simulated)
			}
			if miss := float64(fast.now)/float64(exact.now) - 1; math.Abs(miss) > 0.01 {
				t.Errorf("it takes %d cycles, and in exact mode %d", fast.now, exact.now)
			}
			got, want := fast.region.Total(), exact.region.Total()
			for _, s := range []*Stats{&got, &want} {
				s.Cycles[trace.DMAWait], s.Cycles[trace.ChannelWait], s.Cycles[trace.Idle] = 0, 0, 0
			}
			if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(fast.costs, exact.costs) {
				t.Errorf("besides its waits it counts %+v, and in exact mode %+v", got, want)
			}
			if fast.instructions != exact.instructions {
				t.Errorf("it has %d instructions, and in exact mode %d", fast.instructions, exact.instructions)
			}
		})
	}
}

func TestFastModeSimulatesAllOfAShortRun(t *testing.T) {
	for _, c := range []struct{ spes, tiles int }{{1, 500}, {6, 500}} {
		program := func(p *PPE, ea EA) {
			p.Offload(c.spes, func(s *SPE) {
				ls := s.Alloc(MaxDMA)
				for range s.Repeat(c.tiles, 1) {
					tile(s, ls, ea.Add(s.ID*MaxDMA), 16)
				}
			})
		}
		exact, _ := simulate(t, program, Options{})
		if fast, _ := simulate(t, program, Options{Mode: Fast}); !reflect.DeepEqual(fast, exact) {
			t.Errorf("%+v takes %d cycles, and in exact mode %d", c, fast.now, exact.now)
		}
	}
}

func TestFastModeSkipsNothingWhileATimelineRecords(t *testing.T) {
	program := longPrograms["a plain loop"]
	exact, _ := simulate(t, program, Options{})
	whole, _ := simulate(t, program, Options{Mode: Fast, Timeline: new(trace.Timeline)})
	if !reflect.DeepEqual(whole, exact) {
		t.Errorf("it takes %d cycles, and in exact mode %d", whole.now, exact.now)
	}
	cut, simulated := simulate(t, program, Options{Mode: Fast, Timeline: &trace.Timeline{Limit: 100}})
	if simulated > 0.7 || math.Abs(float64(cut.now)/float64(exact.now)-1) > 0.01 {
		t.Errorf("past a full timeline it simulates %.0f%%, for %d cycles and not %d",
			100*simulated, cut.now, exact.now)
	}
}

func TestFastModeSkipsNothingWhereANudgeWouldChangeTheTime(t *testing.T) {
	for name, program := range map[string]func(p *PPE, ea EA){
		"SPEs compete with small commands": func(p *PPE, ea EA) { longRounds(p, ea, 2) },
		"they wait much": func(p *PPE, ea EA) {
			p.Offload(4, func(s *SPE) {
				ls := s.Alloc(MaxDMA)
				for i := range 3000 {
					tile(s, ls, ea.Add((s.ID*64+i%64)*MaxDMA), 1)
				}
			})
		},
	} {
		exact, _ := simulate(t, program, Options{})
		fast, simulated := simulate(t, program, Options{Mode: Fast})
		if simulated < 1 || !reflect.DeepEqual(fast, exact) {
			t.Errorf("%s: it simulates %.0f%%, for %d cycles and not %d", name, 100*simulated, fast.now, exact.now)
		}
	}
}

func TestRunsAreIdentical(t *testing.T) {
	program := longPrograms["phases with signals between"]
	first, _ := simulate(t, program, Options{Mode: Fast})
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if second, _ := simulate(t, program, Options{Mode: Fast}); !reflect.DeepEqual(first, second) {
		t.Errorf("%d cycles, then %d", first.now, second.now)
	}
}

func TestRepeatLeavesOutRoundsThatOnlyCompute(t *testing.T) {
	const rounds = 1 << 32
	run := 0
	region := offload(t, newChip(t, "qs20", Options{Mode: Fast}), 3, func(s *SPE) {
		for range s.Repeat(rounds, 1) {
			s.Work("round", int64(100+s.ID))
			run++
		}
	})
	if region.Cycles() != 102*rounds || run > 10_000 {
		t.Errorf("%d rounds ran, for %d cycles", run, region.Cycles())
	}
}

func TestARunThatIsTooLongToCountIsRefused(t *testing.T) {
	err := newChip(t, "qs20", Options{Mode: Fast}).Run(t.Context(), func(p *PPE) {
		p.Offload(3, func(s *SPE) {
			for range s.Repeat(1<<40, 1) {
				s.Work("round", 1<<22)
			}
		})
	})
	if err == nil || !strings.Contains(err.Error(), "more cycles than can be counted") {
		t.Errorf("got %v", err)
	}
}

func TestRepeatChecksItsPromise(t *testing.T) {
	err := newChip(t, "qs20", Options{Mode: Fast}).Run(t.Context(), func(p *PPE) {
		p.Offload(1, func(s *SPE) {
			for i := range s.Repeat(10_000, 1) {
				s.Work("round", int64(100+i/5000))
			}
		})
	})
	if err == nil || !strings.Contains(err.Error(), "not alike") || !strings.Contains(err.Error(), "fast_test.go:") {
		t.Errorf("got %v", err)
	}
}

// firstWord's result depends on its data, and countDown's time does.
var (
	firstWord = asm.Build("first word", func(b *asm.Builder) { b.Result(b.Lqd(0, b.Arg())) })
	countDown = asm.Build("count down", func(b *asm.Builder) { b.Loop(b.Ai(b.Lqd(0, b.Arg()), 1), func() {}) })
)

func TestFastModeMakesUpNoValue(t *testing.T) {
	mail := asm.Build("mail", func(b *asm.Builder) { b.Wrch(28, b.Lqd(0, b.Arg())) })
	for name, program := range map[string]func(s *SPE, ls int, ea EA){
		"a result":     func(s *SPE, ls int, ea EA) { s.Call(firstWord, ls) },
		"a branch":     func(s *SPE, ls int, ea EA) { s.Call(countDown, ls) },
		"a known end":  func(s *SPE, ls int, ea EA) { s.CallExpecting(0, countDown, ls) },
		"a new item":   func(s *SPE, ls int, ea EA) { s.CallOn("new", countDown, ls) },
		"a channel":    func(s *SPE, ls int, ea EA) { s.Call(mail, ls) },
		"a load":       func(s *SPE, ls int, ea EA) { Load(s, ls, make([]int32, 1)) },
		"main memory":  func(s *SPE, ls int, ea EA) { Get(s.Chip(), ea, make([]int32, 1)) },
		"a signal put": func(s *SPE, ls int, ea EA) { s.Put(ls+12, LocalEA(1, hardware.Signal1Register), 4, 0) },
		"a signal in a list": func(s *SPE, ls int, ea EA) {
			list := s.NewList(1)
			list.Add(LocalEA(1, hardware.Signal1Register), 4)
			s.PutList(ls, list, 0)
		},
	} {
		c := newChip(t, "ps3", Options{Mode: Fast})
		ea := c.Alloc(16)
		err := c.Run(t.Context(), func(p *PPE) { p.Offload(1, func(s *SPE) { program(s, s.Alloc(16), ea) }) })
		if !errors.Is(err, ErrNeedsData) || !strings.Contains(err.Error(), "fast_test.go:") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestFastModeKnowsAResultOfShapes(t *testing.T) {
	twice := asm.Build("twice", func(b *asm.Builder) { b.Result(b.Shli(b.Shape(), 1)) })
	offload(t, newChip(t, "ps3", Options{Mode: Fast}), 1, func(s *SPE) {
		for _, n := range []int{0, 3, 4, 3} {
			if got := s.Call(twice, n); int(got) != 2*n {
				t.Errorf("twice %d is %d", n, got)
			}
		}
	})
}

func TestWorkItemsAreExecutedOnce(t *testing.T) {
	items := []string{"short", "a longer one", "middling"}
	program := func(s *SPE) {
		ls := s.Alloc(16)
		first, count := s.Share(len(items))
		for _, item := range items[first : first+count] {
			Store(s, ls, []int32{int32(len(item))})
			s.CallOn(item, countDown, ls)
			if got := s.CallOn(item, firstWord, ls); int(got) != len(item) {
				t.Errorf("%q gives %d", item, got)
			}
		}
	}
	memo := new(Memo)
	offload(t, newChip(t, "ps3", Options{Memo: memo}), 1, program)
	chip := newChip(t, "qs20", Options{Mode: Fast, Memo: memo})
	fast := offload(t, chip, 3, program)
	exact := offload(t, newChip(t, "qs20", Options{}), 3, program)
	if chip.Executed() != 0 || !reflect.DeepEqual(fast, exact) {
		t.Errorf("it executes %d instructions for %+v, and exact mode gives %+v", chip.Executed(), fast, exact)
	}
}

func TestExactModeChecksWhatFastModeTrusts(t *testing.T) {
	for want, program := range map[string]func(s *SPE, ls int){
		"returns 0, and 7 was expected": func(s *SPE, ls int) { s.CallExpecting(7, firstWord, ls) },
		`two calls on the item "same"`: func(s *SPE, ls int) {
			s.CallOn("same", countDown, ls)
			Store(s, ls, []int32{9})
			s.CallOn("same", countDown, ls)
		},
	} {
		err := newChip(t, "ps3", Options{}).Run(t.Context(), func(p *PPE) {
			p.Offload(1, func(s *SPE) { program(s, s.Alloc(16)) })
		})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
