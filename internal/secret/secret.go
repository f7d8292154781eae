// Package secret masks the values of secret-looking variables in output, since
// logs get exported and committed.
package secret

import (
	"bytes"
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
)

// minLength keeps values such as 1 and true from blanking out a log.
const minLength = 6

// Masker replaces secrets with the names of their variables.
type Masker struct{ secrets []secret }

type secret struct{ name, value string }

// NewMasker takes NAME=value entries.
func NewMasker(env []string) *Masker {
	m := &Masker{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		m.addPasswords(name, value)
		// A variable such as SSH_AUTH_SOCK or KEY_FILE holds a place, not a secret.
		if looksSecret(name) && (!filepath.IsAbs(value) || !fsutil.Exists(value)) {
			// Line by line, since output is streamed and cut by lines.
			for line := range strings.Lines(value) {
				m.add(name, strings.TrimSpace(line))
			}
		}
	}
	slices.SortFunc(m.secrets, func(a, b secret) int { return len(b.value) - len(a.value) })
	return m
}

// addPasswords takes the password of each URL in a value. url.Parse would refuse one with a # or a / in it.
func (m *Masker) addPasswords(name, value string) {
	if !strings.Contains(value, "@") {
		return
	}
	for _, match := range userInfo().FindAllStringSubmatch(value, -1) {
		password := cmp.Or(match[1], match[2])
		decoded, _ := url.PathUnescape(password)
		m.add(name, password)
		m.add(name, decoded)
	}
}

// userInfo matches a URL's password, which a port and a path are not, or the token that stands for a web user.
var userInfo = words.Pattern(`://[^\s:/]*:(\d*[^\s\d/]\S*?|\d+)@[^\s@/]*(?:[\s/]|$)|https?://([^\s:/@]+)@`)

func (m *Masker) add(name, value string) {
	if len(value) >= minLength {
		m.secrets = append(m.secrets, secret{name, value})
	}
}

func looksSecret(name string) bool {
	name = strings.ToUpper(name)
	isInName := func(word string) bool { return strings.Contains(name, word) }
	isWord := func(part string) bool { return slices.Contains(secretWords, part) }
	parts := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(secretStems, isInName) || name != "PWD" && slices.ContainsFunc(parts, isWord)
}

// A stem counts anywhere in a variable's name, and a word only on its own.
var (
	secretStems = strings.Fields("TOKEN SECRET PASSWORD PASSWD PASSPHRASE CREDENTIAL APIKEY PRIVATEKEY ACCESSKEY")
	secretWords = strings.Fields("KEY KEYS PASS PWD PAT AUTH AUTHORIZATION BEARER JWT COOKIE DSN WEBHOOK")
)

// Mask returns the text with each secret replaced.
func (m *Masker) Mask(text []byte) []byte {
	for _, s := range m.secrets {
		if bytes.Contains(text, []byte(s.value)) {
			text = bytes.ReplaceAll(text, []byte(s.value), []byte("[masked "+s.name+"]"))
		}
	}
	return text
}

// MaskAroundCut masks two texts between which some was dropped, and trims the
// halves of a secret that the cut went through.
func (m *Masker) MaskAroundCut(head, tail []byte) ([]byte, []byte) {
	head, tail = m.Mask(head), m.Mask(tail)
	end, start := len(head), 0
	for _, s := range m.secrets {
		for n := 1; n < len(s.value); n++ {
			if bytes.HasSuffix(head, []byte(s.value[:n])) {
				end = min(end, len(head)-n)
			}
			if bytes.HasPrefix(tail, []byte(s.value[n:])) {
				start = max(start, len(s.value)-n)
			}
		}
	}
	return head[:end], tail[start:]
}

// Dotenv returns the NAME=value entries of a .env file.
func Dotenv(text string) []string {
	var entries []string
	for text = string(textfile.Decode([]byte(text))); text != ""; {
		line, rest, _ := strings.Cut(text, "\n")
		name, value, ok := strings.Cut(line, "=")
		name, value = strings.TrimSpace(name), strings.TrimLeft(value, " \t")
		if ok && !strings.HasPrefix(name, "#") && strings.TrimSpace(value) != "" {
			if quote := value[:1]; quote == `"` || quote == "'" { // it may run over lines, as a key does
				value, rest, _ = strings.Cut(text[len(line)-len(value)+1:], quote)
				if quote == `"` {
					value = strings.ReplaceAll(value, `\n`, "\n")
				}
			} else {
				value, _, _ = strings.Cut(strings.TrimSpace(value), " #")
			}
			entries = append(entries, strings.TrimPrefix(name, "export ")+"="+value)
		}
		text = rest
	}
	return entries
}
