package plots_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/cellbench/cellbench/plots"
)

func Example() {
	figure := plots.Bars{
		Title:  "Time by variant",
		XLabel: "SPEs",
		Groups: []string{"1", "2"},
		Y:      plots.Axis{Label: "Time", Unit: "s"},
		Series: []plots.Series{
			{Name: "reference", Values: []float64{0.013, 0.0066}, Published: []float64{0.0131, 0.0067}},
			{Name: "tuned", Values: []float64{0.002, 0.001}},
		},
	}
	var svg strings.Builder // or plots.Save("time.svg", figure)
	if err := plots.WriteSVG(&svg, figure); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Contains(svg.String(), "Time (ms)"))
	// Output: true
}
