module github.com/cellbench/cellbench/bench/peers

go 1.26.8

require github.com/cellbench/cellbench v0.0.0

require golang.org/x/sys v0.50.0 // indirect

replace github.com/cellbench/cellbench => ../..
