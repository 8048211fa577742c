package cli

import (
	"runtime"
	"runtime/debug"
)

// Go first collects garbage when the heap reaches 4 MB times GOGC/100.
const percentFor16MB = 400

// postponeGC lets the heap reach 16 MB before garbage is collected. A small install ends
// before that, and saves a quarter of its instructions. From the first collection on the
// usual setting applies, so a large command takes no more memory than it would have.
func postponeGC() {
	usual := debug.SetGCPercent(percentFor16MB)
	afterNextGC(func() { debug.SetGCPercent(usual) })
}

// afterNextGC attaches do to a piece of garbage, since Go has no hook for a collection.
func afterNextGC(do func()) {
	garbage := new([64]byte) // a tiny object shares its block, and may never be freed
	runtime.AddCleanup(garbage, func(do func()) { do() }, do)
}
