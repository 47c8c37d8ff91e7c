// Cellbench reruns published Cell Broadband Engine case studies.
package main

import "github.com/cellbench/cellbench/cli"

func main() { cli.Main() }
