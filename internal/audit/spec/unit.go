package spec

import (
	"slices"
	"strings"
)

// Milliseconds returns the length of a unit of time, in lower case, or 0 for any other word.
// Months and years have no one length, and "m" may be a metre.
func Milliseconds(unit string) int64 {
	switch unit {
	case "ms", "msec", "millis", "millisecond", "milliseconds":
		return 1
	case "s", "sec", "secs", "second", "seconds":
		return 1000
	case "min", "mins", "minute", "minutes":
		return 60_000
	case "h", "hr", "hrs", "hour", "hours":
		return 3_600_000
	case "d", "day", "days":
		return 86_400_000
	case "week", "weeks":
		return 604_800_000
	}
	return 0
}

// Size is a unit of data, such as MB.
type Size struct {
	// Power is 0 for a byte, 1 for a kilobyte, and so on.
	Power int
	// Binary is set if it can only be a power of 1024, as MiB.
	Binary bool
}

// ReadSize reads a unit of data, in lower case.
func ReadSize(unit string) (size Size, ok bool) {
	if unit = strings.TrimSuffix(unit, "s"); unit == "byte" || len(unit) < 2 {
		return Size{}, unit == "byte"
	}
	for i, prefix := range [...]string{"kilo", "mega", "giga", "tera"} {
		if rest := unit[1:]; unit[0] == prefix[0] && (rest == "b" || rest == "ib" || rest == "i" || unit == prefix+"byte") {
			return Size{i + 1, rest == "ib" || rest == "i"}, true
		}
	}
	return Size{}, false
}

// SpeltNumber returns the value of a lower-case word from "zero" to "twelve", or -1.
func SpeltNumber(word string) int {
	return slices.Index([]string{"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"}, word)
}
