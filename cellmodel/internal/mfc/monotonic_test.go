package mfc

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/testenv"
)

// A stream is the same run of commands on each of several SPEs.
type stream struct {
	SPEs, Size int
	Spacing    int // from one command's address to the next, in commands
	Puts       int // of every four commands
	Neighbour  int // how many SPEs further on the target lies; 0 is main memory
}

func (s stream) cycles(m machine.Machine) int64 {
	r := newRig(&m)
	commands := max(40, (128<<10)/max(s.Size, line))
	for spe, o := range r.spes[:s.SPEs] {
		base := uint64(spe) << 24
		if s.Neighbour > 0 {
			base = storeOf((spe + s.Neighbour) % len(r.spes))
		}
		for i := range commands {
			c := Command{Op: Get, Transfer: Transfer{EA: base + uint64(i*s.Spacing*s.Size), Size: s.Size}}
			if i%4 < s.Puts {
				c.Op = Put
			}
			o.script = append(o.script, c)
		}
	}
	return r.run()
}

// improvements each give a machine more bandwidth, less latency or a deeper queue.
var improvements = []struct {
	key    string
	values []string // from the worst to the best
}{
	{"mfc.queue_depth", []string{"1", "2", "4", "8", "16", "32"}},
	{"mfc.outstanding", []string{"4", "8", "16", "32"}},
	{"mfc.start_cycles", []string{"100", "30", "0"}},
	{"eib.ring_bytes", []string{"8", "16", "32"}},
	{"eib.rings_each_way", []string{"1", "2", "4"}},
	{"eib.command_latency", []string{"200", "100", "50"}},
	{"eib.data_latency", []string{"240", "120", "60"}},
	{"memory.peak_gbs", []string{"12.8", "25.6", "32", "51.2"}},
	{"memory.latency_ns", []string{"100", "50", "25"}},
	{"memory.write_ns", []string{"50", "15", "0"}},
}

func TestABetterMachineIsNotSlower(t *testing.T) {
	// Arbitration is greedy, so an earlier request can cost a later one a little.
	const tolerance = 0.05
	testenv.Check(t, func(t *rapid.T) {
		s := stream{
			SPEs:      rapid.IntRange(1, 8).Draw(t, "SPEs"),
			Size:      rapid.SampledFrom([]int{64, 128, 256, 784, 1024, 2048, 4096, MaxTransfer}).Draw(t, "size"),
			Spacing:   rapid.IntRange(1, 4).Draw(t, "spacing"),
			Puts:      rapid.IntRange(0, 4).Draw(t, "puts"),
			Neighbour: rapid.SampledFrom([]int{0, 0, 0, 1, 2, 5}).Draw(t, "neighbour"),
		}
		change := rapid.SampledFrom(improvements).Draw(t, "parameter")
		m, _ := machine.Preset("qs20")
		if s.Puts%4 != 0 {
			// A deeper queue mixes reads and writes more finely, so the memory's bus turns more often.
			// That cost is real, and has its own tests.
			m.Memory.TurnLines = 0
		}
		var best int64
		for i, value := range change.values {
			if err := m.Set(change.key, value); err != nil {
				t.Fatal(err)
			}
			cycles := s.cycles(m)
			if i > 0 && float64(cycles) > (1+tolerance)*float64(best) {
				t.Fatalf("%+v takes %d cycles with %s=%s, and %d on a worse machine",
					s, cycles, change.key, value, best)
			}
			if i == 0 || cycles < best {
				best = cycles
			}
		}
	})
}
