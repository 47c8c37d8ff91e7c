package load

import (
	"go/ast"
	"maps"
	"slices"
	"strings"
)

// A nameSet has identifiers, whatever their case, so that the type checker can still suggest the right one.
type nameSet map[string]bool

func (s nameSet) has(name string) bool { return s[strings.ToLower(name)] }

// addAll adds every identifier in some syntax.
func (s nameSet) addAll(root ast.Node) {
	for node := range ast.Preorder(root) {
		if identifier, ok := node.(*ast.Ident); ok {
			s[strings.ToLower(identifier.Name)] = true
		}
	}
}

// dropUnusedFunctions removes from a package's files each function that neither its importer, nor any declaration that
// stays, has the name of.
func dropUnusedFunctions(files []*ast.File, importer nameSet) {
	named := maps.Clone(importer)
	unused := func(declaration ast.Decl) bool {
		f, ok := declaration.(*ast.FuncDecl)
		return ok && f.Recv == nil && !named.has(f.Name.Name)
	}
	kept := map[ast.Decl]bool{}
	for grew := true; grew; {
		grew = false
		for _, file := range files {
			for _, declaration := range file.Decls {
				if !kept[declaration] && !unused(declaration) {
					kept[declaration] = true
					named.addAll(declaration)
					grew = true
				}
			}
		}
	}
	for _, file := range files {
		file.Decls = slices.DeleteFunc(file.Decls, unused)
	}
}
