package hardware

import (
	"encoding/binary"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/machine"
)

// A raceLog is Software that only collects races.
type raceLog struct {
	Software
	races []error
}

func (*raceLog) CheckWrite(int, int)       {}
func (*raceLog) WantsRaces() bool          { return true }
func (l *raceLog) Race(cause error, _ int) { l.races = append(l.races, cause) }

func TestAnEmptyListElementClaimsNothing(t *testing.T) {
	const list, buffer = 0x100, 0x1000
	m, err := machine.Preset("ps3")
	if err != nil {
		t.Fatal(err)
	}
	s := New(m, Options{}).SPE(0)
	log := new(raceLog)
	s.Software = log
	for i, word := range []uint32{isa.Quadword, uint32(firstEA), 0, uint32(firstEA) + 4} { // sizes and addresses
		binary.BigEndian.PutUint32(s.Core.LS[list+4*i:], word)
	}
	s.Claim(&mfc.Command{Op: mfc.Get | mfc.List, Transfer: mfc.Transfer{LS: buffer, EA: list, Size: 2 * mfc.ElementSize}})

	s.Access(buffer+isa.Quadword, isa.Quadword, false)
	if len(log.races) != 0 {
		t.Fatalf("a load past the list's data gives %v", log.races)
	}
	s.Access(buffer, isa.Quadword, false)
	if len(log.races) != 1 {
		t.Errorf("a load of the list's data gives %v, want one race", log.races)
	}
}
