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
	file := func(into *string) func(value) {
		return func(v value) {
			*into = v.relativePath(v.string())
			if *into == "." {
				v.fail("names the whole repository", "name the file that lists the keys")
			}
		}
	}
	table.read(fields{
		"signers": file(&c.Attest.Signers),
		"revoked": file(&c.Attest.Revoked),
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
