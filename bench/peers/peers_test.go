package main

import (
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Each peer has a build tag, and compiles only where its library is installed. This test checks the Go of every peer
// without the libraries, so that a change elsewhere cannot break one unnoticed.
func TestEveryPeerTypeChecks(t *testing.T) {
	positions := token.NewFileSet()
	config := types.Config{Importer: importer.ForCompiler(positions, "source", nil), FakeImportC: true}
	for _, tag := range peerTags(t) {
		context := build.Default
		context.BuildTags = []string{tag}
		context.CgoEnabled = true
		peer, err := context.ImportDir(".", 0)
		if err != nil {
			t.Fatal(err)
		}
		var files []*ast.File
		for _, name := range slices.Concat(peer.GoFiles, peer.CgoFiles) {
			file, err := parser.ParseFile(positions, name, nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			files = append(files, file)
		}
		config.Error = func(err error) {
			aboutC := strings.Contains(err.Error(), "invalid type") // FakeImportC leaves the types of C unknown
			if !aboutC {
				t.Errorf("with the tag %s: %v", tag, err)
			}
		}
		_, _ = config.Check("main", positions, files, nil) // config.Error has seen every error
	}
}

// peerTags returns the build tag of each file that has exactly one.
func peerTags(t *testing.T) (tags []string) {
	loneTag := regexp.MustCompile(`^//go:build (\w+)\r?\n`)
	names, _ := filepath.Glob("*.go") // the pattern is valid
	for _, name := range names {
		source, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if match := loneTag.FindSubmatch(source); match != nil {
			tags = append(tags, string(match[1]))
		}
	}
	if len(tags) == 0 {
		t.Fatal("no file has a build tag")
	}
	return tags
}
