package asmtext

import (
	"fmt"
	"strings"
)

// link gives each section its address, and binds each file's undefined symbols to the global symbols of other files.
func (a *assembler) link() {
	if a.aborted {
		return
	}
	for _, f := range a.files {
		a.export(f)
	}
	a.allocateCommons()
	a.place()
	for _, f := range a.files {
		a.bindOutsideSymbols(f)
	}
	a.placed = true
	a.epoch++ // values that awaited an address or another file can now be computed
}

// export adds the global and weak symbols of f to a.globals. A strong (not weak) definition overrides a weak
// definition, and two strong definitions of one name are an error.
func (a *assembler) export(f *file) {
	for _, first := range f.defined {
		name := first.name
		if first.isNumeric() || !f.bindings[name].has(global|weak) { // a numeric label is never global
			continue
		}
		s := f.symbols[name] // the last definition is the one that other files see
		s.weak = f.bindings[name].has(weak)
		other := a.globals[name]
		switch {
		case other == nil || (other.weak && !s.weak):
			a.globals[name] = s
		case !other.weak && !s.weak:
			a.statement = statement{place: s.place} // so that the error points at this definition
			a.fail("%s is already defined, at %v", quote(name), other.place)
		}
	}
}

// bindOutsideSymbols resolves each symbol that f leaves undefined or defines only weakly. The global symbol of that
// name is used if there is one. Otherwise an undefined weak symbol is zero, and a channel's name is its number.
func (a *assembler) bindOutsideSymbols(f *file) {
	for name, s := range f.symbols {
		if s.kind != undefined && !s.weak {
			continue
		}
		definition := a.globals[name]
		channel, isChannel := channelNames[strings.ToLower(name)]
		switch {
		case definition == s: // this weak definition is the one that won
		case definition != nil:
			*s = symbol{name: name, kind: imported, value: expr{symbol: definition}}
		case f.bindings[name].has(weak):
			s.kind = imported // its value stays zero
		case isChannel:
			*s = symbol{name: name, kind: imported, value: expr{n: channel}}
		}
	}
}

// whereElse returns text to append to the message that name is not defined. The text names a file that defines name as
// a local symbol, and is empty if no file does.
func (a *assembler) whereElse(name string) string {
	for _, f := range a.files {
		if f.isDefined(name) && f.symbols[name].kind != imported {
			return fmt.Sprintf(" here, and %s has no .global for it", f.name)
		}
	}
	return ""
}
