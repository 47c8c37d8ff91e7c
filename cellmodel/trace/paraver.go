package trace

import (
	"bufio"
	"cmp"
	"errors"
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

// The formats of the records. Each has its type, and then for each thread that it names the CPU, the application,
// the task and the thread. A communication has a logical and a physical time at each end.
const (
	stateRecord = "1:%d:1:1:%[1]d:%d:%d:%d\n" // with its start, end and state
	eventRecord = "2:%d:1:1:%[1]d:%d:%d:%d\n" // with its time, type and value
	// This takes the sender and its time, the receiver and its time, and the size.
	communicationRecord = "3:%[1]d:1:1:%[1]d:%[2]d:%[2]d:%[3]d:1:1:%[3]d:%[4]d:%[4]d:%[5]d:0\n"
)

// paraverHeader takes the date, the length of the run and the number of rows. It describes one node with a CPU for
// each row, and one application of one task with a thread for each row.
const paraverHeader = "#Paraver (%s):%d_ns:1(%[3]d):1:1(%[3]d:1)\n"

// WriteParaver writes the three files of a Paraver trace: the records, the names
// of the states, and the names of the rows. Each row is a thread on a CPU of its
// own, each kind of span a state, and each message a communication. Times are
// nanoseconds.
func (t *Timeline) WriteParaver(prv, pcf, row io.Writer) error {
	rows := t.rows()
	records, states := paraverRecords(rows)
	threads := threadNumbers(rows)
	messages := slices.SortedStableFunc(slices.Values(t.Messages), func(a, b Message) int {
		return cmp.Compare(a.Sent.Cycle, b.Sent.Cycle)
	})

	w := bufio.NewWriter(prv)
	// Paraver wants all the records in order of time, and a communication's is its sending.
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
	fmt.Fprintf(w, paraverHeader, date, t.nanoseconds(t.End()), len(rows))
	for _, r := range records {
		writeMessagesBefore(r.Begin)
		begin, end := t.nanoseconds(r.Begin), t.nanoseconds(r.End)
		if end > begin {
			fmt.Fprintf(w, stateRecord, r.thread, begin, end, r.state)
		}
		if r.Bytes > 0 {
			fmt.Fprintf(w, eventRecord, r.thread, begin, bytesEvent, r.Bytes)
		}
	}
	writeMessagesBefore(math.MaxInt64)
	return errors.Join(w.Flush(), writeStates(pcf, states), writeRows(row, rows))
}

// A paraverRecord is a span, with the numbers of its row and its name.
type paraverRecord struct {
	*Span
	thread, state int32
}

// paraverRecords returns all the rows' spans in order of time, and the name of each state.
func paraverRecords(rows []*Lane) (records []paraverRecord, states []string) {
	// By Paraver's convention, state 0 is idle.
	states = []string{Idle.String()}
	numbers := map[string]int32{Idle.String(): 0}
	for i, r := range rows {
		records = slices.Grow(records, len(r.Spans))
		for j := range r.Spans {
			s := &r.Spans[j]
			if _, ok := numbers[s.Name]; !ok {
				numbers[s.Name] = int32(len(states))
				states = append(states, s.Name)
			}
			records = append(records, paraverRecord{Span: s, thread: int32(i + 1), state: numbers[s.Name]})
		}
	}
	slices.SortFunc(records, func(a, b paraverRecord) int {
		return cmp.Or(cmp.Compare(a.Begin, b.Begin), cmp.Compare(a.thread, b.thread))
	})
	return records, states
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

func writeRows(row io.Writer, rows []*Lane) error {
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
