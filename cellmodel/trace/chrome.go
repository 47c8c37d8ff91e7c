package trace

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
)

// WriteJSON writes the timeline in Chrome's trace event format, which Perfetto
// also reads. Times are microseconds, rounded to the nanosecond as viewers do.
func (t *Timeline) WriteJSON(out io.Writer) error {
	w := bufio.NewWriter(out)
	quoted := map[string][]byte{}
	quote := func(name string) []byte {
		if quoted[name] == nil {
			quoted[name], _ = json.Marshal(name) // a string always encodes
		}
		return quoted[name]
	}
	fmt.Fprintf(w, `{"displayTimeUnit":"ns","otherData":{"clock_hz":%.0f,"complete":%t},"traceEvents":[`+"\n",
		t.ClockHz, t.Recording())
	fmt.Fprint(w, `{"ph":"M","pid":1,"name":"process_name","args":{"name":"Cell"}}`)
	for i, row := range t.rows() {
		fmt.Fprintf(w, ",\n"+`{"ph":"M","pid":1,"tid":%d,"name":"thread_name","args":{"name":%s}}`,
			i+1, quote(row.Name))
		fmt.Fprintf(w, ",\n"+`{"ph":"M","pid":1,"tid":%d,"name":"thread_sort_index","args":{"sort_index":%d}}`, i+1, i)
		prefix := fmt.Sprintf(",\n"+`{"ph":"X","pid":1,"tid":%d,"name":`, i+1)
		for _, s := range row.Spans {
			begin, end := t.nanoseconds(s.Begin), t.nanoseconds(s.End)
			line := append(append(w.AvailableBuffer(), prefix...), quote(s.Name)...)
			line = appendMicroseconds(append(line, `,"ts":`...), begin)
			line = appendMicroseconds(append(line, `,"dur":`...), end-begin)
			if row.Kind == DMA {
				line = append(strconv.AppendInt(append(line, `,"args":{"bytes":`...), int64(s.Bytes), 10), '}')
			}
			w.Write(append(line, '}'))
		}
	}
	fmt.Fprint(w, "\n]}\n")
	return w.Flush()
}

func (t *Timeline) nanoseconds(cycles int64) int64 {
	return int64(math.Round(float64(cycles) * 1e9 / t.ClockHz))
}

func appendMicroseconds(line []byte, ns int64) []byte {
	return strconv.AppendFloat(line, float64(ns)/1e3, 'f', -1, 64)
}
