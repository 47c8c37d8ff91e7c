package trace

// A Timeline is what each thread and DMA engine did, and when.
type Timeline struct {
	ClockHz float64
	Lanes   []*Lane
}

// A Kind is the sort of unit that a lane follows.
type Kind uint8

const (
	PPE Kind = iota
	SPE
	DMA // the commands of one SPE's MFC, which may overlap
)

// A Lane is the history of one unit.
type Lane struct {
	Name  string
	Kind  Kind
	Spans []Span // in the order in which they ended
}

// A Span is a stretch of cycles spent on one thing: a routine, a named cost, a
// wait or a DMA command.
type Span struct {
	Name       string
	Begin, End int64
	Bytes      int // moved by a DMA command
}

// NewLane adds an empty lane. On a nil Timeline it returns nil, and a nil Lane
// records nothing.
func (t *Timeline) NewLane(name string, kind Kind) *Lane {
	if t == nil {
		return nil
	}
	lane := &Lane{Name: name, Kind: kind}
	t.Lanes = append(t.Lanes, lane)
	return lane
}

// Record appends a span, joining it to the last if it carries that one on.
func (l *Lane) Record(s Span) {
	if l != nil && s.End > s.Begin {
		l.append(s)
	}
}

func (l *Lane) append(s Span) {
	if n := len(l.Spans); n > 0 && l.Kind != DMA && l.Spans[n-1].Name == s.Name && l.Spans[n-1].End == s.Begin {
		l.Spans[n-1].End = s.End
		return
	}
	l.Spans = append(l.Spans, s)
}
