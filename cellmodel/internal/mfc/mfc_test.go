package mfc

import (
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// The times of SPE 0 in wideRig, in cycles.
const (
	start   = 30  // from a command to its first request
	next    = 2   // from a request to the next
	element = 10  // to fetch one of a list
	trip    = 200 // of a request to SPE 2
	line    = fabric.Line
)

// wideRig has a bus that takes a request in every cycle and a line in every bus
// cycle, so that only the MFC makes requests wait.
func wideRig(t *testing.T, changes string) (*rig, *owner) {
	t.Helper()
	m, err := machine.Parse(changes+`
		[eib]
		ring_bytes = 128
		gap_cycles = 0
		command_cycles = 1
		command_latency = 100
		data_latency = 96`, "qs20")
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(&m)
	return r, r.spes[0]
}

// toNeighbour is a command whose target is SPE 2.
func toNeighbour(op Op, tag, size int) Command {
	return Command{Op: op, Tag: tag, Transfer: Transfer{EA: storeOf(2), Size: size}}
}

func TestCompletionTimes(t *testing.T) {
	get := func(tag, lines int) Command { return toNeighbour(Get, tag, lines*line) }
	offset := func(ls int, ea uint64) Command {
		return Command{Op: Get, Transfer: Transfer{LS: ls, EA: storeOf(2) + ea, Size: 2 * line}}
	}
	late := get(1, 1)
	late.Issued = 1000
	const first = start + trip
	for _, c := range []struct {
		rule    string
		changes string
		script  []Command
		want    []int64 // by tag
	}{
		{"a command starts late, and waits for its request", "", []Command{get(0, 1)}, []int64{first}},
		{"an empty one only starts", "", []Command{get(0, 0)}, []int64{start}},
		{"one may be issued ahead of the clock", "", []Command{get(0, 1), late}, []int64{first, 1000 + first}},
		{"a request goes in every bus cycle", "", []Command{get(0, 16)}, []int64{first + 15*next}},
		{"16 are in flight", "", []Command{get(0, 17)}, []int64{first + trip}},
		{"equal offsets add one request", "", []Command{offset(16, 16)}, []int64{first + 2*next}},
		{"an offset in the local store takes two per line", "", []Command{offset(16, 0)}, []int64{first + 3*next}},
		{"so does one in the effective address", "", []Command{offset(0, 16)}, []int64{first + 3*next}},
		{"a turn is mfc.turn_requests long", "mfc.outstanding = 64\nmfc.turn_requests = 16",
			[]Command{get(0, 20), get(1, 1)}, []int64{first + 20*next, first + 16*next}},
		{"each turn is whole", "mfc.outstanding = 64\nmfc.turn_requests = 16",
			[]Command{get(0, 3), get(1, 17), get(2, 1)}, []int64{first + 2*next, first + 20*next, first + 19*next}},
		{"a full queue takes no more", "mfc.queue_depth = 1",
			[]Command{get(0, 1), get(1, 1)}, []int64{first, 2 * first}},
		{"a queue barrier orders every tag", "",
			[]Command{get(0, 1), {Op: QueueBarrier, Tag: 1}, get(2, 1)}, []int64{first, first, first + trip}},
	} {
		r, spe := wideRig(t, c.changes)
		spe.script = c.script
		r.run()
		got := make([]int64, len(c.script))
		for i, tag := range spe.tags {
			got[tag] = spe.notified[i]
		}
		if !slices.Equal(got, c.want) || spe.Busy != 0 || spe.Room() != spe.QueueDepth {
			t.Errorf("%s: complete at %v, want %v; busy %#x", c.rule, got, c.want, spe.Busy)
		}
	}
}

func TestFencesAndBarriers(t *testing.T) {
	const first = start + trip
	for _, c := range []struct {
		rule  string
		order Op
		tags  [3]int
		want  []int64 // in the order of time
	}{
		{"a tag alone orders nothing", 0, [3]int{0, 0, 0}, []int64{first, first + next, first + 2*next}},
		{"a fence waits, and may be overtaken", Fence, [3]int{0, 0, 0}, []int64{first, first + next, first + trip}},
		{"a barrier holds later commands too", Barrier, [3]int{0, 0, 0}, []int64{first, first + trip, first + 2*trip}},
		{"neither orders another tag", Barrier, [3]int{0, 1, 2}, []int64{first, first + next, first + 2*next}},
	} {
		r, spe := wideRig(t, "")
		spe.script = []Command{
			toNeighbour(Put, c.tags[0], line),
			toNeighbour(Put|c.order, c.tags[1], line),
			toNeighbour(Put, c.tags[2], line),
		}
		r.run()
		if !slices.Equal(spe.notified, c.want) {
			t.Errorf("%s: complete at %v, want %v", c.rule, spe.notified, c.want)
		}
	}
}

func TestListElementsCostAFetchAndMoveTogether(t *testing.T) {
	r, spe := wideRig(t, "")
	spe.script = []Command{spe.list(Get, storeOf(2), line<<32, line<<32, line<<32)}
	r.run()
	const done = start + 3*element + trip
	if !slices.Equal(spe.moved, []int64{done, done, done}) ||
		*spe.Elements != (trace.Traffic{Requests: 3, BytesIn: 3 * line}) {
		t.Errorf("the elements move at %v, want %d; %+v", spe.moved, done, *spe.Elements)
	}
}

func TestAListStallsUntilItIsResumed(t *testing.T) {
	r, spe := wideRig(t, "")
	spe.script = []Command{spe.list(Get, storeOf(2), 1<<63|line<<32, line<<32)}
	if at := r.run(); at != start+element+trip || spe.Stalled != 1 || spe.Busy != 1 || len(spe.moved) != 1 {
		t.Fatalf("at %d: stalled %#x, busy %#x, %d moved", at, spe.Stalled, spe.Busy, len(spe.moved))
	}
	spe.Resume(0, 1000)
	if at := r.run(); at != 1000+element+trip || spe.Busy != 0 {
		t.Errorf("at %d: busy %#x", at, spe.Busy)
	}
}

func TestAnIllegalElementFails(t *testing.T) {
	r, spe := wideRig(t, "")
	spe.script = []Command{spe.list(Get, 0, line<<32, 24<<32)}
	r.run()
	if spe.failure == nil || !strings.Contains(spe.failure.Error(), "element 1 (24 bytes") {
		t.Errorf("got %v", spe.failure)
	}
}

func TestATransferFollowsItsPagesToTheOtherChip(t *testing.T) {
	const boundary = 1 << 30
	time := func(ea uint64, size int) int64 {
		r, spe := wideRig(t, "")
		spe.script = []Command{{Op: Get, Transfer: Transfer{EA: ea, Size: size}}}
		return r.run()
	}
	// The second line follows the first over the command bus, which takes two bus cycles.
	if got, want := time(boundary-line, 2*line), time(boundary, line)+2*next; got != want {
		t.Errorf("it takes %d cycles, want %d", got, want)
	}
}
