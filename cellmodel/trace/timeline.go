package trace

import (
	"cmp"
	"math"
)

// MaxSpans is the most spans that a timeline keeps unless its Limit says
// otherwise. They take 40 MB, and about 80 MB as a file.
const MaxSpans = 1_000_000

// A Timeline records what each thread and DMA engine did, and when. If a run has
// more spans than the limit, the timeline keeps only the beginning.
type Timeline struct {
	ClockHz  float64
	Lanes    []*Lane
	Messages []Message // in the order in which they were received
	Limit    int       // the most spans to keep; 0 means MaxSpans

	spans   int  // the number of spans kept so far, messages included
	stopped bool // a span has been dropped, so no later span is kept
}

// Recording reports whether the timeline exists and has kept every span so far.
func (t *Timeline) Recording() bool { return t != nil && !t.stopped }

// Clear resets everything but the Limit, even ClockHz. It does nothing to a nil timeline.
func (t *Timeline) Clear() {
	if t != nil {
		*t = Timeline{Limit: t.Limit}
	}
}

// Spans returns the number of spans in all the lanes, plus the number of messages. This is what Limit bounds.
func (t *Timeline) Spans() int { return t.spans }

// End returns the latest End of any span, or 0 if there are none.
func (t *Timeline) End() (cycle int64) {
	for _, l := range t.Lanes {
		for _, s := range l.Spans {
			cycle = max(cycle, s.End)
		}
	}
	return cycle
}

// nanoseconds converts cycles to the nearest nanosecond.
func (t *Timeline) nanoseconds(cycles int64) int64 {
	const nsPerSecond = 1e9
	return int64(math.Round(float64(cycles) * nsPerSecond / t.ClockHz))
}

// A Kind is the sort of unit that a lane follows.
type Kind uint8

const (
	PPE Kind = iota
	SPE
	DMA // the commands of one SPE's DMA engine, which may overlap
)

// A Lane is the history of one unit: a PPE thread, an SPE or a DMA engine.
type Lane struct {
	Name  string
	Kind  Kind
	Spans []Span // in the order recorded, which in a DMA lane need not be that of Begin or End

	timeline *Timeline
}

// A Span is a stretch of cycles spent on one thing: a routine, a named cost, a
// wait or a DMA command.
type Span struct {
	Name       string
	Begin, End int64 // in cycles from the start of the run; End is just past the span
	Bytes      int   // moved by a DMA command
}

// NewLane adds an empty lane. On a nil Timeline it returns nil, and a nil Lane
// records nothing.
func (t *Timeline) NewLane(name string, kind Kind) *Lane {
	if t == nil {
		return nil
	}
	lane := &Lane{Name: name, Kind: kind, timeline: t}
	t.Lanes = append(t.Lanes, lane)
	return lane
}

// Record appends a span, unless it is empty or the timeline has stopped. Except in a DMA lane, a span that begins where
// the previous one ends, and has the same name, lengthens that span instead.
func (l *Lane) Record(s Span) {
	if l != nil && !l.timeline.stopped && s.End > s.Begin {
		l.add(s)
	}
}

// last returns the last of a lane's spans. There must be at least one.
func (l *Lane) last() *Span { return &l.Spans[len(l.Spans)-1] }

// add is Record, for a span that is not empty and a timeline that is recording.
func (l *Lane) add(s Span) {
	mayJoin := len(l.Spans) > 0 && l.Kind != DMA
	if mayJoin && l.last().Name == s.Name && l.last().End == s.Begin {
		l.last().End = s.End
		return
	}
	admitted := l.timeline.admit()
	if admitted {
		l.Spans = append(l.Spans, s)
	}
}

// admit counts one more span and returns true. If the timeline is full, it stops the recording and returns false.
func (t *Timeline) admit() bool {
	if t.spans == cmp.Or(t.Limit, MaxSpans) {
		t.stopped = true
		return false
	}
	t.spans++
	return true
}

// A Message is a mailbox word on its way from one thread to another.
type Message struct{ Sent, Received Moment }

// A Moment is a cycle in the lane of a PPE thread or an SPE.
type Moment struct {
	Lane  *Lane
	Cycle int64
}

// RecordMessage appends a message, unless the timeline has stopped.
func (t *Timeline) RecordMessage(m Message) {
	if !t.Recording() {
		return
	}
	admitted := t.admit()
	if admitted {
		t.Messages = append(t.Messages, m)
	}
}
