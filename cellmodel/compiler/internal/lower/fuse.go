package lower

import (
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// This file turns x*y + z and its like into one fused multiply-add, which rounds once instead of twice. Only a product
// and a sum in one expression are fused: package load keeps variables in memory, so an assigned product comes back as
// a load.

// findRoundedOperators records in p.rounded each operator whose result is explicitly converted, as in float64(x*y). It
// reads the syntax tree, because go/ssa drops a conversion that does not change the type. Only the user's files are
// read, so the compiler's own library must assign a product to a variable to keep it from fusing.
func (p *Program) findRoundedOperators() {
	for _, file := range p.source.Files {
		for node := range ast.Preorder(file) {
			call, ok := node.(*ast.CallExpr)
			isConversion := ok && p.source.Info.Types[call.Fun].IsType()
			if !isConversion {
				continue
			}
			if operation, ok := unwrap(call.Args[0]).(*ast.BinaryExpr); ok {
				p.rounded[operation.OpPos] = true
			}
		}
	}
}

// unwrap returns e without the parentheses and unary plus signs around it, for which go/ssa makes no instruction.
func unwrap(e ast.Expr) ast.Expr {
	e = ast.Unparen(e)
	if unary, ok := e.(*ast.UnaryExpr); ok && unary.Op == token.ADD {
		return unwrap(unary.X)
	}
	return e
}

// fusibleProduct returns v if it is a product that may be fused with an addition, and otherwise nil. Go allows the
// fusion unless the product is explicitly converted.
func (l *lowerer) fusibleProduct(v ssa.Value) *ssa.BinOp {
	product, ok := v.(*ssa.BinOp)
	if ok && product.Op == token.MUL && !l.rounded[product.Pos()] {
		return product
	}
	return nil
}

// fuse lowers v with a fused multiply-add instruction, if v is a sum or a difference and one operand is a fusible
// product. Otherwise it returns nil. single says that v is a float32 rather than a float64.
func (l *lowerer) fuse(v *ssa.BinOp, single bool) *ir.Value {
	if v.Op != token.ADD && v.Op != token.SUB {
		return nil
	}
	product := l.fusibleProduct(v.Y)
	addend := v.X
	singleOp, doubleOp := isa.Fnms, isa.Dfnms // addend - product
	if product == nil {
		product = l.fusibleProduct(v.X)
		addend = v.Y
		singleOp, doubleOp = isa.Fms, isa.Dfms // product - addend
	}
	if product == nil {
		return nil
	}
	if v.Op == token.ADD {
		singleOp, doubleOp = isa.Fma, isa.Dfma // product + addend
	}
	x := l.firstPart(product.X)
	y := l.firstPart(product.Y)
	z := l.firstPart(addend)
	// A single-precision instruction takes its addend last, and a double-precision one takes it first.
	switch {
	case single:
		return l.Inst(singleOp, ir.NoImmediate, x, y, z)
	case doubleOp == isa.Dfnms:
		// Dfnms computes -(product - addend), which gives -0 where Go requires 0. Negate a factor instead.
		return l.WideInst(isa.Dfma, ir.NoImmediate, z, l.negateFloat(x, ir.Doubleword), y)
	}
	return l.WideInst(doubleOp, ir.NoImmediate, z, x, y)
}
