module github.com/cellbench/cellbench/bench/peers

go 1.26.8

require (
	github.com/cellbench/cellbench v0.0.0
	golang.org/x/sys v0.50.0
)

require (
	github.com/bep/imagemeta v1.2.1 // indirect
	golang.org/x/image v0.48.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/text v0.44.0 // indirect
	gonum.org/v1/gonum v0.17.0 // indirect
)

replace github.com/cellbench/cellbench => ../..
