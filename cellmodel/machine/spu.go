package machine

import "github.com/cellbench/cellbench/cellmodel/isa"

// SPU is the processor of each SPE.
type SPU struct {
	LocalStoreKiB int `key:"local_store_kib" range:"64 1024" power:"2" doc:"size of the local store, a power of two"`

	DPLatency  int  `key:"dp_latency" range:"1 100" doc:"cycles to a double-precision result"`
	DPStall    int  `key:"dp_stall" range:"0 100" doc:"cycles without issue after a double-precision instruction"`
	DPCompare  bool `key:"dp_compare" doc:"has the 8i's double-precision compares"`
	BranchMiss int  `key:"branch_miss" range:"0 100" doc:"cycles lost to a mispredicted branch"`
	HintDelay  int  `key:"hint_delay" range:"0 100" doc:"cycles from a hint to its target's issue"`
	HintGap    int  `key:"hint_gap" range:"0 100" doc:"instructions needed between a hint and its branch"`
}

// LocalStore is the size of the local store in bytes.
func (s *SPU) LocalStore() int { return s.LocalStoreKiB << 10 }

// Timing returns the pipeline's issue rules.
func (s *SPU) Timing() isa.Timing {
	return isa.Timing{DPLatency: s.DPLatency, DPStall: s.DPStall, BranchMiss: s.BranchMiss, HintDelay: s.HintDelay, HintGap: s.HintGap}
}
