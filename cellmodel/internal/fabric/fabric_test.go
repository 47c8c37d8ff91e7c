package fabric

import (
	"testing"

	"github.com/cellbench/cellbench/cellmodel/machine"
)

// The parts of a request's time on the machine of newFabric, in cycles.
const (
	command = 100
	hop     = 2
	rings   = 16 + 120 // the beats, and the data latency
	read    = 16 + 160
	write   = 16 + 48
	link    = 32 + 256
)

func newFabric(t *testing.T) *Fabric {
	t.Helper()
	m, err := machine.Parse(`
		eib = { command_latency = 100, data_latency = 120 }
		memory = { refresh_share = 0, latency_ns = 50, write_ns = 15 }
		link = { gbs = 12.8, latency_ns = 80 }`, "qs20")
	if err != nil {
		t.Fatal(err)
	}
	return New(&m)
}

// SPE 0 is one hop from its memory and from SPE 2, and four from the link, which is five from the memory.
func TestARequestsWay(t *testing.T) {
	f := newFabric(t)
	for _, c := range []struct {
		what     string
		target   Port
		get, put int64
	}{
		{"a local store", f.SPE(2), command + rings + hop, command + rings + hop},
		{"main memory", Memory(0), command + read + rings + hop, command + rings + hop + write},
		{"a local store of the other chip", f.SPE(8),
			command + 2*rings + 8*hop + link, command + 2*rings + 8*hop + link},
		{"the other chip's memory", Memory(1),
			command + read + 2*rings + 9*hop + link, command + 2*rings + 9*hop + link + write},
	} {
		get := newFabric(t).From(0).To(c.target, In).Request(0, 0, Line)
		put := newFabric(t).From(0).To(c.target, Out).Request(0, 0, Line)
		if get != c.get || put != c.put {
			t.Errorf("%s: a get takes %d cycles and a put %d, want %d and %d", c.what, get, put, c.get, c.put)
		}
	}
}

func TestWhatTwoRequestsShare(t *testing.T) {
	f := newFabric(t)
	type request struct {
		spe       int
		target    Port
		direction Direction
	}
	for _, c := range []struct {
		rule          string
		first, second request
		delay         int64 // that the first causes the second
	}{
		{"each chip has its own bus and memory", request{0, Memory(0), In}, request{8, Memory(1), In}, 0},
		{"a command to a local store takes one bus cycle", request{0, f.SPE(2), Out}, request{1, f.SPE(3), Out}, 2},
		{"a command to memory takes two", request{0, Memory(0), Out}, request{1, f.SPE(3), Out}, 4},
		{"a crossing passes its own chip's command bus", request{0, f.SPE(8), Out}, request{1, f.SPE(3), Out}, 2},
		{"and the other chip's", request{0, f.SPE(8), Out}, request{9, f.SPE(11), Out}, 2},
		{"the link carries both ways at once", request{0, f.SPE(8), Out}, request{10, f.SPE(2), Out}, 2},
		// The first reaches the link at 244, in its slot 7. The second could at 242, and goes in slot 8.
		{"it carries one line at a time each way", request{0, f.SPE(8), Out}, request{2, f.SPE(10), Out}, 14},
	} {
		send := func(f *Fabric, r request) int64 { return f.From(r.spe).To(r.target, r.direction).Request(0, 0, Line) }
		alone := send(newFabric(t), c.second)
		busy := newFabric(t)
		send(busy, c.first)
		if got := send(busy, c.second) - alone; got != c.delay {
			t.Errorf("%s: the second is %d cycles later, want %d", c.rule, got, c.delay)
		}
	}
}
