// Package timeskip puts unmodified Go programs on the virtual clock of a synctest bubble.
//
// It rests on two habits of the Go runtime on Linux:
//
//   - It reads the time by calling clock_gettime in the vDSO, the small library that the
//     kernel maps into every process. vdso_linux.go replaces that function with one that
//     returns a stored number. So the program's clock stands still until it is set.
//   - With nothing to do, it waits for its next timer in one epoll_pwait, whose timeout
//     /proc shows. threads_linux.go reads there whether the program is asleep, and until
//     when. A signal ends the wait, and the runtime looks at its timers again.
//
// A program that is asleep may still have something on its way to it, or from it. So every
// byte between it and the bubble is carried by Group.Exchange, which the owner of the clock
// calls. Inside the bubble a connection is only a pair of buffers, and a goroutine that
// waits on one counts as blocked. All is idle when the bubble is, the programs are asleep,
// and an exchange moves nothing.
package timeskip
