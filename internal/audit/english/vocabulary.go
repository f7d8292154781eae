package english

import (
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
		if cut, ok := strings.CutSuffix(word, ending); ok && len(cut) >= 3 && !strings.HasSuffix(word, "eed") {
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

// milliseconds returns the length of a unit of time, in lower case, or 0 for any other word.
// Months and years have no one length, and "m" may be a metre.
func milliseconds(unit string) int64 {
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

var numbers = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")

// SpeltNumber returns the value of a lower-case word from "zero" to "twelve", or -1.
func SpeltNumber(word string) int { return slices.Index(numbers, word) }

// Unit returns the unit in which an amount is compared, and how many thousandths of it the written one is.
// Sizes are not converted, since a kB is 1000 or 1024 bytes, nor are months, which differ in length.
func Unit(word string) (unit string, thousandths int64) {
	lower := strings.ToLower(word)
	if length := milliseconds(lower); length > 0 {
		return "s", length
	}
	if size := strings.TrimSuffix(lower, "s"); size == "byte" {
		return "B", 1000
	} else if len(size) > 1 && strings.ContainsAny(size[:1], "kmgt") {
		prefix := strings.ToUpper(size[:1])
		switch rest := size[1:]; {
		case rest == "b" && word[0] < 'a' && word[1] == 'b':
			// Mb is a megabit, and mb a careless megabyte.
			return prefix + "bit", 1000
		case rest == "b", len(rest) == 7 && strings.HasSuffix(rest, "byte"):
			return prefix + "B", 1000
		case rest == "ib", rest == "i":
			return prefix + "iB", 1000
		}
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
		value, err = strconv.ParseFloat(digits, 64)
		if err != nil || strings.Trim(digits, "0123456789.") != "" {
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

// Rough converts sizes to bytes, and months to seconds. Compare such amounts with [Amount.Near].
func (a Amount) Rough() Amount {
	switch {
	case a.Unit == "month":
		return Amount{a.Value * 365 / 12 * 86_400, "s"}
	case len(a.Unit) > 1 && strings.HasSuffix(a.Unit, "B"):
		return Amount{a.Value * math.Pow(1024, float64(1+strings.Index("KMGT", a.Unit[:1]))), "B"}
	}
	return a
}

// Near reports whether two rough amounts may be the same, as 1 GB and 1000 MB are, or a month and 30 days.
func (a Amount) Near(b Amount) bool {
	inexact := a.Unit == "B" || a.Unit == "s" && a.Value >= 28*86_400
	return a == b || inexact && a.Unit == b.Unit && math.Abs(a.Value-b.Value) < 0.05*max(a.Value, b.Value)
}
