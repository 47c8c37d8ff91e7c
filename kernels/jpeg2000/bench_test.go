package jpeg2000

import (
	"testing"

	"github.com/cellbench/cellbench/internal/longrun"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/coder"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/stream"
)

// BenchmarkPPEWork times on the host what a Cell leaves to its PPE, to set beside the kernel's estimates.
func BenchmarkPPEWork(b *testing.B) {
	longrun.Mark(b)
	m := Scene(512, 512, 3, 8, 1)
	s, err := stream.New(stream.Format{
		Width: m.Width, Height: m.Height, Planes: len(m.Planes), Depth: m.Depth,
		Levels: DefaultLevels, Irreversible: true,
	})
	if err != nil {
		b.Fatal(err)
	}
	irreversible.encode(s, m, 0)
	passes := 0
	for _, block := range s.Blocks {
		passes += coder.Passes(block.BitPlanes)
	}
	file, _ := s.Write(stream.Target{Rate: 0.1})
	measure := func(name string, work func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
			each := float64(b.Elapsed().Nanoseconds()) / float64(b.N)
			b.ReportMetric(each/float64(passes), "ns/pass")
			b.ReportMetric(each/float64(len(s.Blocks)), "ns/block")
		})
	}
	measure("read-packets", func() { _, _ = stream.Read(file, MaxSamples) })
	measure("write-packets", func() { _, _ = s.Write(stream.Target{}) }) // of the blocks as they have been cut
	measure("rate-control-and-packets", func() { _, _ = s.Write(stream.Target{Rate: 0.1}) })
}
