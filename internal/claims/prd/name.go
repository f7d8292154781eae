package prd

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

const documentWords = `(?:prd|product requirements?(?: doc(?:ument)?)?(?: \(prd\))?|` +
	`(?:(?:feature|product|technical|tech|design) )?spec(?:ification)?|requirements(?: document)?|feature)`

var (
	titlePrefix = words.Pattern(`(?i)^[^\pL\pN]*` + documentWords + `(?:[ -]?\d+)?(?:\s*[:：—–|]\s*|\s+-\s+|` +
		`\s+for\s+|$)`)
	titleSuffix = words.Pattern(`(?i)(?:\s*[:：—–|]\s*|\s+-\s+)` + documentWords + `$|` +
		`\s+(?:\(?prd\)?|product requirements document(?: \(prd\))?)$`)
	titleKey    = words.Pattern(`(?im)^title *[:=] *(?:[>|][-+]?)?((?:.*)(?:\n +.*)*)`)
	genericName = words.Pattern(`(?i)^(?:prd|specs?|specification|readme|index|requirements?|` +
		`product[-_ ]requirements(?:[-_ ]document)?|feature|design|proposal|story|` +
		`(?:(?:success|acceptance)[-_ ])?criteria|acceptance)$`)
	deviceName = words.Pattern(`(?i)^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)`)
)

// title gives the feature's name: from the first heading, unless that is a mere section, or from the front matter.
func title(doc *markdown.Document) string {
	var candidates []string
	if i := slices.IndexFunc(doc.Blocks, func(b markdown.Block) bool { return b.Kind == markdown.Heading }); i >= 0 {
		text := markdown.Join(doc.Blocks[i].Lines).Text
		if (doc.Blocks[i].Level == 1 || titlePrefix().MatchString(text)) && !isCriteriaName(text) {
			candidates = append(candidates, text)
		}
	}
	if match := titleKey().FindStringSubmatch(doc.FrontMatter); match != nil {
		candidates = append(candidates, strings.Trim(markdown.Plain(match[1]), `"'`))
	}
	for _, text := range candidates {
		if name := titleSuffix().ReplaceAllString(titlePrefix().ReplaceAllString(text, ""), ""); name != "" {
			return name
		}
	}
	return ""
}

// Slug names the files that belong to the PRD at a slash-separated path: the file's name
// without its extension or, if that is generic like spec.md, the name of its folder.
func Slug(file string) string {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	slug := claimid.FileName(name)
	folder := claimid.FileName(path.Base(path.Dir(file)))
	if folder != "" && (slug == "" || genericName().MatchString(name)) {
		slug = folder
	}
	if deviceName().MatchString(slug) {
		return "prd-" + slug // Windows has no file of such a name
	}
	return cmp.Or(slug, "prd")
}
