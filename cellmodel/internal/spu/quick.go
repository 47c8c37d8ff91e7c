package spu

import "github.com/cellbench/cellbench/cellmodel/isa"

// This file is the quick interpreter, a faster equivalent of [Core.Interpret]. It executes a block's steps without
// issuing them to the pipeline, and then looks up the block's cycles in a table of Transitions.

// An action is the part of a step that the quick interpreter needs. There is no action for a no-op, for a hint that
// only prefetches, or for the branch or system instruction that ends a block.
type action struct {
	compute operation // nil unless the flow is Compute
	operandPointers
	flow isa.Flow
	step int32 // the index of the step in its block
}

// actionsOf returns a block's actions. The slice is never nil, since nil marks a block that has not run yet.
func (c *Core) actionsOf(b *Block) []action {
	actions := make([]action, 0, len(b.Steps))
	for i := range b.Steps {
		s := &b.Steps[i]
		if s.Op.IsNop() || s.IsHbrp() || endsBlock(s.Inst) {
			continue
		}
		actions = append(actions, action{
			compute:         c.computationOf(s),
			operandPointers: c.operandsOf(s),
			flow:            s.Flow,
			step:            int32(i),
		})
	}
	return actions
}

// computationOf returns the function that executes s, or nil if s's Flow is not Compute.
func (c *Core) computationOf(s *Step) operation {
	switch {
	case s.Flow != isa.Compute:
		return nil
	case s.RaisesFlags: // an operation alone would not update the floating-point status register
		return func(_, _, _, _ *Quad) { c.Compute(s) }
	}
	return c.operationFor(s.Meaning)
}

// runQuickly runs blocks from PC, with the contract of [Translator.Run]. For each block it executes the actions,
// follows the branch, and adds the transition's cycles to local totals. It adds those to the pipeline when it returns.
func (c *Core) runQuickly(limit int64) Ending {
	p := &c.Pipeline
	table := &c.transitions
	if !table.Serves(p) {
		c.dropBlocks() // each block's indexInTable is about to become stale
		table.Reset(p)
	}
	b := c.BlockAt(c.PC)
	var (
		state  = table.Enter(p)
		budget = p.Budget(limit)
		cycles int32 // the cycles that have not been added to the pipeline yet
		causes Tally // the same cycles, by cause
	)
	for {
		if b.actions == nil { // the block runs for the first time
			b.actions = c.actionsOf(b)
			b.lastOperands = c.operandsOf(b.last)
			b.indexInTable = table.Add(b)
		}
		stoppedAt := c.runActions(b.actions)
		if stoppedAt != nil { // the plain interpreter takes over from that step
			table.Leave(p, int64(cycles), &causes, state)
			p.Replay(b, int(stoppedAt.step)) // times the steps that have been executed
			return c.Interpret(b, int(stoppedAt.step))
		}

		outcome := c.followBranch(b)
		way := WayOf(b.indexInTable, outcome)
		slot := table.slotOf(state, way)
		if table.Slots[slot].From == Vacant {
			slot = table.Learn(state, way)
		}
		transition := &table.Slots[slot]
		state = transition.To
		cycles += transition.Cycles
		causes.add(&transition.Causes)
		if table.Counts != nil {
			table.Counts[slot]++
		}

		if cycles >= budget || outcome == Unfinished || c.PC == c.Return {
			table.Leave(p, int64(cycles), &causes, state)
			return c.Finish(b, outcome)
		}
		next := &b.successors[outcome] // may be wrong after an indirect branch
		if *next == nil || (*next).PC != c.PC {
			*next = c.BlockAt(c.PC)
		}
		b = *next
	}
}

// runActions executes actions in order. It stops before a load or store that meets a [Guard], or a channel write
// that cannot be latched (see latch.go), and returns that action. It returns nil if it executed them all.
func (c *Core) runActions(actions []action) *action {
	for i := range actions {
		act := &actions[i]
		if act.compute != nil {
			act.compute(act.t, act.a, act.b, act.c)
			continue
		}
		address := c.quadAddress(act.a, act.b) // used only by a load or a store
		switch act.flow {
		case isa.Load:
			if c.guards[address/isa.Quadword].hasGet() {
				return act
			}
			act.t.Load(c.quadAt(address))
		case isa.Store:
			if c.guards[address/isa.Quadword] != unguarded {
				return act
			}
			act.t.Store(c.quadAt(address))
		case isa.System: // a conditional write to a latch; any other system instruction ends its block
			latched := c.tryLatch(act.t, act.a)
			if !latched {
				return act
			}
		case isa.Hint:
			c.Pipeline.HintTarget = c.targetAddress(act.a, act.b)
		}
	}
	return nil
}

// followBranch moves PC to the instruction that follows b, whose actions have been executed, and returns b's outcome.
// It executes b's branch, unless the branch is Special.
func (c *Core) followBranch(b *Block) Outcome {
	s := b.Last()
	c.PC = b.Address(len(b.Steps)) & c.addressMask
	switch {
	case s.Special:
		return Unfinished
	case s.Flow != isa.Jump && s.Flow != isa.Conditional: // the block ended at MaxBlock, or at the end of the store
		return FellThrough
	}
	taken := c.jump(s, &b.lastOperands)
	switch {
	case !taken:
		return FellThrough
	case c.PC == c.Pipeline.HintTarget:
		return TakenToHint
	}
	return Taken
}

// Finish returns the Ending of a block that was timed by a transition. b may be another core's block of the same code.
// If the outcome is Unfinished, Finish executes the block's last step. Otherwise PC must already be at the next
// instruction to execute.
func (c *Core) Finish(b *Block, outcome Outcome) Ending {
	s, pc := b.last, b.lastPC
	if outcome != Unfinished {
		taken := outcome != FellThrough
		if taken && c.PC == c.Return {
			return Ending{Reason: Returned, Step: s, PC: pc}
		}
		return Ending{Reason: Running}
	}
	switch {
	case s.Op == isa.Rdch || s.Op == isa.Wrch: // the usual case, which needs no operands
		return c.leave(UsesChannel, s, pc, noAddress)
	case s.Flow == isa.System:
		reason := c.system(s)
		return c.leave(reason, s, pc, noAddress)
	}
	return c.branch(s, pc)
}
