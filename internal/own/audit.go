package own

// The audit's report and state, which any run of it rewrites. Only their folder can be configured.
const (
	AuditReport = "product-audit.md"
	AuditState  = "product-audit.json"
)
