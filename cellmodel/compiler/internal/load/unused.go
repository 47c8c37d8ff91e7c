package load

import (
	"go/ast"
	"maps"
	"slices"
	"strings"
)

// A nameSet is a set of identifiers. It ignores case, so that dropUnusedFunctions keeps a function whose name the user
// has miscapitalised, and the type checker can suggest it.
type nameSet map[string]bool

func (s nameSet) has(name string) bool { return s[strings.ToLower(name)] }

// namesIn returns the set of the identifiers in files.
func namesIn(files []*ast.File) nameSet {
	names := nameSet{}
	for _, f := range files {
		names.addAll(f)
	}
	return names
}

// addAll adds every identifier in the syntax tree under root.
func (s nameSet) addAll(root ast.Node) {
	for node := range ast.Preorder(root) {
		if identifier, ok := node.(*ast.Ident); ok {
			s[strings.ToLower(identifier.Name)] = true
		}
	}
}

// dropUnusedFunctions removes the unused functions from the files of a library package. A function is used if its name
// is in wanted, or appears in another declaration that is kept. Methods, types, constants and variables are always
// kept.
func dropUnusedFunctions(files []*ast.File, wanted nameSet) {
	named := maps.Clone(wanted)
	needed := func(declaration ast.Decl) bool {
		f, ok := declaration.(*ast.FuncDecl)
		isFunction := ok && f.Recv == nil
		return !isFunction || named.has(f.Name.Name)
	}
	kept := map[ast.Decl]bool{}
	for grew := true; grew; {
		grew = false
		for _, file := range files {
			for _, declaration := range file.Decls {
				if !kept[declaration] && needed(declaration) {
					kept[declaration] = true
					named.addAll(declaration)
					grew = true
				}
			}
		}
	}
	for _, file := range files {
		file.Decls = slices.DeleteFunc(file.Decls, func(d ast.Decl) bool { return !kept[d] })
	}
}
