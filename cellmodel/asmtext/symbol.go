package asmtext

import (
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A value is the result of an expression.
type value struct {
	n int64
	// labels is 1 for an address and 0 for a number, such as the distance
	// between two labels.
	labels int
	// unknown says that it rests on a symbol that is not defined.
	unknown bool
}

// A symbol is a label, whose value counts from its section, or else a variable.
type symbol struct {
	name                   string
	value, before          value // now, and at the end of the pass before
	section, sectionBefore *section
	pass, line             int  // of its latest definition
	declared               bool // global, external or a function
}

func (s *symbol) address() int64 {
	if s.section != nil {
		return int64(s.section.base) + s.value.n
	}
	return s.value.n
}

func (s *symbol) isLocal() bool { return strings.HasPrefix(s.name, ".L") || isDigit(s.name[0]) }

func (a *assembler) symbol(name string) *symbol {
	s := a.symbols[name]
	if s == nil {
		s = &symbol{name: name}
		a.symbols[name] = s
	}
	return s
}

func (a *assembler) define(name string, v value, in *section) {
	switch s := a.symbol(name); {
	case s.pass == a.passes && (in != nil || s.section != nil):
		a.fail("%s is already defined, on line %d", quote(name), s.line)
	case s.pass != a.passes:
		a.defined = append(a.defined, s)
		fallthrough
	default:
		s.value, s.section, s.pass, s.line = v, in, a.passes, a.statement.line
	}
}

func (a *assembler) label(name string) {
	if isDigit(name[0]) {
		a.locals[name]++
		name = localName(name, a.locals[name])
	}
	a.define(name, value{n: int64(len(a.section.data)), labels: 1}, a.section)
}

// localName names one of the definitions of a numeric label.
func localName(number string, nth int) string { return number + " " + strconv.Itoa(nth) }

func (a *assembler) assign(name, expression string) {
	switch {
	case name == ".":
		a.org([]string{expression})
	case !isName(name) || isDigit(name[0]):
		a.fail("%s cannot be the name of a symbol", quote(name))
	default:
		v := a.evaluate(expression)
		if v.unknown {
			v.n = 0 // or a circular definition would creep
		}
		a.define(name, v, nil)
	}
}

// lookUp returns a symbol's latest value, which for a use before the definition
// is that of the pass before. The symbol is written as spelt.
func (a *assembler) lookUp(name, spelt string, called bool) value {
	s := a.symbol(name)
	switch {
	case name == ".":
		return value{n: a.here(), labels: 1}
	case s.pass >= max(a.passes-1, 1):
		if s.value.unknown && a.passes > 1 && a.err == nil {
			a.fail("%s has no value: its definition, on line %d, is circular or rests on an undefined symbol", quote(spelt), s.line)
		}
		return value{s.address(), s.value.labels, s.value.unknown}
	case name == "_end":
		return value{n: int64(a.end+15) &^ 15, labels: 1, unknown: a.passes == 1}
	case name == "__stack":
		a.needsWrap("__stack is 0x3fff0")
		return value{n: isa.LocalStore - 16, labels: 1}
	}
	if number, ok := channelNames[strings.ToLower(name)]; ok {
		return value{n: number}
	}
	switch external := !s.isLocal() && (called || s.declared || a.compiled); {
	case a.passes == 1:
	case !external:
		a.fail("%s is not defined", quote(spelt))
	case a.unlinked == nil:
		a.unlinked = a.errorf("%s is not defined in this file", quote(spelt))
	}
	return value{labels: 1, unknown: true}
}

// channelNames has the architecture's names, in lower case.
var channelNames = map[string]int64{
	"spu_rdeventstat": isa.RdEventStat, "spu_wreventmask": isa.WrEventMask, "spu_wreventack": isa.WrEventAck,
	"spu_rdsignotify1": isa.RdSigNotify1, "spu_rdsignotify2": isa.RdSigNotify2,
	"spu_wrdec": isa.WrDec, "spu_rddec": isa.RdDec, "mfc_wrmssyncreq": isa.WrMSSyncReq,
	"spu_rdeventmask": isa.RdEventMask, "spu_rdeventstatmask": isa.RdEventMask, "mfc_rdtagmask": isa.RdTagMask,
	"spu_rdmachstat": isa.RdMachStat, "spu_wrsrr0": isa.WrSRR0, "spu_rdsrr0": isa.RdSRR0,
	"mfc_lsa": isa.LSA, "mfc_eah": isa.EAH, "mfc_eal": isa.EAL, "mfc_size": isa.Size, "mfc_tagid": isa.TagID, "mfc_cmd": isa.Cmd,
	"mfc_wrtagmask": isa.WrTagMask, "mfc_wrtagupdate": isa.WrTagUpdate, "mfc_rdtagstat": isa.RdTagStat,
	"mfc_rdliststallstat": isa.RdListStallStat, "mfc_wrliststallack": isa.WrListStallAck, "mfc_rdatomicstat": isa.RdAtomicStat,
	"spu_wroutmbox": isa.WrOutMbox, "spu_rdinmbox": isa.RdInMbox, "spu_wroutintrmbox": isa.WrOutIntrMbox,
}
