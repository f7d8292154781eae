package envelope

import (
	"bytes"
	"strings"
	"testing"
)

func TestTheSignedBytesAreThoseOfDSSE(t *testing.T) {
	const want = "DSSEv1 28 application/vnd.in-toto+json 4 é \n"
	if got := string(signed([]byte("é \n"))); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestParseNamesWhatIsWrong(t *testing.T) {
	good := Envelope{[]byte("{}"), []byte("signature")}.String()
	for line, want := range map[string]string{
		"":                 "no DSSE envelope",
		good[:len(good)-1]: "no DSSE envelope",
		strings.Replace(good, "in-toto", "other", 1):     "no in-toto statement",
		strings.Replace(good, `[{`, `[{"sig":""},{`, 1):  "2 signatures",
		strings.Replace(good, `"sig":"`, `"sig":"!`, 1):  "illegal base64",
		strings.Replace(good, `load":"`, `load":"!!`, 1): "illegal base64",
		good + strings.Repeat(" ", MaxSize-len(good)+1):  "larger than the limit",
	} {
		if _, err := Parse(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.100s: got %v, want %q", line, err, want)
		}
	}
}

// FuzzParse holds that what is read can be written as one line, which reads the same.
func FuzzParse(f *testing.F) {
	f.Add(Envelope{[]byte(`{"a":"???>>>"}`), []byte("-----BEGIN SSH SIGNATURE-----\n")}.String())
	f.Add(`{"payloadType":"application/vnd.in-toto+json","payload":"-_-_","signatures":[{"keyid":"k","sig":""}]}`)
	f.Add(`{"payloadType":"application/vnd.in-toto+json","signatures":[null]}`)
	f.Fuzz(func(t *testing.T, line string) {
		first, err := Parse(line)
		if err != nil || len(first.String()) > MaxSize {
			return
		}
		again, err := Parse(first.String())
		same := bytes.Equal(again.Payload, first.Payload) && bytes.Equal(again.signature, first.signature)
		if err != nil || !same || strings.ContainsAny(first.String(), "\r\n") {
			t.Errorf("%q became %q: %v", line, first, err)
		}
	})
}
