package cellmodel

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/machine"
)

// A shuffle is a seeded program that moves an SPE's own blocks of memory about, mostly with short commands. Each of
// its buffers has a tag, and a block to itself.
type shuffle struct {
	*SPE
	*rand.Rand
	blocks  EA
	buffers LS
	times   []int64 // that it has looked at
}

const (
	shuffleBuffers = 24
	shuffleBlock   = 8192 // bytes
)

func (s *shuffle) run(steps int) {
	s.buffers = s.Alloc(shuffleBuffers * shuffleBlock)
	inUse := 1 + s.IntN(shuffleBuffers)
	longestWork := 1 << s.IntN(10)
	for range steps {
		buffer := s.IntN(inUse)
		s.Work("compute", int64(s.IntN(longestWork)))
		if s.IntN(700) == 0 {
			s.interrupt(buffer)
			continue
		}
		s.Wait(Tag(buffer))
		s.move(buffer, 16*(1+s.IntN(24)), Tag(buffer))
	}
}

// move gets or puts some part of a buffer's block.
func (s *shuffle) move(buffer, size int, tag Tag) {
	ls := s.buffers + buffer*shuffleBlock + 16*s.IntN(16)
	ea := s.blocks.Add(buffer*shuffleBlock + 16*s.IntN((shuffleBlock-size)/16))
	if s.IntN(2) == 0 {
		s.Get(ls, ea, size, tag)
	} else {
		s.Put(ls, ea, size, tag)
	}
}

// interrupt does one of the things that close a backlog.
func (s *shuffle) interrupt(buffer int) {
	tag := Tag(buffer)
	switch s.IntN(6) {
	case 0:
		s.times = append(s.times, s.Now())
	case 1:
		s.Sync()
	case 2:
		s.move(buffer, Line, tag.Fenced())
	case 3:
		s.move(buffer, 7000&^15, tag.Barrier())
	case 4:
		s.SendSignal((s.ID+1)%s.SPEs, Signal1, 1, tag)
	case 5:
		s.Wait(tag)
		list := s.NewList(1)
		list.Add(s.blocks.Add(buffer*shuffleBlock), Line)
		s.GetList(s.buffers+buffer*shuffleBlock, list, tag)
	}
}

// shuffled is all that a run of shuffles leaves behind.
type shuffled struct {
	region Region
	times  [][]int64
	memory []uint32
}

// runShuffles runs them on a seeded machine, each after prepare.
func runShuffles(t *testing.T, seed uint64, options Options, prepare func(*SPE)) shuffled {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(values ...int) int { return values[random.IntN(len(values))] }
	const changes = "mfc = {queue_depth = %d, outstanding = %d, start_cycles = %d, turn_requests = %d}"
	m, err := machine.Parse(fmt.Sprintf(changes,
		pick(1, 3, 16, 16, 40), pick(1, 4, 16, 16, 64), pick(0, 30, 30, 900), pick(9, 32)), "qs20")
	if err != nil {
		t.Fatal(err)
	}
	options.Placement = Placement(random.IntN(len(Placements)))
	c := New(m, options)
	spes := pick(1, 2, 5, 8, 16)
	const bytesEach = shuffleBuffers * shuffleBlock
	ea := c.Alloc(spes * bytesEach)
	result := shuffled{times: make([][]int64, spes), memory: make([]uint32, spes*bytesEach/4)}
	for i := range result.memory {
		result.memory[i] = uint32(i)
	}
	Put(c, ea, result.memory)
	result.region = offload(t, c, spes, func(spe *SPE) {
		prepare(spe)
		s := shuffle{SPE: spe, Rand: rand.New(rand.NewPCG(seed, uint64(1+spe.ID))), blocks: ea.Add(spe.ID * bytesEach)}
		s.run(3000)
		result.times[spe.ID] = s.times
	})
	Get(c, ea, result.memory)
	return result
}

func TestABacklogChangesNoCycleAndNoByte(t *testing.T) {
	for seed := range uint64(30) {
		plain := runShuffles(t, seed, Options{}, watch)
		exact := runShuffles(t, seed, Options{}, (*SPE).RunAhead)
		fast := runShuffles(t, seed, Options{Mode: Fast, AllDMA: true}, func(*SPE) {})
		for mode, got := range map[Mode]shuffled{Exact: exact, Fast: fast} {
			if !reflect.DeepEqual(got.region, plain.region) || !reflect.DeepEqual(got.times, plain.times) {
				t.Errorf("seed %d in %v mode: it takes %d cycles, and its plain twin %d",
					seed, mode, got.region.Cycles(), plain.region.Cycles())
			}
		}
		sampled := runShuffles(t, seed, Options{Mode: Fast}, func(*SPE) {}).region.Total()
		if want := plain.region.Total(); sampled.Traffic != want.Traffic || sampled.Commands != want.Commands {
			t.Errorf("seed %d: with sampled DMA it counts %+v, and its plain twin %+v", seed, sampled, want)
		}
		if !slices.Equal(exact.memory, plain.memory) {
			t.Errorf("seed %d: it leaves other data than its plain twin", seed)
		}
	}
}

// A thread with a backlog has not been charged its waits, which shows whether it has one.
func TestOnlyAPromiseLetsExactModeDefer(t *testing.T) {
	for _, promised := range []bool{false, true} {
		c := newChip(t, "ps3", Options{})
		ea := c.Alloc(Line)
		offload(t, c, 1, func(s *SPE) {
			if promised {
				s.RunAhead()
			}
			ls := s.Alloc(Line)
			for range 100 {
				s.Get(ls, ea, Line, 0)
				s.Wait(0)
			}
			unresolved := s.clock.Now
			if deferred := unresolved < s.Now(); deferred != promised {
				t.Errorf("with a promise %v, its clock goes from %d to %d", promised, unresolved, s.Now())
			}
		})
	}
}
