package tasks

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

// A file that is wrongly taken for a task's work blocks a commit. So each pattern here leaves out what is in doubt.
var (
	writeVerb = words.Pattern(`^(?:(?:creat|writ|updat|defin|configur|wir|integrat|initiali[sz]|rewrit|declar|` +
		`enhanc)(?:e|ed)|wrote|buil[dt]|modif(?:y|ied)|` +
		`(?:add|implement|edit|extend|refactor|fix|scaffold|register|document|append|extract|author|develop|adjust|` +
		`expand)(?:ed)?|set|setup|` +
		`创建|新建|新增|添加|实现|编写|修改|更新)$`)
	moveVerb = words.Pattern(`^(?:move|rename|copy|split)d?$`)
	// lookVerb opens a task that only looks at a file, or takes it away.
	lookVerb = words.Pattern(`^(?:verif|check|confirm|validat|ensur|review|read|run|re-?run|execut|inspect|audit|` +
		`investigat|analy[sz]|stud|research|` +
		`identif|find|locat|search|compar|examin|understand|evaluat|decid|consider|manual|delet|remov|drop|clean|` +
		`ignor|deprecat|revert|archiv|do$|don|no$|never|skip|us(?:e|ing)$)`)
	// endsPhrase ends the direct object of a verb.
	endsPhrase = words.Pattern(`^(?:in|into|inside|at|to|for|from|with|without|of|on|by|as|per|via|using|like|that|` +
		`which|when|where|so|against|after|before|` +
		`not|no|than|instead|based|under|see|[a-z]{2,}ing)$`)
	// citing comes before "in FILE" where the file is only referred to.
	citing = words.Pattern(`^(?:\w+ed|found|shown|thrown|given|seen|lives?|did|do|done|as|like|those|ones?|` +
		`patterns?|examples?|existing|already|not)$`)
	// afterVerb follows a verb,
	// which shows that a title such as "Follow the rules in a.md" does not open with its subject.
	afterVerb = words.Pattern(`^(?:the|an?|at|what|rid)$`)
	// makesFiles is a verb after which any file is what the program makes.
	makesFiles = words.Pattern(`^(?:writes|creates|generates|emits|outputs|scaffolds)$`)
	// atRunTime is a verb after which a data file is what the program makes or reads.
	atRunTime = words.Pattern(`^(?:stor|sav|persist|cach|log(?:s|ging)?$|output|export|writes|writing|generat|load|` +
		`read|record|emit|produc|serv|look)`)
	dataFile = words.Pattern(`(?i)\.(?:jsonl?|ya?ml|toml|ini|xml|[ct]sv|txt|html?|mdx?|pdf|docx|xlsx|pptx|png|svg)$`)
	// rarerFile has the extensions that count only after a folder, since "config.r" may well be code.
	rarerFile = words.Pattern(`\w\.(?:zig|nim|hs|ml|clj|erl|jl|r|m|mm|hh|cxx|fs|gd|sol|astro|prisma|graphql|gql|` +
		`gradle|properties|csproj|razor|cshtml|xaml|erb|twig|j2|sass|less|hcl|nix|cmake|bats|feature)$`)
	hedge = words.Pattern(`(?i)\b(?:if (?:needed|necessary|applicable|required|any|desired|present|it exists|` +
		`exists|using|missing)|as needed|optional(?:ly)?\b[):]|` +
		`or (?:similar|equivalent)|\(optional|temporary|temp file|throwaway|gitignored|not committed)`)
	notWork = words.Pattern(`(?i)^(?:note|later|future|todo|optional|alternative|option|example|idea|before|given|` +
		`when|test|verify|original(?:ly)?)$`)
	example = words.Pattern(`^(?:e\.g|eg|i\.e|example|such|like|see|cf|similar|unless|whether|either|how|why|say|` +
		`says|mention(?:s|ing)?|` +
		`point(?:s|ing)|refer(?:s|ring)?)$`)
	notLiteral = words.Pattern(`[*{}<>$%|=?…"',;:\\]|\.\.|^[/~]|XX|xxx|NNN|YYYY|(?i:timestamp|path/to/|` +
		`\[(?:name|feature|entity|date)\w*\])|^[\w-]+\.(?:com|org|io|dev|net)/|\.\w{1,4}/.*\.\w+$`)
	lineSuffix = words.Pattern(`(?::[~L]?\d[\d,:+-]*|#L\d.*|::[\w:]+|:[A-Za-z_]\w*(?:\(\))?|'s)$`)
	fileLabel  = words.Pattern(`(?i)^(?:(?:new |target |test )?files?(?:\(s\))?(?: to (?:create|modify|change|edit|` +
		`update)(?:/\w+)?| created| modified| changed)?|tests?|new|path|文件)$`)
	notWritten  = words.Pattern(`(?i)\b(?:delete|remove|reference|read|unchanged|no changes?|verify|none|or|e\.g)\b`)
	linkOrBold  = words.Pattern(`~~.*?~~|\]\([^)\s]*\)|\*\*|<!--.*?-->`)
	wordOrSign  = words.Pattern("`[^`]*`|\\p{Han}+|[^\\s`\\p{Han}，。：；（）、]+|[，。：；（）、]")
	codeOrLink  = words.Pattern("`[^`]*`|" + `\[([^\[\]]*)\]\((<[^<>]*>|[^()\s]*)(?: "[^"]*")?\)`)
	towardsRoot = words.Pattern(`^(?:\.{0,2}/)+`)
	shellSign   = words.Pattern(`^(?:\S*/)?(?:\.?bin|scripts?)/[^/ ]+ | (?:-\S|[./&+#→])`)
	// subordinate is a word after which "and create" may tell of the program, or of what is not to be done.
	subordinate = words.Pattern(`^(?:that|which|who|to|can|cannot|could|may|might|should|must|will|would|if|when|` +
		`how|or|not|no|never|without|\w+n['’]t|:|\()$`)
	// notOrder opens a sentence that describes, or that says what is to be checked.
	notOrder    = words.Pattern(`^(?:the|an?|this|these|it|they|each|all|users?|verify|ensure|confirm|check|test)$`)
	leadingTags = words.Pattern(`^(?:\s*\[[^\]]{0,20}\]\s|\s*(?i:step|task|subtask) [\d.]+\w?:?|` +
		`\s*(?:T-?)?\d[\w.-]*[:)]?\s|\s*[—–:-]\s)*`)
)

// Files lists the files that the task says it creates or edits, as it spells them.
func (t *Task) Files() []string {
	files := slices.Clone(t.listed)
	blocks := t.blocks()
	switch t.Format {
	case Headings, Taskmaster:
		files = append(files, filesWritten(t.label, false)...)
	case Checkboxes:
		// Spec-kit has each task name its file, with or without a verb.
		files = append(files, filesWritten(statements(blocks[0].Source)[0], strings.HasPrefix(t.Number, "T"))...)
	case GSD:
	}
	// listDepth is the depth of a label such as "Files:" while the list below it lasts.
	listDepth := -1
	for _, block := range blocks {
		if block.Depth <= listDepth {
			listDepth = -1
		}
		for _, line := range statements(block.Source) {
			label, value, labelled := strings.Cut(strings.ReplaceAll(line, "**", ""), ":")
			labelled = labelled && fileLabel().MatchString(strings.TrimSpace(label))
			switch {
			case labelled && strings.TrimSpace(value) == "" && !strings.HasPrefix(strings.ToLower(label), "test"):
				listDepth = block.Depth
			case labelled:
				files = append(files, listedFiles(value)...)
			case listDepth >= 0:
				files = slices.Concat(files, listedFiles(line), filesWritten(line, false))
			default:
				files = append(files, filesWritten(line, false)...)
			}
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(file string) bool {
		repeats := seen[file]
		seen[file] = true
		return repeats
	})
}

// blocks returns the task's text as Markdown.
func (t *Task) blocks() []markdown.Block {
	if t.notes != "" {
		return blocksOf(t.notes)
	}
	return t.body
}

// statements joins the wrapped lines of a paragraph. A line with a label or a capital opens another.
func statements(lines []markdown.Span) (texts []string) {
	start := 0
	for end := 1; end <= len(lines); end++ {
		if end == len(lines) || caseOf(lines[end].Markup) == title || len(fieldsOn(lines[end])) > 0 {
			texts, start = append(texts, joinLines(lines[start:end])), end
		}
	}
	return texts
}

// tokensOf cuts markup into words, code spans and the signs around them. It
// reads the source, since Markdown would take the underscores of __init__.py for emphasis.
func tokensOf(markup string) []string {
	markup = withLinkedFiles(markup)
	markup = linkOrBold().ReplaceAllStringFunc(markup, func(match string) string {
		if match[0] == ']' {
			return "]"
		}
		return ""
	})
	var tokens []string
	untagged := leadingTags().ReplaceAllString(strings.ReplaceAll(markup, `\_`, "_"), "")
	for _, word := range wordOrSign().FindAllString(untagged, -1) {
		if word[0] == '`' {
			tokens = append(tokens, word)
			continue
		}
		core := strings.TrimRight(word, `.,;:!)]"'`)
		after := word[len(core):]
		// A bracket that closes inside the word is a part of it, as in (auth)/page.tsx.
		for core != "" && (strings.ContainsAny(core[:1], `"'`) ||
			core[0] == '(' && !strings.Contains(core, ")") || core[0] == '[' && !strings.Contains(core, "]")) {
			tokens, core = append(tokens, core[:1]), core[1:]
		}
		if core != "" {
			tokens = append(tokens, core)
		}
		if !strings.Contains(core, ".") && core != "cf" || !example().MatchString(strings.ToLower(core)) {
			tokens = append(tokens, strings.Split(after, "")...)
		}
	}
	return slices.DeleteFunc(tokens, func(token string) bool { return strings.Trim(token, `"'[]`) == "" })
}

// withLinkedFiles puts its file in the place of each link whose text names none.
func withLinkedFiles(markup string) string {
	if !strings.Contains(markup, "](") {
		return markup
	}
	return codeOrLink().ReplaceAllStringFunc(markup, func(match string) string {
		parts := codeOrLink().FindStringSubmatch(match)
		target, err := url.Parse(strings.Trim(parts[2], "<>"))
		if err != nil || target.Scheme != "" || target.Host != "" || len(pathsIn(parts[1], false)) > 0 {
			return match
		}
		// A link starts from the plan's folder, and a file is found by the end of its path.
		if file := "`" + towardsRoot().ReplaceAllString(target.Path, "") + "`"; pathOf(file) != "" {
			return file
		}
		return match
	})
}

// fileOf returns the file that a token names, or "".
// Code with a space is more often a command, unless it opens as a path does.
func fileOf(token string) string {
	first, _, hasSpace := strings.Cut(strings.Trim(token, "`"), " ")
	if hasSpace && !strings.Contains(first, "/") {
		return ""
	}
	return pathOf(token)
}

// pathOf is [fileOf] for a token that stands where a file is expected.
func pathOf(token string) string {
	if code := strings.Trim(token, "`"); strings.Contains(code, " ") && isCommandLine(code) {
		return ""
	}
	name := lineSuffix().ReplaceAllString(strings.Trim(token, "`"), "")
	name = strings.TrimPrefix(strings.TrimPrefix(name, "./"), "@/")
	base := path.Base(name)
	// Without a folder, "Chart.js" is a library and ".test.ts" an ending.
	isDoubtful := base == name && (strings.HasSuffix(name, ".js") && caseOf(name) != lower || name[0] == '.')
	isFile := fileName().MatchString(name) || base != name && rarerFile().MatchString(name)
	isPattern := strings.ContainsAny(name, "\t@") || notLiteral().MatchString(name)
	if !isFile || isDoubtful || productName().MatchString(base) || isPattern {
		return ""
	}
	return path.Clean(name)
}

// isCommandLine tells "bin/lint a.py" and "a/b.py c.py" from "docs/user guide.md".
func isCommandLine(code string) bool {
	parts := strings.Split(code, " ")
	isComplete := func(part string) bool { return part == "" || path.Ext(part) != "" || strings.HasSuffix(part, "/") }
	return program().MatchString(code) || shellSign().MatchString(code) ||
		slices.ContainsFunc(parts[:len(parts)-1], isComplete)
}

// listedFiles reads a list of files, as after "Files:". Each entry starts with its file.
func listedFiles(text string) []string {
	var files []string
	for line := range strings.Lines(text) {
		tokens := tokensOf(strings.TrimLeft(line, " \t-*"))
		prose := slices.DeleteFunc(slices.Clone(tokens), func(token string) bool { return fileOf(token) != "" })
		if remark := strings.Join(prose, " "); notWritten().MatchString(remark) || hedge().MatchString(line) {
			continue
		}
		for _, token := range tokens {
			if file := fileOf(token); file != "" {
				files = append(files, file)
			} else if token != "," && token != "and" {
				break
			}
		}
	}
	return files
}

// filesWritten finds the files that the sentences of a text create or edit.
// If the first needs no verb, "User model in src/user.py" is one too.
func filesWritten(markup string, needsNoVerb bool) []string {
	if !strings.Contains(markup, ".") && !strings.Contains(markup, "file") || hedge().MatchString(markup) {
		return nil
	}
	var files []string
	for tokens := tokensOf(markup); len(tokens) > 0; needsNoVerb = false {
		endsSentence := func(token string) bool { return slices.Contains([]string{".", ";", "!", "。", "；"}, token) }
		end := slices.IndexFunc(tokens, endsSentence)
		if end < 0 {
			end = len(tokens)
		}
		files = append(files, filesOfSentence(tokens[:end], needsNoVerb)...)
		tokens = tokens[min(end+1, len(tokens)):]
	}
	return files
}

// laterOrder returns "create a.py" of "Run migrations and create a.py", or nothing.
func laterOrder(tokens []string) []string {
	if first := strings.ToLower(tokens[0]); notOrder().MatchString(first) || notWork().MatchString(first) {
		return nil
	}
	for i, token := range tokens[:len(tokens)-1] {
		word, next := strings.ToLower(token), strings.ToLower(tokens[i+1])
		switch {
		case subordinate().MatchString(word), example().MatchString(word):
			return nil
		case (word == "and" || word == "then") && (writeVerb().MatchString(next) || moveVerb().MatchString(next)):
			return tokens[i+1:]
		}
	}
	return nil
}

func filesOfSentence(tokens []string, needsNoVerb bool) []string {
	if len(tokens) == 0 {
		return nil
	}
	// A topic may come first, as in "Backend: create src/a.py".
	if len(tokens) > 2 && tokens[1] == ":" && writeVerb().MatchString(strings.ToLower(tokens[2])) &&
		!notWork().MatchString(tokens[0]) {
		tokens = tokens[2:]
	}
	word := func(i int) string {
		if i < 0 || i >= len(tokens) {
			return ""
		}
		return strings.ToLower(tokens[i])
	}
	verb := word(0)
	writes, moves := writeVerb().MatchString(verb), moveVerb().MatchString(verb)
	if !writes && !moves && (!needsNoVerb || lookVerb().MatchString(verb) || afterVerb().MatchString(word(1))) {
		return filesOfSentence(laterOrder(tokens), false)
	}
	var files []string
	// isObject holds while the words still belong to the verb's direct object.
	isObject, runTime, lastTaken := writes && !strings.HasPrefix(verb, "document"), false, -1
	for i, token := range tokens {
		file, before := fileOf(token), i-1
		if file == "" && before >= 0 && strings.HasPrefix(word(before), "creat") && isObject {
			file = pathOf(token)
		}
		if file == "" {
			if example().MatchString(word(i)) || makesFiles().MatchString(word(i)) {
				break
			}
			nextVerb := (word(i-1) == "and" || word(i-1) == "then") && writeVerb().MatchString(word(i)) && !runTime
			endsObject := endsPhrase().MatchString(word(i)) ||
				i > 0 && (!hasWord(token) && word(i) != ":" || lookVerb().MatchString(word(i)))
			isObject = nextVerb || isObject && (i == 0 || !endsObject)
			runTime = runTime || atRunTime().MatchString(word(i))
			continue
		}
		for slices.Contains([]string{"the", "a", "new", "file"}, word(before)) {
			before--
		}
		hasFolder := strings.Contains(file, "/")
		var taken bool
		switch word(before) {
		case "in", "into", "at":
			taken = !moves && !citing().MatchString(word(before-1))
		case "to":
			adds := slices.Contains([]string{"add", "added", "append", "extract"}, verb)
			taken = moves || adds && !citing().MatchString(word(before-1)) && word(before-1) != "link"
		case ",", "and", "+", "、":
			taken = lastTaken >= 0 && lastTaken >= before-2
		case "(":
			taken = writes && hasFolder && word(i+1) == ")" && !dataFile().MatchString(file)
		default:
			followsVerb := before == 0 || writeVerb().MatchString(word(before)) || word(before) == ":" && before == 1
			taken = isObject && (hasFolder || followsVerb)
		}
		// The program may make a data file when it runs, and one without a folder may be anywhere.
		isDoubtful := dataFile().MatchString(file) && (runTime || !hasFolder && !isObject)
		// "Add x.md to the list" adds a name, and "Add moment.js" a library.
		isListed := isObject && word(i+1) == "to" && strings.HasPrefix(verb, "add")
		isLibrary := strings.HasSuffix(file, ".js") && token[0] != '`' && !strings.HasPrefix(verb, "creat")
		isIgnored := isListed && strings.Contains(word(i+2), "ignore")
		isDoubtful = isDoubtful || !hasFolder && (isListed || isLibrary) || isIgnored
		hasAlternative := word(i+1) == "or" || word(i+1) == "(" && word(i+2) == "or"
		if taken && !isDoubtful && !hasAlternative {
			files, lastTaken = append(files, file), i
		}
		isObject = false
	}
	return files
}
