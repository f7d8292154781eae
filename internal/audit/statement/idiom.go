package statement

import (
	"strings"
	"sync"
)

// The keys of operators. None is a word, so that no stem can equal one.
const (
	not        = "¬"
	can        = "◇"
	should     = "□"
	obliged    = "⊢"
	every      = "∀"
	and        = "∧"
	or         = "∨"
	past       = "⏮"
	inScope    = "∈"
	outOfScope = "∉"
	atMost     = "≤"
	atLeast    = "≥"
	below      = "<"
	above      = ">"
	about      = "≈"
)

// idioms maps a word, or up to four, to the keys that it stands for. Those that stand for "" add nothing.
var idioms = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	for keys, list := range map[string]string{
		"":                  "the,a,an,we,our,it,its,they,them,their,there,also,both",
		"be":                "is,are,be,been,being,am,must stay,must remain",
		"do":                "do,does,will",
		"must":              "must,shall,has to,have to,need to,needs to,is required to,are required to",
		not + " " + obliged: "need not,no need to",
		past:                "was,were,did",
		not:                 "not,no,never,none,neither",
		can:                 "can,may,is able to,are able to,be able to,is allowed to,are allowed to",
		can + " " + not:     "cannot",
		should:              "should,ought to",
		every:               "all,every,each",
		and:                 "and,&,as well as",
		or:                  "or,vs,versus",
		inScope:             "in scope,within scope",
		outOfScope:          "out of scope,not in scope,outside the scope,non goal,non goals,a non goal,oos",
		atMost: "at most,up to,no more than,not more than,max,maximum,maximum of,max of,within,limited to,capped at,limit,limit of," +
			"limiting,not exceed,cannot exceed,no larger than,no longer than,or less,or fewer,or smaller,<=,≤," +
			"not be larger than,not be longer than,not be more than,cannot be larger than,cannot be longer than,cannot be more than",
		atLeast:         "at least,no less than,no fewer than,min,minimum,minimum of,or more,or higher,or later,or newer,>=,≥",
		below:           "under,below,less than,fewer than,smaller than,<",
		above:           "over,above,more than,greater than,larger than,>",
		about:           "approximately,roughly,around,about,approx,~,≈",
		"→":             "→,->,=>",
		"login":         "log in,logs in,logged in,sign in,signs in,signed in",
		"logout":        "log out,logs out,logged out,sign out,signs out,signed out",
		"timeout":       "time out,times out",
		every + " day":  "daily",
		every + " hour": "hourly",
		"before":        "prior to",
		"default":       "by default,default to,defaults to",
	} {
		for idiom := range strings.SplitSeq(list, ",") {
			for i, c := range idiom {
				if _, known := all[idiom[:i]]; c == ' ' && !known {
					all[idiom[:i]] = unfinished
				}
			}
			all[idiom] = keys
		}
	}
	return all
})

// unfinished marks the start of a longer idiom.
const unfinished = "…"

// link is the kind of a preposition that only ties a noun to its sentence. Those of a kind can replace each other.
type link uint8

const (
	noLink link = iota
	linkIn
	linkWith
	linkTo
	linkBy
	linkFor
	linkOf
	// linkAfter stands before a length of time only. Anywhere else "after" is an operator.
	linkAfter
)

func readLink(word string) link {
	switch word {
	case "in", "on", "at", "inside", "as":
		return linkIn
	case "with", "via", "through", "using":
		return linkWith
	case "to", "into":
		return linkTo
	case "by":
		return linkBy
	case "for":
		return linkFor
	case "of":
		return linkOf
	}
	return noLink
}

func isOperator(word string) bool {
	switch word {
	case "only", "some", "most", "any", "always", "from", "before", "after", "per", "without", "until", "since", "than", "if", "when",
		"while", "during", "unless", "except", "but", "then", "non", "nor", "between", "once", "off":
		return true
	}
	return false
}
