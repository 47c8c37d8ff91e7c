package cellmodel

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/machine"
)

var storeSizes = []int{64, 128, 256, 512, 1024} // KiB

func chipWithStore(t *testing.T, kib int, options Options) *Chip {
	t.Helper()
	m, _ := machine.Preset("ps3")
	if err := m.Set("spu.local_store_kib", fmt.Sprint(kib)); err != nil {
		t.Fatal(err)
	}
	return New(m, options)
}

func TestStoreSizeIsAPowerOfTwo(t *testing.T) {
	m, _ := machine.Preset("ps3")
	err := m.Set("spu.local_store_kib", "384")
	if err == nil || !strings.Contains(err.Error(), "power of two from 64 to 1024") {
		t.Errorf("384 KiB gave %v", err)
	}
}

// One SPE increments a buffer that fills its local store, sends the last line to the same place in another, and
// signals it. That one puts the line in main memory.
func TestKernelsUseTheWholeStore(t *testing.T) {
	for _, kib := range storeSizes {
		for _, interpret := range []bool{false, true} {
			c := chipWithStore(t, kib, Options{Interpret: interpret})
			out := c.Alloc(Line)
			err := c.Run(t.Context(), func(ppe *PPE) {
				ppe.Offload(2, func(s *SPE) {
					s.LoadRoutine(increment)
					size := s.Free()
					buffer := s.Alloc(size)
					last := buffer + size - Line
					if want := kib<<10 - reserved; last+Line != want {
						t.Errorf("%d KiB: buffers end at %#x, want %#x", kib, last+Line, want)
					}
					if s.ID == 0 {
						s.Call(increment, buffer, size/16)
						s.Put(last, LocalEA(1, last), Line, 0)
						s.SendSignal(1, Signal2, 1, Tag(0).Fenced())
					} else {
						s.ReadSignal(Signal2)
						s.Put(last, out, Line, 0)
					}
				})
			})
			got := make([]uint32, Line/4)
			Get(c, out, got)
			if err != nil || !slices.Equal(got, slices.Repeat([]uint32{1}, Line/4)) {
				t.Errorf("%d KiB: got %v, %v", kib, got, err)
			}
		}
	}
}

func TestFaultsFollowTheStoreSize(t *testing.T) {
	for _, kib := range storeSizes {
		end := kib << 10
		for want, program := range map[string]func(s *SPE, ea EA){
			"past the end of the local store": func(s *SPE, ea EA) { s.Get(end-16, ea, 32, 0) },
			"outside the local store":         func(s *SPE, ea EA) { Store(s, end-4, []uint64{1}) },
			"neither a local store":           func(s *SPE, ea EA) { s.Get(reserved, LocalEA(1, end-16), 32, 0) },
			"DMA race": func(s *SPE, ea EA) {
				s.Get(end-16, ea, 16, 0)
				s.Call(increment, end-32000, 2000)
			},
		} {
			c := chipWithStore(t, kib, Options{})
			ea := c.Alloc(Line)
			err := c.Run(t.Context(), func(ppe *PPE) { ppe.Offload(1, func(s *SPE) { program(s, ea) }) })
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%d KiB: got %v, want %q", kib, err, want)
			}
		}
	}
}
