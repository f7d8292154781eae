package config

import "time"

// Attest says whose signed passes count, and for how long.
type Attest struct {
	// Signers is the path of an allowed-signers file, and Revoked that of a list of revoked keys.
	Signers, Revoked string
	// Expiry is how long after its run a signed pass counts.
	Expiry time.Duration
	// OnPush has the push hook sign and publish the passes of what is pushed.
	OnPush bool
}

func (c *Config) readAttest(table value) {
	table.read(fields{
		"signers": func(v value) { c.Attest.Signers = v.pathBelowRoot(v.string()) },
		"revoked": func(v value) { c.Attest.Revoked = v.pathBelowRoot(v.string()) },
		"expiry":  func(v value) { c.Attest.Expiry = v.duration() },
		"on_push": func(v value) { c.Attest.OnPush = v.bool() },
	})
}

// checkSharing refuses to share what no signed pass could stand in for.
func (c *Criterion) checkSharing(entry value) {
	switch {
	case !c.Share:
	case !c.Cache:
		entry.fail("has share = true, but cache = false lets no pass stand in for a run", "remove one of the two")
	case c.ofMessage:
		entry.fail("has share = true, but judges commit messages", "remove share; only passes of trees are signed")
	}
}
