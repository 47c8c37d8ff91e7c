package data_test

import (
	"testing"

	"github.com/cellbench/cellbench/data"
)

func TestSystemLossRaisesARateAndLowersATime(t *testing.T) {
	rate := data.Measurement{Row: data.Row{Metric: "GB/s"}, Low: 10, High: 12, Efficiency: 0.5}
	time := data.Measurement{Row: data.Row{Metric: "ns"}, Low: 10, High: 12, Efficiency: 0.5}
	got := [...]float64{rate.Nearest(1), rate.Nearest(21), rate.Nearest(99), time.Nearest(1), time.Nearest(99)}
	want := [...]float64{20, 21, 24, 5, 6}
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
