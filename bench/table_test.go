//go:build linux

package bench

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// series is the runs of one piece of work.
type series []sample

func (s series) median(of func(sample) time.Duration) time.Duration {
	var times []time.Duration
	for _, one := range s {
		times = append(times, of(one))
	}
	slices.Sort(times)
	return times[len(times)/2]
}

func (s series) whole() time.Duration {
	return s.median(func(s sample) time.Duration { return s.whole })
}
func (s series) hook() time.Duration { return s.median(func(s sample) time.Duration { return s.hook }) }

func repeat(times int, work func() sample) series {
	var s series
	for range sized(times, 1) {
		s = append(s, work())
	}
	return s
}

func took(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.2f s", d.Seconds())
	case d >= 10*time.Millisecond:
		return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }

func ratio(ours, theirs time.Duration) string {
	return fmt.Sprintf("%.2f", float64(ours)/float64(theirs))
}

func header(cells ...string) {
	fmt.Println()
	row(cells...)
	fmt.Println("|---|" + strings.Repeat("--:|", len(cells)-1))
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
