// Package envelope signs and verifies DSSE envelopes with SSH keys. As in git,
// ssh-keygen does the cryptography, so every kind of key and agent works.
package envelope

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

const (
	// payloadType says that the payload is an in-toto statement.
	payloadType = "application/vnd.in-toto+json"
	// MaxSize is the length of the longest line that [Parse] reads.
	MaxSize = 1 << 20
)

// Envelope is a payload and one signature.
type Envelope struct {
	Payload []byte
	// signature is as ssh-keygen -Y sign writes it.
	signature []byte
}

type stored struct {
	PayloadType string            `json:"payloadType"`
	Payload     string            `json:"payload"`
	Signatures  []storedSignature `json:"signatures"`
}

type storedSignature struct {
	Sig string `json:"sig"`
}

// String returns the envelope as one line of JSON.
func (e Envelope) String() string {
	encode := base64.StdEncoding.EncodeToString
	line, _ := json.Marshal(stored{payloadType, encode(e.Payload), []storedSignature{{encode(e.signature)}}})
	return string(line)
}

// Parse reads an envelope. Its payload is anybody's word until [Signers.Verify] has passed.
func Parse(line string) (Envelope, error) {
	if len(line) > MaxSize {
		return Envelope{}, errors.New("it is larger than the limit of 1 MiB")
	}
	var found stored
	switch err := json.Unmarshal([]byte(line), &found); {
	case err != nil:
		return Envelope{}, errors.New("it is no DSSE envelope")
	case found.PayloadType != payloadType:
		return Envelope{}, errors.New("it holds no in-toto statement")
	case len(found.Signatures) != 1:
		return Envelope{}, fmt.Errorf("it has %d signatures instead of one", len(found.Signatures))
	}
	payload, payloadErr := decode(found.Payload)
	signature, err := decode(found.Signatures[0].Sig)
	if err := cmp.Or(payloadErr, err); err != nil {
		return Envelope{}, err
	}
	return Envelope{payload, signature}, nil
}

// decode takes both alphabets of base64, as DSSE requires.
func decode(text string) ([]byte, error) {
	return base64.StdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/").Replace(text))
}

// signed returns the bytes that a signature covers: DSSE's pre-authentication encoding.
func signed(payload []byte) []byte {
	return fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(payloadType), payloadType, len(payload), payload)
}
