package trace

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// bytesEvent is the type of the Paraver event that starts each DMA command.
const bytesEvent = 1

// WriteParaver writes the three files of a Paraver trace: the records, the names
// of the states, and the names of the rows. Each row is a thread on a CPU of its
// own, each kind of span a state, and times are nanoseconds.
func (t *Timeline) WriteParaver(prv, pcf, row io.Writer) error {
	type record struct {
		*Span
		thread, state int32
	}
	rows, records := t.rows(), make([]record, 0, t.spans)
	// By Paraver's convention, state 0 is idle.
	names, states := []string{Idle.String()}, map[string]int32{Idle.String(): 0}
	for i, r := range rows {
		for j := range r.Spans {
			s := &r.Spans[j]
			if _, ok := states[s.Name]; !ok {
				states[s.Name], names = int32(len(names)), append(names, s.Name)
			}
			records = append(records, record{s, int32(i + 1), states[s.Name]})
		}
	}
	slices.SortFunc(records, func(a, b record) int {
		return cmp.Or(cmp.Compare(a.Begin, b.Begin), cmp.Compare(a.thread, b.thread))
	})

	w := bufio.NewWriter(prv)
	fmt.Fprintf(w, "#Paraver (%s):%d_ns:1(%[3]d):1:1(%[3]d:1)\n",
		time.Now().Format("02/01/06 at 15:04"), t.nanoseconds(t.End()), len(rows))
	for _, r := range records {
		begin, end := t.nanoseconds(r.Begin), t.nanoseconds(r.End)
		if end > begin {
			fmt.Fprintf(w, "1:%d:1:1:%[1]d:%d:%d:%d\n", r.thread, begin, end, r.state)
		}
		if r.Bytes > 0 {
			fmt.Fprintf(w, "2:%d:1:1:%[1]d:%d:%d:%d\n", r.thread, begin, bytesEvent, r.Bytes)
		}
	}
	return errors.Join(w.Flush(), writeStates(pcf, names), writeRows(row, rows))
}

func writeStates(pcf io.Writer, names []string) error {
	w := bufio.NewWriter(pcf)
	fmt.Fprint(w, "DEFAULT_OPTIONS\n\nLEVEL THREAD\nUNITS NANOSEC\n\n"+
		"DEFAULT_SEMANTIC\n\nTHREAD_FUNC State As Is\n\nSTATES\n")
	for state, name := range names {
		fmt.Fprintln(w, state, oneLine(name))
	}
	fmt.Fprintf(w, "\nEVENT_TYPE\n0 %d DMA bytes\n", bytesEvent)
	return w.Flush()
}

func writeRows(row io.Writer, rows []Lane) error {
	w := bufio.NewWriter(row)
	for _, level := range []string{"CPU", "THREAD"} {
		fmt.Fprintf(w, "LEVEL %s SIZE %d\n", level, len(rows))
		for _, r := range rows {
			fmt.Fprintln(w, oneLine(r.Name))
		}
		fmt.Fprintln(w)
	}
	return w.Flush()
}

// oneLine keeps a label from ending the line, and so the section, that it is in.
func oneLine(label string) string { return cmp.Or(strings.Join(strings.Fields(label), " "), "unnamed") }
