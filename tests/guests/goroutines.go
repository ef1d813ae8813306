// Goroutines whose stacks grow, shrink, are preempted and panic. Each mark prints the return
// addresses that Go's runtime finds, innermost first, and then calls main.marked.
//
// With an argument it goes on for ever.
package main

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"
)

var (
	sink     int
	nowhere  *int
	stop     atomic.Bool
	spinning atomic.Bool
	printing sync.Mutex
	done     = make(chan bool)
	numbers  = make(chan int)
)

//go:noinline
func marked() {}

//go:noinline
func mark() {
	var pcs [64]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs[:])])
	printing.Lock()
	print("callers")
	// An inlined function has no Func, and shares a machine frame with its caller.
	for fresh, more := true, true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if fresh {
			print(" ", frame.PC)
		}
		fresh = frame.Func != nil
	}
	println()
	marked()
	printing.Unlock()
}

//go:noinline
func descend(depth int, atBottom func()) int {
	var room [100]int
	room[depth] = depth
	if depth == 0 {
		atBottom()
		return room[sink&1]
	}
	below := descend(depth-1, atBottom)
	if depth%8 == 0 {
		mark()
	}
	return below + room[sink&1]
}

func produce() {
	for i := 0; i < 3; i++ {
		descend(4*i, func() { numbers <- i })
	}
	close(numbers)
}

func consume() {
	for depth := range numbers {
		descend(depth, mark)
	}
	done <- true
}

// It makes no call, so only a signal can take the processor from it.
//
//go:noinline
func spin() {
	for spinning.Store(true); !stop.Load(); {
	}
}

func preempted() {
	descend(2, spin)
	mark()
	done <- true
}

//go:noinline
func fault() { sink = *nowhere }

//go:noinline
func recovers(fails func()) {
	defer func() {
		mark()
		recover()
	}()
	descend(3, fails)
}

func shrinks() {
	descend(24, mark)
	descend(1, runtime.GC)
	mark()
	done <- true
}

func exits() {
	defer func() {
		mark()
		done <- true
	}()
	descend(1, runtime.Goexit)
}

func round() {
	runtime.GOMAXPROCS(2)
	descend(16, mark)

	numbers = make(chan int)
	go produce()
	go consume()
	<-done

	stop.Store(false)
	spinning.Store(false)
	go preempted()
	for !spinning.Load() {
		runtime.Gosched()
	}
	runtime.GOMAXPROCS(1) // This stops every goroutine first.
	stop.Store(true)
	<-done

	recovers(fault)
	recovers(func() { panic("on purpose") })
	mark()

	go shrinks()
	<-done
	go exits()
	<-done
}

func main() {
	for round(); len(os.Args) > 1; {
		round()
	}
}
