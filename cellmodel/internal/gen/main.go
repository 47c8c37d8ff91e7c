// Gen generates code from the instruction table: the constants of package isa, the builder's methods
// in package asm, and the intrinsics of package spu. Go generate runs it in the directory of package isa.
package main

import (
	"bytes"
	"fmt"
	"go/format"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

const header = "// Code generated from the instruction table. DO NOT EDIT.\n\n"

// registers maps each register operand to its parameter name in the generated code.
var registers = map[isa.Operand]string{isa.RT: "rt", isa.RA: "ra", isa.Base: "ra", isa.RB: "rb", isa.RC: "rc"}

func main() {
	var names, methods, intrinsics bytes.Buffer
	names.WriteString(header + "package isa\n\n// The instructions, by mnemonic.\nconst (\n_ Op = iota\n")
	methods.WriteString(header + "package asm\n\nimport \"github.com/cellbench/cellbench/cellmodel/isa\"\n")
	intrinsics.WriteString(header + "package spu\n")
	for _, op := range isa.Ops() {
		name := strings.ToUpper(op.String()[:1]) + op.String()[1:]
		fmt.Fprintln(&names, name)
		method(&methods, name, op)
		intrinsic(&intrinsics, name, op)
	}
	names.WriteString(")\n")
	write("zops.go", names.Bytes())
	write("../asm/zinstructions.go", methods.Bytes())
	write("../spu/zinstructions.go", intrinsics.Bytes())
}

// method writes the builder's method for an instruction. It skips no-ops and hints, which the builder
// places itself, and branches and instructions with an address, which the builder makes from labels.
func method(w *bytes.Buffer, name string, op isa.Op) {
	info := op.Info()
	form := info.Form
	hasAddress := slices.Contains(form.Operands, isa.Relative) || slices.Contains(form.Operands, isa.Absolute)
	if form.Branches() || form.Flow == isa.Hint || op.IsNop() || hasAddress {
		return
	}
	var params, syntax []string
	fields := []string{"op: isa." + name}
	for _, o := range form.Operands {
		operand := registers[o]
		goType := "Reg"
		if !o.IsRegister() {
			operand = "imm"
			goType = "int"
		}
		if operand == "" {
			continue // a register that is encoded but unused
		}
		syntax = append(syntax, operand)
		if isInput(o, info) {
			params = append(params, operand+" "+goType)
			fields = append(fields, operand+": "+operand)
		}
	}
	assembly := strings.TrimSpace(info.Name + " " + strings.Join(syntax, ","))
	doc := fmt.Sprintf("%s emits %q", name, assembly)
	signature := fmt.Sprintf("%s(%s)", name, strings.Join(params, ", "))
	body := fmt.Sprintf("b.emit(inst{%s})", strings.Join(fields, ", "))
	if form.WritesRT {
		signature += " Reg"
		body = "return " + body
		if form.ReadsRT {
			doc += ", which updates rt in place and returns it"
		} else {
			doc += " and returns rt"
		}
	}
	fmt.Fprintf(w, "\n// %s.\nfunc (b *Builder) %s {\n%s\n}\n", doc, signature, body)
}

// isInput reports whether an instruction reads its operand o. Only the target register, rt, may go unread.
func isInput(o isa.Operand, info *isa.Info) bool { return o != isa.RT || info.Form.ReadsRT }

// write formats Go source and writes it to a file. It exits on failure.
func write(path string, source []byte) {
	formatted, err := format.Source(source)
	if err == nil {
		err = os.WriteFile(path, formatted, 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}
