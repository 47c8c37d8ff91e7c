package isa

import _ "github.com/cellbench/cellbench/internal/platform" // an int must hold any 32-bit word
