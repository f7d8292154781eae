package english

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Stem drops the common endings of a word in lower case. It need only be the same for the forms of one word.
func Stem(word string) string {
	switch word {
	case "maximum", "minimum":
		return word[:3]
	case "https", "windows", "news", "redis", "note", "notes", "noted", "none", "staging", "string":
		// Without their endings these would be other words.
		return word
	}
	switch n := len(word); {
	case n < 4 || !IsLetters(word):
		return word
	case n > 4 && EndsIn(word, "ies", "ied"):
		return word[:n-3] + "y"
	case word[n-1] == 's' && !EndsIn(word, "ss", "us"):
		word = word[:n-1]
	}
	for _, ending := range [...]string{"ing", "ed", "ion", "e"} {
		if cut, ok := strings.CutSuffix(word, ending); ok && len(cut) >= 3 && (ending != "ed" || cut[len(cut)-1] != 'e') {
			word = cut
			break
		}
	}
	if n := len(word); n > 3 && word[n-1] == word[n-2] && word[n-1] < utf8.RuneSelf {
		return word[:n-1]
	}
	return word
}

// IsFiller reports whether a word in lower case is an article, an auxiliary, a pronoun or the like.
func IsFiller(word string) bool {
	switch word {
	case "a", "an", "the", "this", "that", "these", "those", "it", "its", "their", "they", "i", "we", "my", "which",
		"is", "are", "was", "were", "be", "been", "being", "has", "have", "do", "does",
		"must", "shall", "should", "will", "can", "may", "then", "also", "and", "or", "as", "so",
		"of", "to", "in", "on", "at", "by", "for", "from", "with", "into", "via":
		return true
	}
	return false
}

// IsNegation reports whether a word in lower case says no.
func IsNegation(word string) bool {
	switch word {
	case "no", "not", "never", "cannot", "without", "none", "nor", "neither":
		return true
	}
	return false
}

// ContainsAny reports whether a text holds one of some strings.
func ContainsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// EndsIn reports whether a text ends in one of some strings.
func EndsIn(text string, ends ...string) bool {
	return slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(text, end) })
}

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
	unit = strings.TrimSuffix(unit, "s")
	if unit == "byte" || len(unit) < 2 {
		return Size{}, unit == "byte"
	}
	for i, prefix := range [...]string{"kilo", "mega", "giga", "tera"} {
		rest := unit[1:]
		if unit[0] == prefix[0] && (rest == "b" || rest == "ib" || rest == "i" || unit == prefix+"byte") {
			return Size{i + 1, rest == "ib" || rest == "i"}, true
		}
	}
	return Size{}, false
}

// NumberWords are the numbers from 1 that may be spelt out, in order, as [AnyOf] and a pattern take them.
const NumberWords = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"

var numbers = strings.Split("zero|"+NumberWords, "|")

// SpeltNumber returns the value of a lower-case word from "zero" to "twelve", or -1.
func SpeltNumber(word string) int { return slices.Index(numbers, word) }

// Unit returns the unit in which an amount is compared, and how many thousandths of it the written one is.
// Sizes are not converted, since a kB is 1000 or 1024 bytes, nor are months, which differ in length.
func Unit(word string) (unit string, thousandths int64) {
	lower := strings.ToLower(word)
	if length := Milliseconds(lower); length > 0 {
		return "s", length
	}
	if size, ok := ReadSize(lower); ok {
		// Mb is a megabit, and mb a careless megabyte.
		if word[0] < 'a' && strings.HasSuffix(strings.TrimSuffix(word, "s"), "b") {
			return fmt.Sprint(size, "bit"), 1000
		}
		return fmt.Sprint(size, "B"), 1000
	}
	switch lower {
	case "month", "months":
		return "month", 1000
	case "year", "years":
		return "month", 12_000
	case "%", "percent":
		return "%", 1000
	case "rps", "qps", "fps", "px", "hz", "µs", "ns":
		return lower, 1000
	}
	return "", 0
}

// IsUnit reports whether [Unit] knows a word.
func IsUnit(word string) bool {
	unit, _ := Unit(word)
	return unit != ""
}

// IsPeriod reports whether a word is a unit of time.
func IsPeriod(word string) bool {
	unit, _ := Unit(word)
	return unit == "s" || unit == "month"
}

// Amount is a number in the unit in which it is compared, which is empty for a count.
type Amount struct {
	Value float64
	Unit  string
}

// AmountAt reads the number that some tokens start with, and its unit. The length is 0 if there is none.
func AmountAt(tokens []Token) (amount Amount, length int) {
	if len(tokens) == 0 {
		return Amount{}, 0
	}
	value := float64(SpeltNumber(tokens[0].Lower))
	if IsDigit(tokens[0].Text[0]) {
		digits := strings.ReplaceAll(tokens[0].Text, ",", "")
		var err error
		if value, err = strconv.ParseFloat(digits, 64); err != nil || strings.Trim(digits, "0123456789.") != "" {
			return Amount{}, 0
		}
	}
	if value < 0 {
		return Amount{}, 0
	}
	if len(tokens) > 1 && !tokens[1].Apart {
		if tokens[1].Lower == "k" {
			return Amount{value * 1000, ""}, 2
		}
		if unit, thousandths := Unit(tokens[1].Text); unit != "" {
			return Amount{math.Round(value*float64(thousandths)*1000) / 1e6, unit}, 2
		}
	}
	return Amount{value, ""}, 1
}
