package machine

import (
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/bytesize"
)

// SPU is the processor of each SPE. Its local store is the only memory that it can address. It has no branch predictor:
// a hint instruction announces a branch instead.
type SPU struct {
	LocalStoreKiB int `key:"local_store_kib" range:"64 1024" power:"2" doc:"size of the local store, a power of two"`

	FixedLatency    int `key:"fixed_latency" range:"1 100" doc:"cycles to an add, logic or compare result"`
	ShiftLatency    int `key:"shift_latency" range:"1 100" doc:"cycles to the result of a word or halfword shift"`
	ByteLatency     int `key:"byte_latency" range:"1 100" doc:"cycles to the result of byte arithmetic"`
	SPLatency       int `key:"sp_latency" range:"1 100" doc:"cycles to a single-precision result"`
	MultiplyLatency int `key:"multiply_latency" range:"1 100" doc:"cycles to a multiply or conversion result"`
	DPLatency       int `key:"dp_latency" range:"1 100" doc:"cycles to a double-precision result"`
	ShuffleLatency  int `key:"shuffle_latency" range:"1 100" doc:"cycles to a shuffle, mask or estimate result"`
	LoadLatency     int `key:"load_latency" range:"1 100" doc:"cycles to the result of a load"`
	LinkLatency     int `key:"link_latency" range:"1 100" doc:"cycles to a call's link register, or orx's result"`
	ChannelLatency  int `key:"channel_latency" range:"1 100" doc:"cycles to the result of a channel read"`

	SingleIssue bool `key:"single_issue" doc:"never issues two instructions in one cycle"`
	DPStall     int  `key:"dp_stall" range:"0 100" doc:"cycles without issue after a double-precision instruction"`
	DPCompare   bool `key:"dp_compare" doc:"has the PowerXCell 8i's double-precision compares"`
	BranchMiss  int  `key:"branch_miss" range:"0 100" doc:"cycles lost to a mispredicted branch"`
	HintDelay   int  `key:"hint_delay" range:"0 100" doc:"cycles from a hint to its target's issue"`
	HintGap     int  `key:"hint_gap" range:"0 100" doc:"instructions needed between a hint and its branch"`
}

// LocalStore returns the size of the local store in bytes.
func (s *SPU) LocalStore() int { return s.LocalStoreKiB * bytesize.KiB }

// Timing returns the pipeline's latencies and issue rules.
func (s *SPU) Timing() isa.Timing {
	return isa.Timing{
		FixedLatency:    s.FixedLatency,
		ShiftLatency:    s.ShiftLatency,
		ByteLatency:     s.ByteLatency,
		SPLatency:       s.SPLatency,
		MultiplyLatency: s.MultiplyLatency,
		DPLatency:       s.DPLatency,
		ShuffleLatency:  s.ShuffleLatency,
		LoadLatency:     s.LoadLatency,
		LinkLatency:     s.LinkLatency,
		ChannelLatency:  s.ChannelLatency,

		SingleIssue: s.SingleIssue,
		DPStall:     s.DPStall,
		BranchMiss:  s.BranchMiss,
		HintDelay:   s.HintDelay,
		HintGap:     s.HintGap,
	}
}
