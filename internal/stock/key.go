package stock

import (
	"bytes"
	"encoding/base64"
	"slices"

	"github.com/preflight/preflight/internal/words"
)

const (
	// bodyWindow is how far after a header its body may start. Comments may come first.
	bodyWindow = 1024
	// minRun is the length of the shortest stretch that is taken for a key's bytes.
	minRun = 32
)

// keyForm is a way to write a private key.
type keyForm struct {
	name string
	// anchor is text that each such key has.
	anchor string
	// holds is given what is before and after the anchor.
	holds func(before, after []byte) bool
}

func plainForms() []keyForm {
	return []keyForm{
		{"a private key", "PRIVATE KEY", isArmored},
		{"an OpenVPN key", "OpenVPN Static key V1", isArmored},
		{"a PuTTY private key", "Private-Lines: ", func(_, after []byte) bool { return hasRandomRun(window(after)) }},
		{"an age private key", "AGE-SECRET-KEY-", func(_, after []byte) bool { return ageKey().Match(window(after)) }},
	}
}

var (
	headerStart = words.Pattern(`BEGIN [A-Z0-9 ]{0,40}$`)
	// wholeBlock is a header's end, lines of base64 and a footer.
	wholeBlock = words.Pattern(`^[A-Z -]*\r?\n((?:[ \t]*[A-Za-z0-9+/]{4,}=*[ \t]*\r?\n)+)[ \t]*-+ ?END `)
	base64Run  = words.Pattern(`[A-Za-z0-9+/]{32,}(\.\.\.|…)?`)
	ageKey     = words.Pattern(`^(PQ-)?1[02-9AC-HJ-NP-Z]{58}`)
)

// Keys finds private keys. A header without a body, as in code that parses keys, is none.
func Keys(text []byte) []Fault {
	// Kubernetes keeps a PEM file in base64, where it always starts the same.
	encoded := keyForm{"a private key in base64", "LS0tLS1CRUdJTi", isEncoded}
	return findKeys(text, append(plainForms(), encoded))
}

func findKeys(text []byte, forms []keyForm) []Fault {
	var faults []Fault
	for _, form := range forms {
		for offset := 0; len(faults) < maxFaults; {
			found := bytes.Index(text[offset:], []byte(form.anchor))
			if found < 0 {
				break
			}
			start := offset + found
			offset = start + len(form.anchor)
			if form.holds(text[:start], text[offset:]) {
				faults = append(faults, Fault{lineAt(text, start), form.name + " starts here"})
			}
		}
	}
	slices.SortStableFunc(faults, func(a, b Fault) int { return a.Line - b.Line })
	return slices.Compact(faults)
}

func window(text []byte) []byte { return text[:min(len(text), bodyWindow)] }

// isArmored reports whether a header has a body, be it in a string with escapes, quotes or indents.
func isArmored(before, after []byte) bool {
	if !headerStart().Match(before[max(0, len(before)-50):]) {
		return false
	}
	body := window(after)
	if block := wholeBlock().FindSubmatch(body); block != nil {
		// XXXX stands in for a key.
		lines := bytes.TrimSpace(block[1])
		return len(bytes.Trim(lines, string(lines[:1])+" \t\r\n=")) > 0
	}
	for _, end := range []string{"-END ", "- END ", "-BEGIN "} {
		body, _, _ = bytes.Cut(body, []byte(end))
	}
	return hasRandomRun(body)
}

// hasRandomRun reports whether a text has encoded bytes, as opposed to a long name, a path or a key that is cut short.
func hasRandomRun(text []byte) bool {
	return slices.ContainsFunc(base64Run().FindAll(text, -1), func(run []byte) bool {
		if bytes.HasSuffix(run, []byte("...")) || bytes.HasSuffix(run, []byte("…")) {
			return false
		}
		capitals := countWithin(run, 'A', 'Z')
		hasLetters := 4*capitals >= len(run) && countWithin(run, 'a', 'z') > 0
		isBase64 := hasLetters && (countWithin(run, '0', '9') > 0 || len(run) >= 2*minRun)
		// OpenVPN writes lines of 32 hex digits, and an escaped line ending adds its n.
		isHex := len(run) <= minRun+1 && len(bytes.Trim(run, "n0123456789abcdef")) == 0
		return isBase64 || isHex
	})
}

func countWithin(text []byte, low, high byte) (count int) {
	for _, c := range text {
		if low <= c && c <= high {
			count++
		}
	}
	return count
}

func isEncoded(_, after []byte) bool {
	encoded := append([]byte("LS0tLS1CRUdJTi"), window(after)...)
	// What comes before the first byte that is no base64 is still decoded.
	decoded, _ := base64.StdEncoding.AppendDecode(nil, encoded)
	return len(findKeys(decoded, plainForms())) > 0
}
