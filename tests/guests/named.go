// Prints the frames that Go's own runtime finds above a call of mark, inlined ones among them.
package main

import "runtime"

var pcs [16]uintptr

//go:noinline
func mark() int { return runtime.Callers(2, pcs[:]) }

func inner() int { return mark() }

type shop struct{}

//go:noinline
func (*shop) work() int { return inner() }

func main() {
	frames := runtime.CallersFrames(pcs[:new(shop).work()])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		println(frame.Function, frame.File, frame.Line)
	}
}
