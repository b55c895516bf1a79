package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// gcPercent is by how much the heap grows between collections, after the first.
var gcPercent atomic.Int32

// postponeGarbageCollection spares a command the collections that a small heap would start with. Most commands
// are one burst of analysis, and nearly all that they allocate early on is still in use at the end.
func postponeGarbageCollection() {
	const firstCollection = 96 << 20
	if userTunesGC() {
		return
	}
	gcPercent.Store(100)
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstCollection)
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		debug.SetGCPercent(int(gcPercent.Load()))
		debug.SetMemoryLimit(math.MaxInt64)
	}, struct{}{})
}

// collectGarbageAt sets by what percentage the heap grows between collections, unless the user has.
func collectGarbageAt(percent int32) {
	if !userTunesGC() {
		gcPercent.Store(percent)
		debug.SetGCPercent(int(percent))
	}
}

func userTunesGC() bool { return os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" }
