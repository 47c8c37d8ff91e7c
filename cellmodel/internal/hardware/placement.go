package hardware

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/internal/round"
)

// A Placement says which chip's memory holds a page, on a machine with two chips.
type Placement uint8

const (
	Local       Placement = iota // the chip named by Chip.Place, and otherwise chip 0
	First                        // chip 0
	Interleaved                  // each chip in turn, by 4 KiB pages
)

// home returns the chip whose memory holds an address.
func (c *Chip) home(ea EA) uint8 {
	page := (ea - firstEA) / mfc.PageSize // a lower address wraps round, to a page that is not allocated
	switch {
	case c.Placement == Interleaved:
		return uint8(page % EA(c.Machine.Chips))
	case c.Placement == Local && page < EA(len(c.Memory.homes)):
		return c.Memory.homes[page]
	}
	return 0
}

// Place moves the allocated pages of a range to the chip of an SPE, for Local placement. If the machine has too few
// SPEs to include spe, they move to the last chip.
func (c *Chip) Place(at EA, bytes, spe int) error {
	if bytes <= 0 {
		return nil
	}
	isAllocatable := firstEA <= at && at < speBase
	if !isAllocatable || spe < 0 {
		return fmt.Errorf("cannot place the memory at %#x with SPE %d", at, spe)
	}
	home := uint8(min(spe/c.Machine.SPEsPerChip, c.Machine.Chips-1))
	homes := c.Memory.homes
	start := int(at - firstEA)
	end := start + min(bytes, MaxAllocated) // limited so that the sum cannot overflow
	endPage := min(round.Pieces(end, mfc.PageSize), len(homes))
	for page := start / mfc.PageSize; page < endPage; page++ {
		homes[page] = home
	}
	return nil
}
