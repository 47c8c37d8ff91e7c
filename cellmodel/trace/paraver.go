package trace

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	bytesEvent   = 1 // the type of the Paraver event that starts each DMA command
	messageBytes = 4 // a mailbox word
)

// The formats of Paraver's records. A record begins with its type, and identifies a thread by four numbers:
// CPU, application, task and thread. Here the application and the task are always 1, and the CPU equals the thread.
const (
	// stateRecord takes the thread, the start time, the end time and the state.
	stateRecord = "1:%d:1:1:%[1]d:%d:%d:%d\n"
	// eventRecord takes the thread, the time, and the event's type and value.
	eventRecord = "2:%d:1:1:%[1]d:%d:%d:%d\n"
	// communicationRecord takes the sender and its time, the receiver and its time, and the size.
	// It writes each time twice, as Paraver's logical and physical time. The last field, the tag, is always 0.
	communicationRecord = "3:%[1]d:1:1:%[1]d:%[2]d:%[2]d:%[3]d:1:1:%[3]d:%[4]d:%[4]d:%[5]d:0\n"
)

// paraverHeader takes the date, the length of the run and the number of rows. It describes one node with a CPU for
// each row, and one application of one task with a thread for each row.
const paraverHeader = "#Paraver (%s):%d_ns:1(%[3]d):1:1(%[3]d:1)\n"

// WriteParaver writes the three files of a trace for the viewer Paraver: the records (.prv),
// the names of the states (.pcf), and the names of the rows (.row). Each row becomes a thread
// on a CPU of its own, each name of a span a state, and each message a communication. Times
// are in nanoseconds.
func (t *Timeline) WriteParaver(prv, pcf, rowFile io.Writer) error {
	rows := t.rows()
	threads := threadNumbers(rows)
	records, states := paraverRecords(rows, threads)
	if err := t.writeRecords(prv, records, threads); err != nil {
		return err
	}
	if err := writeStates(pcf, states); err != nil {
		return err
	}
	return writeRows(rowFile, rows)
}

// writeRecords writes the .prv file. Paraver requires it to be in order of time, so the messages are merged into the
// sorted records by the time at which they were sent.
func (t *Timeline) writeRecords(prv io.Writer, records []paraverRecord, threads map[*Lane]int) error {
	messages := slices.SortedStableFunc(slices.Values(t.Messages), func(a, b Message) int {
		return cmp.Compare(a.Sent.Cycle, b.Sent.Cycle)
	})

	w := bufio.NewWriter(prv)
	writeMessagesBefore := func(cycle int64) {
		for len(messages) > 0 && messages[0].Sent.Cycle < cycle {
			sent, received := messages[0].Sent, messages[0].Received
			messages = messages[1:]
			fmt.Fprintf(w, communicationRecord,
				threads[sent.Lane], t.nanoseconds(sent.Cycle),
				threads[received.Lane], t.nanoseconds(received.Cycle), messageBytes)
		}
	}
	date := time.Now().Format("02/01/06 at 15:04")
	fmt.Fprintf(w, paraverHeader, date, t.nanoseconds(t.End()), len(threads))
	for _, r := range records {
		writeMessagesBefore(r.Begin)
		begin, end := t.nanoseconds(r.Begin), t.nanoseconds(r.End)
		if end > begin { // a short span may round to no time
			fmt.Fprintf(w, stateRecord, r.thread, begin, end, r.state)
		}
		if r.Bytes > 0 { // only a DMA command has bytes
			fmt.Fprintf(w, eventRecord, r.thread, begin, bytesEvent, r.Bytes)
		}
	}
	writeMessagesBefore(math.MaxInt64)
	return w.Flush()
}

// A paraverRecord is a span, with the thread number of its row and the state number of its name.
type paraverRecord struct {
	*Span
	thread, state int32
}

// paraverRecords returns all the rows' spans in order of time, and the name of each state.
func paraverRecords(rows []*Lane, threads map[*Lane]int) (records []paraverRecord, states []string) {
	// By Paraver's convention, state 0 is idle.
	states = []string{Idle.String()}
	numbers := map[string]int32{Idle.String(): 0}
	for _, r := range rows {
		thread := int32(threads[r])
		records = slices.Grow(records, len(r.Spans))
		for j := range r.Spans {
			s := &r.Spans[j]
			if _, ok := numbers[s.Name]; !ok {
				numbers[s.Name] = int32(len(states))
				states = append(states, s.Name)
			}
			records = append(records, paraverRecord{Span: s, thread: thread, state: numbers[s.Name]})
		}
	}
	slices.SortFunc(records, func(a, b paraverRecord) int {
		return cmp.Or(cmp.Compare(a.Begin, b.Begin), cmp.Compare(a.thread, b.thread))
	})
	return records, states
}

// writeStates writes the .pcf file, which names the states and the event type.
func writeStates(pcf io.Writer, names []string) error {
	w := bufio.NewWriter(pcf)
	fmt.Fprint(w, "DEFAULT_OPTIONS\n\nLEVEL THREAD\nUNITS NANOSEC\n\n"+
		"DEFAULT_SEMANTIC\n\nTHREAD_FUNC State As Is\n\nSTATES\n")
	for state, name := range names {
		fmt.Fprintln(w, state, oneLine(name))
	}
	const colour = 0 // an event type's line has a colour, the type's number and its label
	fmt.Fprintf(w, "\nEVENT_TYPE\n%d %d DMA bytes\n", colour, bytesEvent)
	return w.Flush()
}

// writeRows writes the .row file, which names each row both as a CPU and as a thread.
func writeRows(rowFile io.Writer, rows []*Lane) error {
	w := bufio.NewWriter(rowFile)
	for _, level := range []string{"CPU", "THREAD"} {
		fmt.Fprintf(w, "LEVEL %s SIZE %d\n", level, len(rows))
		for _, r := range rows {
			fmt.Fprintln(w, oneLine(r.Name))
		}
		fmt.Fprintln(w)
	}
	return w.Flush()
}

// oneLine collapses the white space in a label, and replaces a blank label with "unnamed". A line break or an empty
// label would corrupt a Paraver file.
func oneLine(label string) string {
	words := strings.Fields(label)
	if len(words) == 0 {
		return "unnamed"
	}
	return strings.Join(words, " ")
}
