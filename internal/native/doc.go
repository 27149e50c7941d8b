// Package native is everything that the runtime needs from the processor and the
// kernel. It holds all assembly and nearly all use of unsafe.
//
// Start at [Thread.Enter], which runs compiled code on a guest stack and hands each
// [Event] to a [Server] on the goroutine's own stack.
//
//	host.go                      what the process can do, and so which substitutes it needs
//	thread.go, stubs*            guest stacks, and the crossings to and from them
//	gate.go, shortcut*           a lock without atomic instructions, and the quickest call
//	signal_linux*                faults, interrupts and dumps of goroutines
//	watchdog_linux.go            interrupts that do not depend on Go's own
//	code.go, executable_*        the arena that holds all code, and each system's way to run it
//	calls_*                      the stubs of functions, and calls that change their target
//	publish_*                    what makes new code visible to arm64's processors
//	region.go, image.go          contexts and linear memories
//	huge.go                      when huge pages are worth taking
//	usage.go                     what is reserved and pooled, for tests of leaks
//	bulk_*                       memory.copy and memory.fill
//	os_*.go                      the system calls behind all of these
//
// # Preemption
//
// With [Abilities.Signals], guest code never polls. When a signal finds it running, the handler makes it call
// a stub that saves every register and raises [Interrupted]. Serving that event is
// ordinary Go code, which is where the scheduler and the collector get their turn.
// Go's own preemption signal serves for this; so does a private one, which
// [Thread.Interrupt] and the watchdog send.
package native
