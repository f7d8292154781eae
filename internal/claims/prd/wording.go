package prd

import (
	"regexp"
	"strings"

	"github.com/preflight/preflight/internal/words"
)

// In these patterns a space also stands for a hyphen.
var (
	// Phrases that borrow a security word for something else.
	harmless = wording(`dependency injection|(?:fault|failure|error|latency|chaos|constructor|context) injection|` +
		`(?:circular|cyclic) dependenc\w+|dependency (?:cycle|graph|direction|order|array|inversion)s?|` +
		`(?:task|job|step|story) dependenc\w+|dependenc\w+ between|social security|secret santa`)

	security = wording(`secur(?:e|ed|ely|ity)|insecure|vulnerab\w+|cves?|owasp|exploit\w*|` +
		`attack(?:s|ers?)?|malicious|untrusted|` +
		// Input.
		`input validation|validat\w+ (?:\w+ ){0,3}(?:inputs?|payloads?|uploads?|parameters)|` +
		`(?:inputs?|payloads?|uploads?|parameters) (?:\w+ ){0,3}(?:validat\w+|rejected|escaped)|` +
		`(?:invalid|malformed|oversized) (?:\w+ )?(?:inputs?|payloads?|requests?|uploads?)|(?:un)?saniti[sz]\w+|` +
		`(?:path|directory) traversal|` +
		// Auth.
		`auth[nz]?|(?:un|re)?authenticat\w+|(?:un)?authori[sz]\w+|oauth\d?|oidc|saml|sso|mfa|2fa|two factor|jwts?|` +
		`rbac|access control|permissions?|privileges?|` +
		`log ?ins?|sign ins?|signin|passwords?|passphrases?|passkeys?|brute force|session (?:cookie|fixation|` +
		`hijacking|expir\w+)s?|(?:returns?|gets?|receives?|with|http|status) (?:an? )?40[13]|` +
		// Secrets.
		`secrets?|credentials?|(?:api|private|signing|ssh|access) keys?|` +
		`(?:access|refresh|bearer|session|api|reset|expired|revoked) tokens?|(?:un|de)?encrypt\w*|tls|pii|` +
		// Injection.
		`injections?|xss|csrf|ssrf|xxe|sqli|cors|cross site|parameteri[sz]ed quer\w+|` +
		// Dependencies.
		`dependenc(?:y|ies)|supply chain|sbom|(?:npm|pnpm|yarn|cargo|pip) audit|govulncheck|` +
		`third party (?:packages?|librar\w+)`)

	structural = wording(`(?:nothing|no (?:\w+ )?(?:code|files?|modules?|packages?|` +
		`class(?:es)?|components?|handlers?|layers?|crates?|functions?)) (?:\S+ ){0,6}?` +
		`(?:imports?|depends? on|references?|calls?)|` +
		`only (?:\S+ ){0,3}?(?:\S*/\S*|modules?|packages?|layers?|crates?) (?:\S+ ){0,2}?(?:imports?|depends? on|` +
		`calls?)|` +
		`(?:\S*/\S*|modules?|packages?|layers?|crates?|code|core|domain|handlers?|components?) (?:\w+ )?(?:not|` +
		`never|cannot|\w+n['’]t) (?:directly )?(?:imports?|depends? on|calls?|references?)|` +
		`(?:no|zero) (?:direct )?(?:imports?|references?|calls?) (?:of|from|to)|imports? (?:only|nothing)|` +
		`(?:only imported|imported only) (?:by|from|in)|` +
		`(?:circular|cyclic) (?:imports?|dependenc\w+|references?)|(?:import|dependency) (?:cycles?|direction)|` +
		`(?:module|package|layer|architectur\w+) boundar\w+|layering|layer violations?|dead code|duplicated? code|` +
		`code duplication|cyclomatic complexity|` +
		`(?:all|every|each) (?:\S+ ){1,3}?(?:implements?|extends?|inherits?) (?:\S+ ){0,3}?(?:interface|trait|class|` +
		`protocol)`)
)

func wording(phrases string) func() *regexp.Regexp {
	return words.Pattern(`(?i)\b(?:` + strings.ReplaceAll(phrases, " ", `(?:[\s-]+)`) + `)\b`)
}

// SecurityWord gives the words which show that a criterion is about input validation,
// auth, secrets, injection or dependencies, or "" if there are none. It knows English only.
func SecurityWord(text string) string {
	return security().FindString(harmless().ReplaceAllString(text, "…"))
}

// StructuralWord gives the words which show that a criterion is about the shape of the
// code, as "nothing in api/ imports db/" is, or "" if there are none. It knows English only.
func StructuralWord(text string) string { return structural().FindString(text) }
