// Package words reads and writes counts, lists, sizes, times and suggestions as people do.
package words

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Count returns "1 file" or "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, isCriterion := strings.CutSuffix(noun, "criterion"); isCriterion {
		return fmt.Sprintf("%d %scriteria", n, stem)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List names the first few items and counts the rest.
func List(items []string) string {
	const most = 3
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}

// Size returns a number of bytes in a fitting unit.
func Size(bytes int64) string {
	value, units := float64(bytes)/1024, []string{"KiB", "MiB", "GiB"}
	for value >= 1024 && len(units) > 1 {
		value, units = value/1024, units[1:]
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + " " + units[0]
}

// Duration rounds a length of time to what a person cares about.
func Duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return d.Round(100 * time.Millisecond).String()
	case d < time.Hour && d.Round(time.Second)%time.Minute != 0:
		return d.Round(time.Second).String()
	}
	return strings.Replace(strings.TrimSuffix(d.Round(time.Minute).String(), "0s"), "h0m", "h", 1)
}

// Ago says how old something is, in one unit.
func Ago(age time.Duration) string {
	switch {
	case age < time.Minute:
		return fmt.Sprintf("%ds ago", max(0, int(age.Seconds())))
	case age < time.Hour:
		return fmt.Sprintf("%dm ago", int(age.Minutes()))
	case age < 48*time.Hour:
		return fmt.Sprintf("%dh ago", int(age.Hours()))
	}
	return fmt.Sprintf("%dd ago", int(age.Hours()/24))
}

// Clip shortens text to at most limit bytes and an ellipsis, at a character's edge.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "..."
}

// ParseDuration reads a length of time as the configuration writes it: "90s", "2m", "1h30m" or "7d".
func ParseDuration(text string) (time.Duration, error) {
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	if count, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(count, 10, 16); err == nil {
			return time.Duration(days) * 24 * time.Hour, nil
		}
	}
	return time.ParseDuration(text)
}

// Stopped starts the reason of a claim that another's failure has kept from running.
const Stopped = "the run stopped at its first failure, "

// NotInOnly is the reason of a claim that --only has left out.
const NotInOnly = "not in --only"
