// Package bench measures rollcheck against its goals for speed and memory. Run it
// with "make bench"; docs/performance.md gives the method and the figures.
package bench
