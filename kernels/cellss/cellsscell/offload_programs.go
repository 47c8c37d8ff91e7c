package cellsscell

import (
	"slices"
	"time"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/cellss"
)

// These declare a task's parameter as a block that the task reads, writes, or both.
var (
	in    = cellss.In(blockBytes)
	out   = cellss.Out(blockBytes)
	inout = cellss.InOut(blockBytes)
)

// A program is a case's tasks, and the sequential code that calls them.
type program struct {
	tasks []*cellss.Task
	// call makes the calls, on matrices in the chip's memory.
	call func(rt *cellss.Runtime, at layout)
}

// newProgram returns the program of the experiment's case.
func (p *problem) newProgram() program {
	switch p.Case() {
	case "sparselu":
		return p.sparseLU()
	case "scratch":
		return p.matmulThroughScratch()
	}
	return p.matmul()
}

// task declares a task that runs r. If the experiment gives a fixed time for tasks, the task is charged that time.
func (p *problem) task(r *asm.Routine, params ...cellss.Param) *cellss.Task {
	t := cellss.NewTask(r, params...)
	if p.Value("task") != ownTime {
		d, _ := time.ParseDuration(p.Value("task")) // parseTask has already checked the value
		t.Cycles = p.Machine.Cycles(float64(d.Nanoseconds()))
	}
	return t
}

// routine returns an operation's SPU routine, in the experiment's variant.
func (p *problem) routine(op operation) *asm.Routine {
	return blockRoutine(routineKey{operation: op, variant: p.Variant()})
}

// eachTerm visits the blocks of each term of C = AB, for matrices of n by n blocks.
func (at layout) eachTerm(n int, visit func(a, b, c cellmodel.EA)) {
	for i := range n {
		for j := range n {
			for k := range n {
				a := at.a.block(i*n + k)
				b := at.b.block(k*n + j)
				c := at.c.block(i*n + j)
				visit(a, b, c)
			}
		}
	}
}

// matmul has one task for each term, which adds the product of two blocks to a block of C.
func (p *problem) matmul() program {
	product := p.task(p.routine(multiplyAdd), in, in, inout)
	call := func(rt *cellss.Runtime, at layout) {
		at.eachTerm(p.blocks, func(a, b, c cellmodel.EA) { rt.Call(product, a, b, c) })
	}
	return program{tasks: []*cellss.Task{product}, call: call}
}

// matmulThroughScratch has two tasks for each term. One writes the product to the temporary block, and the other adds
// that block to a block of C.
func (p *problem) matmulThroughScratch() program {
	product := p.task(p.routine(multiply), in, in, out)
	sum := p.task(addRoutine(p.Variant()), in, inout)
	call := func(rt *cellss.Runtime, at layout) {
		at.eachTerm(p.blocks, func(a, b, c cellmodel.EA) {
			rt.Call(product, a, b, at.scratch)
			rt.Call(sum, at.scratch, c)
		})
	}
	return program{tasks: []*cellss.Task{product, sum}, call: call}
}

// sparseLU factors A in place, with no pivoting. Its four operations, which routines.go explains, have their names from
// the CellSs paper.
func (p *problem) sparseLU() program {
	tasks := map[operation]*cellss.Task{
		lu0:  p.task(p.routine(lu0), inout),
		fwd:  p.task(p.routine(fwd), in, inout),
		bdiv: p.task(p.routine(bdiv), in, inout),
		bmod: p.task(p.routine(bmod), in, in, inout),
	}
	call := func(rt *cellss.Runtime, at layout) {
		eachLUTask(p.blocks, p.pattern, func(op operation, blocks ...int) {
			addresses := make([]cellmodel.EA, len(blocks))
			for i, block := range blocks {
				addresses[i] = at.a.block(block)
			}
			rt.Call(tasks[op], addresses...)
		})
	}
	return program{tasks: []*cellss.Task{tasks[lu0], tasks[fwd], tasks[bdiv], tasks[bmod]}, call: call}
}

// eachLUTask visits each task of the LU factorisation of a matrix of n by n blocks, in program order. Blocks are
// numbered row by row, and pattern says which are present at the start. The result says which are present at the end,
// including the fill-in: the blocks that the updates create.
func eachLUTask(n int, pattern []bool, visit func(op operation, blocks ...int)) (present []bool) {
	present = slices.Clone(pattern)
	for k := range n {
		diagonal := k*n + k
		visit(lu0, diagonal)
		for j := k + 1; j < n; j++ {
			right := k*n + j
			if present[right] {
				visit(fwd, diagonal, right)
			}
		}
		for i := k + 1; i < n; i++ {
			below := i*n + k
			if !present[below] {
				continue
			}
			visit(bdiv, diagonal, below)
			for j := k + 1; j < n; j++ {
				right := k*n + j
				if present[right] {
					target := i*n + j
					present[target] = true
					visit(bmod, below, right, target)
				}
			}
		}
	}
	return present
}
