package cellsscell

import (
	"time"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/cellss"
)

var in, out, inout = cellss.In(blockBytes), cellss.Out(blockBytes), cellss.InOut(blockBytes)

// task declares a task with the experiment's duration, if it states one.
func (p *problem) task(r *asm.Routine, params ...cellss.Param) *cellss.Task {
	t := cellss.NewTask(r, params...)
	if d, err := time.ParseDuration(p.Value("task")); err == nil {
		t.Cycles = p.Machine.Cycles(float64(d))
	}
	return t
}

func (p *problem) routine(op operation) *asm.Routine { return routine(routineKey{op, p.Variant()}) }

func (p *problem) matmul(ppe *cellmodel.PPE, options cellss.Options) cellss.Stats {
	chip, n := ppe.Chip(), p.a.n
	a, b, c := p.a.put(chip), p.b.put(chip), newMatrix(n).put(chip)
	var rt *cellss.Runtime
	var accumulate func(a, b, c cellmodel.EA)
	if p.Case() == "scratch" {
		product, sum, scratch := p.task(p.routine(multiply), in, in, out), p.task(add(p.Variant()), in, inout), chip.Alloc(blockBytes)
		rt = cellss.Start(ppe, options, product, sum)
		accumulate = func(a, b, c cellmodel.EA) {
			rt.Call(product, a, b, scratch)
			rt.Call(sum, scratch, c)
		}
	} else {
		product := p.task(p.routine(multiplyAdd), in, in, inout)
		rt = cellss.Start(ppe, options, product)
		accumulate = func(a, b, c cellmodel.EA) { rt.Call(product, a, b, c) }
	}
	for i := range n {
		for j := range n {
			for k := range n {
				accumulate(a.block(i*n+k), b.block(k*n+j), c.block(i*n+j))
			}
		}
	}
	stats := rt.Finish()
	p.c = c.get(chip, n, func(int) bool { return true })
	return stats
}

func (p *problem) sparseLU(ppe *cellmodel.PPE, options cellss.Options) cellss.Stats {
	chip, present := ppe.Chip(), p.a.pattern()
	a := p.a.put(chip)
	tasks := map[operation]*cellss.Task{
		lu0:  p.task(p.routine(lu0), inout),
		fwd:  p.task(p.routine(fwd), in, inout),
		bdiv: p.task(p.routine(bdiv), in, inout),
		bmod: p.task(p.routine(bmod), in, in, inout),
	}
	rt := cellss.Start(ppe, options, tasks[lu0], tasks[fwd], tasks[bdiv], tasks[bmod])
	sparseLU(p.a.n, present, func(op operation, blocks ...int) {
		addresses := make([]cellmodel.EA, len(blocks))
		for i, block := range blocks {
			addresses[i] = a.block(block)
		}
		rt.Call(tasks[op], addresses...)
	})
	stats := rt.Finish()
	p.c = a.get(chip, p.a.n, func(block int) bool { return present[block] })
	return stats
}

// sparseLU calls the tasks that factor a matrix of n by n blocks, which are
// numbered row by row. It marks as present the blocks that fill in.
func sparseLU(n int, present []bool, call func(op operation, blocks ...int)) {
	for k := range n {
		diagonal := k*n + k
		call(lu0, diagonal)
		for j := k + 1; j < n; j++ {
			if present[k*n+j] {
				call(fwd, diagonal, k*n+j)
			}
		}
		for i := k + 1; i < n; i++ {
			if !present[i*n+k] {
				continue
			}
			call(bdiv, diagonal, i*n+k)
			for j := k + 1; j < n; j++ {
				if present[k*n+j] {
					present[i*n+j] = true
					call(bmod, i*n+k, k*n+j, i*n+j)
				}
			}
		}
	}
}
