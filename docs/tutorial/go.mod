module example.com/tutorial

go 1.26.8

require github.com/cellbench/cellbench v0.0.0

require (
	github.com/agnivade/levenshtein v1.2.2 // indirect
	github.com/google/pprof v0.0.0-20261118010117-084b33a85f63 // indirect
	github.com/pelletier/go-toml/v2 v2.4.3 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.44.0 // indirect
)

replace github.com/cellbench/cellbench => ../..
