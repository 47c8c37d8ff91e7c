// Package hostcache offers the host processor's prefetch instruction, which Go does not.
package hostcache
