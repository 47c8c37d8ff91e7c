package trace

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
)

// WriteJSON writes the timeline in Chrome's trace event format, which Perfetto
// also reads. Times are microseconds, rounded to the nanosecond as viewers do.
// Each message is a flow, which viewers draw as an arrow.
func (t *Timeline) WriteJSON(out io.Writer) error {
	w := chromeWriter{Writer: bufio.NewWriter(out), timeline: t, quoted: map[string][]byte{}}
	fmt.Fprintf(w, `{"displayTimeUnit":"ns","otherData":{"clock_hz":%.0f,"complete":%t},"traceEvents":[`+"\n",
		t.ClockHz, t.Recording())
	fmt.Fprint(w, `{"ph":"M","pid":1,"name":"process_name","args":{"name":"Cell"}}`)
	rows := t.rows()
	threads := threadNumbers(rows)
	for _, row := range rows {
		w.writeRow(threads[row], row)
	}
	for i, m := range t.Messages {
		sent := t.nanoseconds(m.Sent.Cycle)
		// Chrome's DevTools drop a flow that takes no time.
		received := max(t.nanoseconds(m.Received.Cycle), sent+1)
		id := i + 1
		w.writeFlowEnd(flowStart, id, threads[m.Sent.Lane], sent)
		w.writeFlowEnd(flowFinish, id, threads[m.Received.Lane], received)
	}
	fmt.Fprint(w, "\n]}\n")
	return w.Flush()
}

// A chromeWriter writes trace events, one to a line. Each begins by writing the comma that ends the previous line.
// An event's "ph" is its kind: M for metadata, X for a span, and s and f for the ends of a flow. All events are
// in process 1 ("pid"), and each row is a thread ("tid").
type chromeWriter struct {
	*bufio.Writer
	timeline *Timeline
	quoted   map[string][]byte // each name so far, as JSON
}

// quote returns a name as a JSON string, and caches the result.
func (w chromeWriter) quote(name string) []byte {
	if w.quoted[name] == nil {
		w.quoted[name], _ = json.Marshal(name) // a string always encodes
	}
	return w.quoted[name]
}

// writeRow writes a row as a thread: its name, its position among the rows, and its spans.
func (w chromeWriter) writeRow(thread int, row *Lane) {
	const metadata = ",\n" + `{"ph":"M","pid":1,"tid":%d,`
	position := thread - 1
	fmt.Fprintf(w, metadata+`"name":"thread_name","args":{"name":%s}}`, thread, w.quote(row.Name))
	fmt.Fprintf(w, metadata+`"name":"thread_sort_index","args":{"sort_index":%d}}`, thread, position)
	// A row can have very many spans, so each span's line is built directly in the writer's buffer. For example:
	//
	//	{"ph":"X","pid":1,"tid":3,"name":"get","ts":1.5,"dur":0.25,"args":{"bytes":128}}
	prefix := fmt.Sprintf(",\n"+`{"ph":"X","pid":1,"tid":%d,"name":`, thread)
	for _, s := range row.Spans {
		begin := w.timeline.nanoseconds(s.Begin)
		end := w.timeline.nanoseconds(s.End)
		line := append(w.AvailableBuffer(), prefix...)
		line = append(line, w.quote(s.Name)...)
		line = append(line, `,"ts":`...)
		line = appendMicroseconds(line, begin)
		line = append(line, `,"dur":`...)
		line = appendMicroseconds(line, end-begin)
		if row.Kind == DMA {
			line = append(line, `,"args":{"bytes":`...)
			line = strconv.AppendInt(line, int64(s.Bytes), 10)
			line = append(line, '}')
		}
		line = append(line, '}')
		w.Write(line) // Flush reports any error
	}
}

// A flowEnd has the name of the span at one end of a flow, and the JSON members that say which end it is.
type flowEnd struct{ name, phase string }

var (
	flowStart  = flowEnd{name: "send", phase: `"ph":"s"`}
	flowFinish = flowEnd{name: "receive", phase: `"ph":"f","bp":"e"`} // "bp":"e" binds to the enclosing span
)

// writeFlowEnd writes one end of a flow. Viewers attach a flow to a span, and DevTools only to
// a span with the same category and start time, so each end gets a span of its own. The span
// lasts 1 ns, because chrome://tracing can lose an empty span between two others.
func (w chromeWriter) writeFlowEnd(end flowEnd, id, thread int, ns int64) {
	place := fmt.Sprintf(`"cat":"mailbox","pid":1,"tid":%d,"ts":%s`, thread, appendMicroseconds(nil, ns))
	fmt.Fprintf(w, ",\n"+`{"ph":"X",%s,"dur":0.001,"name":"%s"}`, place, end.name)
	fmt.Fprintf(w, ",\n"+`{%s,%s,"id":%d,"name":"mailbox"}`, end.phase, place, id)
}

func appendMicroseconds(line []byte, ns int64) []byte {
	const nsPerMicrosecond = 1e3
	return strconv.AppendFloat(line, float64(ns)/nsPerMicrosecond, 'f', -1, 64)
}
