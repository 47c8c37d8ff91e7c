// Package machine holds the parameters of a Cell system: presets, each value
// with its source, and the ways to change them.
//
// Start from [Preset] or [Parse], then change single values with [Machine.Set].
// Cycles are those of the SPU's clock throughout. docs/glossary.md has the Cell's terms.
package machine

import (
	"fmt"
	"math"
)

// MaxSPEsPerChip and MaxSPEs are the most SPEs in a chip, and in a machine of two chips. An SPE is one of the Cell's
// vector cores: a processor (SPU) with its own local store and DMA engine (MFC). A real chip has eight; the
// model allows twice as many, for imaginary machines.
const (
	MaxSPEsPerChip = 16
	MaxSPEs        = 2 * MaxSPEsPerChip
)

// A Machine is one set of parameters. It is a plain value: copies are
// independent. A field's tags give its key, its range (the lowest and the highest
// value) and its meaning. The tag power:"2" allows only powers of two.
type Machine struct {
	Name string // the preset on which the machine is based

	ClockGHz    float64 `key:"clock_ghz" range:"0.1 100" doc:"SPU and PPE clock; the bus runs at half"`
	Chips       int     `key:"chips" range:"1 2" doc:"chips, each with its own memory"`
	SPEsPerChip int     `key:"spes_per_chip" range:"1 16" doc:"SPEs that a program may use on each"`
	TimebaseMHz float64 `key:"timebase_mhz" range:"1 10000" doc:"rate of the decrementer"`

	SPU     SPU     `key:"spu"`
	MFC     MFC     `key:"mfc"`
	EIB     EIB     `key:"eib"`
	Memory  Memory  `key:"memory"`
	Link    Link    `key:"link"`
	Control Control `key:"control"`
	PPE     PPE     `key:"ppe"`
	CellSs  CellSs  `key:"cellss"`
}

// MFC is each SPE's DMA engine, the memory flow controller. It splits each queued command into bus requests of at most
// one line of 128 bytes. The commands take turns at making their requests.
type MFC struct {
	QueueDepth   int `key:"queue_depth" range:"1 256" doc:"commands that the queue holds"`
	Outstanding  int `key:"outstanding" range:"1 256" doc:"bus requests in flight for one SPE"`
	StartCycles  int `key:"start_cycles" range:"0 10000" doc:"from a command to its first bus request; 0 acts as 1"`
	ListCycles   int `key:"list_cycles" range:"0 10000" doc:"to fetch a list element"`
	TurnRequests int `key:"turn_requests" range:"1 1024" doc:"bus requests that a command makes in one turn"`
	OwnCycles    int `key:"own_cycles" range:"0 10000" doc:"for which an atomic store keeps a line from other SPEs"`
}

// EIB is each chip's bus, the element interconnect bus: rings that join the SPEs, the PPE and the memory.
type EIB struct {
	SPEOrder SPEOrder `key:"spe_order" doc:"the SPEs round the rings, from the memory controller; x is a vacant place"`

	Directions     int `key:"directions" range:"1 2" doc:"directions in which rings run"`
	RingsEachWay   int `key:"rings_each_way" range:"1 4" doc:"data rings in each direction"`
	RingBytes      int `key:"ring_bytes" range:"1 128" doc:"width of the rings, and of each unit's port"`
	RingTransfers  int `key:"ring_transfers" range:"1 12" doc:"transfers on one ring at once"`
	Sections       int `key:"sections" range:"1 16" doc:"parts of a ring, each reserved for one transfer at a time"`
	GapCycles      int `key:"gap_cycles" range:"0 1000" doc:"between two transfers on one part of a ring"`
	CommandCycles  int `key:"command_cycles" range:"1 1000" doc:"between commands to a local store"`
	CoherentCycles int `key:"coherent_cycles" range:"1 1000" doc:"between commands to main memory"`
	CommandLatency int `key:"command_latency" range:"0 10000" doc:"cycles of the command and snoop phase"`
	DataLatency    int `key:"data_latency" range:"0 10000" doc:"fixed cycles of the data phase; size and hops add more"`
}

// Memory is each chip's controller and DRAM. A line time is how long 128 bytes take to move at the peak bandwidth.
type Memory struct {
	PeakGBs       float64 `key:"peak_gbs" range:"0.1 10000" doc:"peak bandwidth of one chip's memory"`
	RefreshShare  float64 `key:"refresh_share" range:"0 0.9" doc:"share of the time that refresh and scrubbing take"`
	Banks         int     `key:"banks" range:"1 1024" doc:"banks, interleaved by lines of 128 bytes"`
	BankLines     int     `key:"bank_lines" range:"0 100" doc:"line times for which an access holds its bank"`
	RecoveryLines int     `key:"recovery_lines" range:"0 100" doc:"extra line times that a write holds its bank"`
	LatencyNs     float64 `key:"latency_ns" range:"0 10000" doc:"that a read takes after its line time"`
	WriteNs       float64 `key:"write_ns" range:"0 10000" doc:"that a write takes after its line time"`
	WriteBatch    int     `key:"write_batch" range:"1 1024" doc:"writes that the controller gathers between reads"`
	TurnLines     int     `key:"turn_lines" range:"0 100" doc:"line times to turn between reading and writing"`
}

// Link is the coherent interface (BIF) between the chips of a machine that has two.
type Link struct {
	GBs       float64 `key:"gbs" range:"0.1 10000" doc:"bandwidth each way"`
	LatencyNs float64 `key:"latency_ns" range:"0 10000" doc:"added to a transfer that crosses"`
}

// Control holds the cycles that an SPE is charged for its control code. That code is written in Go and is not
// simulated instruction by instruction. BoxCycles is for the warp kernel, where an extent box is the rectangle of the
// source image that one tile of the output needs.
type Control struct {
	DMACycles     int `key:"dma_cycles" range:"1 10000" doc:"to form and issue a DMA command"`
	WaitCycles    int `key:"wait_cycles" range:"1 10000" doc:"to ask for and read a tag status"`
	ChannelCycles int `key:"channel_cycles" range:"1 10000" doc:"to use a mailbox or read a signal"`
	CallCycles    int `key:"call_cycles" range:"0 10000" doc:"to call a routine, besides one cycle per argument"`
	ElementCycles int `key:"element_cycles" range:"0 10000" doc:"to form and store a list element"`
	BoxCycles     int `key:"box_cycles" range:"0 100000" doc:"to find a tile's extent box in a projective transform"`
}

// PPE holds the times charged for code on the PPE, the Cell's PowerPC core, which is not simulated.
type PPE struct {
	ContextUs float64 `key:"context_us" range:"0 1000000" doc:"to create, load and destroy one SPE context"`
	StartUs   float64 `key:"start_us" range:"0 1000000" doc:"to start and join one SPE thread"`
	FrameUs   float64 `key:"frame_us" range:"0 1000000" doc:"to hand one frame of a projective transform to the SPEs"`
	AddNs     float64 `key:"add_ns" range:"0 1000000" doc:"to add one double of a partial result"`
	MergeNs   float64 `key:"merge_ns" range:"0 1000000" doc:"to copy one double into a merged matrix"`
	ElementNs float64 `key:"element_ns" range:"0 1000000" doc:"for each double of a scalar loop over main memory"`
	EigenNs   float64 `key:"eigen_ns" range:"0 1000000" doc:"times n³, to diagonalise a symmetric matrix of order n"`
	MailboxNs float64 `key:"mailbox_ns" range:"0 1000000" doc:"to read or write an SPE's mailbox"`
	LibraryUs float64 `key:"library_us" range:"0 1000000" doc:"to serve an SPU's library call, such as printf"`
}

// CellSs holds the times charged for one task by Cell Superscalar, a runtime that schedules a graph of tasks on the
// SPEs. Its master and helper threads run on the PPE. A bundle is the group of tasks that an SPE gets at once.
type CellSs struct {
	AddUs      float64 `key:"add_us" range:"0 1000000" doc:"for the master thread to add a task to the graph"`
	RemoveUs   float64 `key:"remove_us" range:"0 1000000" doc:"for the master thread to remove a finished task"`
	ScheduleUs float64 `key:"schedule_us" range:"0 1000000" doc:"for the helper thread to choose a task for a bundle"`
	PrepareUs  float64 `key:"prepare_us" range:"0 1000000" doc:"for the helper thread to describe a task to an SPE"`
	ReleaseUs  float64 `key:"release_us" range:"0 1000000" doc:"for the helper thread to release a task's successors"`
	StageInUs  float64 `key:"stage_in_us" range:"0 1000000" doc:"for an SPE to set up a task, besides DMA commands"`
	StageOutUs float64 `key:"stage_out_us" range:"0 1000000" doc:"for an SPE to retire a task, besides DMA commands"`
}

// SPEs returns the number of SPEs that a program may use.
func (m *Machine) SPEs() int { return m.Chips * m.SPEsPerChip }

// CheckSPEs returns an error unless a program can run on the given number of SPEs.
func (m *Machine) CheckSPEs(spes int) error {
	if spes < 1 || spes > m.SPEs() {
		return fmt.Errorf("%s has 1 to %d SPEs, not %d", m.Name, m.SPEs(), spes)
	}
	return nil
}

// ClockHz returns the number of cycles in a second.
func (m *Machine) ClockHz() float64 {
	const hertzPerGHz = 1e9
	return m.ClockGHz * hertzPerGHz
}

// PeakBandwidth returns the peak bandwidth of one chip's memory, in bytes per second.
func (m *Machine) PeakBandwidth() float64 {
	const bytesPerGB = 1e9
	return m.Memory.PeakGBs * bytesPerGB
}

// Seconds converts cycles to seconds.
func (m *Machine) Seconds(cycles int64) float64 { return float64(cycles) / m.ClockHz() }

// Nanoseconds converts cycles to nanoseconds.
func (m *Machine) Nanoseconds(cycles int64) float64 { return float64(cycles) / m.ClockGHz }

// Cycles converts nanoseconds to the nearest number of cycles.
func (m *Machine) Cycles(ns float64) int64 { return int64(math.Round(ns * m.ClockGHz)) }

// CyclesOfUs converts microseconds to the nearest number of cycles.
func (m *Machine) CyclesOfUs(us float64) int64 {
	const nsPerMicrosecond = 1e3
	return m.Cycles(us * nsPerMicrosecond)
}
