package trace_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/longrun"
	"github.com/cellbench/cellbench/internal/testenv"
)

// sample has a routine whose name needs escaping, and two gets that overlap.
func sample() *trace.Timeline {
	t := &trace.Timeline{ClockHz: 2e9}
	spe, dma := t.NewLane("SPE 0", trace.SPE), t.NewLane("SPE 0 DMA", trace.DMA)
	spe.Record(trace.Span{Name: "DMA wait", End: 600})
	spe.Record(trace.Span{Name: "a \"b\"\nc", Begin: 600, End: 3000})
	dma.Record(trace.Span{Name: "get", Begin: 20, End: 400, Bytes: 128})
	dma.Record(trace.Span{Name: "get", End: 600, Bytes: 4096})
	dma.Record(trace.Span{Name: "put", Begin: 3000, End: 3500, Bytes: 16})
	return t
}

func ExampleTimeline_WriteJSON() {
	t := &trace.Timeline{ClockHz: 3.2e9}
	t.NewLane("SPE 0", trace.SPE).Record(trace.Span{Name: "saxpy", Begin: 3200, End: 8000})
	t.WriteJSON(os.Stdout)
	// Output:
	// {"displayTimeUnit":"ns","otherData":{"clock_hz":3200000000,"complete":true},"traceEvents":[
	// {"ph":"M","pid":1,"name":"process_name","args":{"name":"Cell"}},
	// {"ph":"M","pid":1,"tid":1,"name":"thread_name","args":{"name":"SPE 0"}},
	// {"ph":"M","pid":1,"tid":1,"name":"thread_sort_index","args":{"sort_index":0}},
	// {"ph":"X","pid":1,"tid":1,"name":"saxpy","ts":1,"dur":1.5}
	// ]}
}

func TestJSONKeepsEverySpanOnRowsWithoutOverlap(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		timeline := &trace.Timeline{ClockHz: 3.2e9}
		lane := timeline.NewLane(rapid.String().Draw(t, "lane"), trace.DMA)
		want := map[string]int{} // bytes, by the spans' names
		for i := range rapid.IntRange(0, 40).Draw(t, "spans") {
			name := rapid.String().Draw(t, "name")
			begin := rapid.Int64Range(0, 5000).Draw(t, "begin")
			length := rapid.Int64Range(1, 900).Draw(t, "length")
			lane.Record(trace.Span{Name: name, Begin: begin, End: begin + length, Bytes: i})
			want[name] += i
		}
		var text strings.Builder
		var file struct {
			TraceEvents []struct {
				Ph, Name string
				Tid      int
				Ts, Dur  float64
				Args     struct{ Bytes int }
			}
		}
		if err := timeline.WriteJSON(&text); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal([]byte(text.String()), &file); err != nil {
			t.Fatal(err)
		}
		ends := map[int]float64{}
		for _, e := range file.TraceEvents {
			if e.Ph == "X" {
				if math.Round(e.Ts*1e3) < ends[e.Tid] {
					t.Fatalf("row %d has an overlap at %g us", e.Tid, e.Ts)
				}
				ends[e.Tid] = math.Round((e.Ts + e.Dur) * 1e3)
				want[e.Name] -= e.Args.Bytes
			}
		}
		for name, bytes := range want {
			if bytes != 0 {
				t.Fatalf("%d bytes of %q are missing", bytes, name)
			}
		}
	})
}

func TestParaver(t *testing.T) {
	base := filepath.Join(t.TempDir(), "run")
	if err := sample().Save(base + ".prv"); err != nil {
		t.Fatal(err)
	}
	for extension, want := range map[string]string{
		".prv": `):1750_ns:1(3):1:1(3:1)
1:1:1:1:1:0:300:1
1:2:1:1:2:0:300:3
2:2:1:1:2:0:1:4096
1:3:1:1:3:10:200:3
2:3:1:1:3:10:1:128
1:1:1:1:1:300:1500:2
1:2:1:1:2:1500:1750:4
2:2:1:1:2:1500:1:16
`,
		".pcf": "STATES\n0 idle\n1 DMA wait\n2 a \"b\" c\n3 get\n4 put\n\nEVENT_TYPE\n0 1 DMA bytes\n",
		".row": "LEVEL THREAD SIZE 3\nSPE 0\nSPE 0 DMA 1\nSPE 0 DMA 2\n\n",
	} {
		text, err := os.ReadFile(base + extension)
		if err != nil || !strings.HasSuffix(string(text), want) {
			t.Errorf("%s is\n%s%v\nwant it to end\n%s", extension, text, err, want)
		}
	}
}

// conversation has two messages, received in the opposite order from that of their sending.
func conversation() *trace.Timeline {
	t := &trace.Timeline{ClockHz: 1e9}
	ppe, spe := t.NewLane("PPE", trace.PPE), t.NewLane("SPE 0", trace.SPE)
	ppe.Record(trace.Span{Name: "mailbox", End: 200})
	ppe.Record(trace.Span{Name: "schedule", Begin: 200, End: 900})
	spe.Record(trace.Span{Name: "channel wait", End: 300})
	t.RecordMessage(trace.Message{
		Sent:     trace.Moment{Lane: ppe, Cycle: 300},
		Received: trace.Moment{Lane: spe, Cycle: 300},
	})
	t.RecordMessage(trace.Message{
		Sent:     trace.Moment{Lane: spe, Cycle: 100},
		Received: trace.Moment{Lane: ppe, Cycle: 900},
	})
	return t
}

func TestMessagesAreFlowsBetweenSpansOfTheirOwn(t *testing.T) {
	var text strings.Builder
	err := conversation().WriteJSON(&text)
	if err != nil || !json.Valid([]byte(text.String())) {
		t.Fatal(err, &text)
	}
	const want = `
{"ph":"X","cat":"mailbox","pid":1,"tid":1,"ts":0.3,"dur":0.001,"name":"send"},
{"ph":"s","cat":"mailbox","pid":1,"tid":1,"ts":0.3,"id":1,"name":"mailbox"},
{"ph":"X","cat":"mailbox","pid":1,"tid":2,"ts":0.301,"dur":0.001,"name":"receive"},
{"ph":"f","bp":"e","cat":"mailbox","pid":1,"tid":2,"ts":0.301,"id":1,"name":"mailbox"},
`
	if !strings.Contains(text.String(), want) || strings.Count(text.String(), `"id":2,`) != 2 {
		t.Errorf("got\n%s\nwant it to hold%sand a second flow", &text, want)
	}
}

func TestMessagesAreCommunicationsInOrderOfTime(t *testing.T) {
	var prv strings.Builder
	const want = `
1:2:1:1:2:0:300:3
3:2:1:1:2:100:100:1:1:1:1:900:900:4:0
1:1:1:1:1:200:900:2
3:1:1:1:1:300:300:2:1:1:2:300:300:4:0
`
	err := conversation().WriteParaver(&prv, io.Discard, io.Discard)
	if err != nil || !strings.HasSuffix(prv.String(), want) {
		t.Errorf("got\n%s%v\nwant it to end%s", &prv, err, want)
	}
}

func TestSaveWritesAllOrNothing(t *testing.T) {
	for _, obstacle := range []string{"run.prv", "run.pcf", "run.row"} {
		dir := t.TempDir()
		if err := os.Mkdir(filepath.Join(dir, obstacle), 0o777); err != nil {
			t.Fatal(err)
		}
		err := sample().Save(filepath.Join(dir, "run.prv"))
		left, _ := os.ReadDir(dir)
		if err == nil || len(left) != 1 {
			t.Errorf("with a folder named %s: %v, and %v is left", obstacle, err, left)
		}
	}
	err := sample().Save(filepath.Join(t.TempDir(), "run.txt"))
	if err == nil || !strings.Contains(err.Error(), ".json") {
		t.Errorf("run.txt gives %v", err)
	}
}

func TestLimitKeepsTheBeginning(t *testing.T) {
	timeline := &trace.Timeline{ClockHz: 1e9, Limit: 3}
	lane := timeline.NewLane("SPE 0", trace.SPE)
	for i := range int64(5) {
		if timeline.Recording() != (i <= 3) {
			t.Errorf("after %d spans, Recording is %t", i, timeline.Recording())
		}
		lane.Record(trace.Span{Name: fmt.Sprint(min(i, 3) % 2), Begin: i, End: i + 1})
	}
	timeline.RecordMessage(trace.Message{})
	if timeline.Spans() != 3 || timeline.End() != 3 || timeline.Messages != nil {
		t.Errorf("%d spans end at %d", timeline.Spans(), timeline.End())
	}
}

func TestEndFindsTheLatestOfOverlappingCommands(t *testing.T) {
	timeline := &trace.Timeline{}
	dma := timeline.NewLane("SPE 0 DMA", trace.DMA)
	dma.Record(trace.Span{Name: "get", End: 600})
	dma.Record(trace.Span{Name: "put", Begin: 20, End: 400})
	if timeline.End() != 600 {
		t.Errorf("the timeline ends at %d, want 600", timeline.End())
	}
}

func BenchmarkWrite(b *testing.B) {
	longrun.Mark(b)
	timeline := &trace.Timeline{ClockHz: 3.2e9}
	lane := timeline.NewLane("SPE 0 DMA", trace.DMA)
	for i := range int64(trace.MaxSpans) {
		lane.Record(trace.Span{Name: "get", Begin: 1000 * i, End: 1000*i + 2500, Bytes: 16384})
	}
	b.Run("json", func(b *testing.B) {
		for b.Loop() {
			timeline.WriteJSON(io.Discard)
		}
	})
	b.Run("paraver", func(b *testing.B) {
		for b.Loop() {
			timeline.WriteParaver(io.Discard, io.Discard, io.Discard)
		}
	})
}
