package table

import (
	"math"
	"strings"
	"testing"
)

func TestTextStaysText(t *testing.T) {
	table := Table{Header: []string{"name", "value"}, Rows: [][]string{{"=1+1", "-2.5"}, {"<b>a|b</b>\n*c*", "3"}}}
	var csv, markdown, text strings.Builder
	if table.WriteCSV(&csv) != nil || table.WriteMarkdown(&markdown) != nil || table.WriteText(&text) != nil {
		t.Fatal("a write failed")
	}
	for got, want := range map[string]string{
		csv.String():      "'=1+1,-2.5\n",
		markdown.String(): `\<b\>a\|b\</b\> \*c\*`,
		text.String():     "<b>a|b</b> *c*      3\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestNumbers(t *testing.T) {
	for _, c := range [][2]string{
		{Seconds(0.00106031), "1.060 ms"}, {Seconds(0.99999), "1.000 s"}, {Seconds(12345), "12345 s"},
		{SI(25.6e9, "B/s"), "25.60 GB/s"}, {SI(999.949, "B"), "999.9 B"}, {SI(999.950001, "B"), "1.000 kB"},
		{Signed(-0.0001), "0.0%"}, {Signed(0.05), "+5.0%"}, {Signed(math.NaN()), None},
		{Signed(math.Inf(1)), None}, {Percent(math.Inf(-1)), None},
		{Times(9.999), "10.0x"}, {Count(1234567), "1,234,567"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestTextColumns(t *testing.T) {
	rows := [][]string{{"顔.png", "1.5 µs", "a long note"}, {"  indented", None, ""}, {"", "100 µs", "b"}}
	const withHeader = "Name          Time  Note\n顔.png      1.5 µs  a long note\n" +
		"  indented       –\n            100 µs  b\n"
	const bare = "顔.png      1.5 µs  a long note\n  indented  –\n            100 µs  b\n"
	for want, header := range map[string][]string{
		withHeader: {"Name", "Time", "Note"},
		bare:       nil,
	} {
		var got strings.Builder
		err := (Table{Header: header, Rows: rows}).WriteText(&got)
		if err != nil || got.String() != want {
			t.Errorf("got %v and\n%swant\n%s", err, &got, want)
		}
	}
}
