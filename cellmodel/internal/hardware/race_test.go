package hardware

import (
	"encoding/binary"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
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

// The local-store addresses of the tests' DMA list and buffer.
const list, buffer = 0x100, 0x1000

// watchedSPE returns an SPE, and the log of its races.
func watchedSPE(t *testing.T) (*SPE, *raceLog) {
	m, err := machine.Preset("ps3")
	if err != nil {
		t.Fatal(err)
	}
	s := New(m, Options{}).SPE(0)
	log := new(raceLog)
	s.Software = log
	return s, log
}

// claimGetList claims for a get of a list to ls. words are each element's size and then its address.
func claimGetList(s *SPE, ls int, words ...uint32) {
	for i, word := range words {
		binary.BigEndian.PutUint32(s.Core.LS[list+4*i:], word)
	}
	s.Claim(&mfc.Command{Op: mfc.Get | mfc.List, Transfer: mfc.Transfer{LS: ls, EA: list, Size: 4 * len(words)}})
}

func TestAnEmptyListElementClaimsNothing(t *testing.T) {
	s, log := watchedSPE(t)
	claimGetList(s, buffer, isa.Quadword, uint32(firstEA), 0, uint32(firstEA)+4)

	s.Access(buffer+isa.Quadword, isa.Quadword, false)
	if len(log.races) != 0 {
		t.Fatalf("a load past the list's data gives %v", log.races)
	}
	s.Access(buffer, isa.Quadword, false)
	if len(log.races) != 1 {
		t.Errorf("a load of the list's data gives %v, want one race", log.races)
	}
}

func TestACommandOfNoBytesIsInNoRace(t *testing.T) {
	s, log := watchedSPE(t)
	whole := mfc.Transfer{LS: buffer, Size: 2 * isa.Quadword}
	s.Claim(&mfc.Command{Op: mfc.Put, Tag: 1, Transfer: whole})
	s.Claim(&mfc.Command{Op: mfc.Get, Tag: 2, Transfer: mfc.Transfer{LS: buffer + isa.Quadword}})
	s.Claim(&mfc.Command{Op: mfc.Get | mfc.Fence, Tag: 1, Transfer: whole})
	if len(log.races) != 0 {
		t.Errorf("a fenced get around an empty one gives %v", log.races)
	}
}

func TestAListThatStartsWithinAQuadwordClaimsItsData(t *testing.T) {
	for name, test := range map[string]struct {
		words []uint32
		data  int // where the list's one word arrives
	}{
		"data before the start":  {[]uint32{4, uint32(firstEA)}, buffer},
		"an empty first element": {[]uint32{0, uint32(firstEA), 4, uint32(firstEA)}, buffer},
	} {
		s, log := watchedSPE(t)
		claimGetList(s, buffer+8, test.words...)
		s.Access(test.data, isa.Quadword, false)
		if len(log.races) != 1 {
			t.Errorf("%s: a load of the list's data gives %v, want one race", name, log.races)
		}
	}
}

// The count of a quadword's puts would overflow into that of its gets.
func TestPutsThatAreNeverAwaitedDoNotOverflowAGuard(t *testing.T) {
	s, _ := watchedSPE(t)
	for tag := range mfc.Tags {
		for range maxClaims {
			s.Claim(&mfc.Command{Op: mfc.Put, Tag: tag, Transfer: mfc.Transfer{LS: buffer, Size: isa.Quadword}})
		}
	}
	s.Core.Claim(buffer, isa.Quadword, false) // the one claim that can be made beyond those
	guard := s.Core.Guards()[buffer/isa.Quadword]
	if guard >= spu.OneGet {
		t.Errorf("after only puts, the guard %#x counts a get", guard)
	}
}
