package secret

import (
	"slices"
	"strings"
	"testing"
)

func TestMask(t *testing.T) {
	masker := NewMasker([]string{
		"GITHUB_TOKEN=ghp_abcdef", "db_pass=swordfish", "LONGER_TOKEN=ghp_abcdef_more", "TLS_KEY=first line\nsecond line",
		"DATABASE_URL=postgres://app:p%40ssword@db/x", "USE_TOKEN=true", "KEYBOARD=dvorak", "GIT_AUTHOR_NAME=Someone",
		"REMOTE=https://t0ken99@host/x", "PWD=/no/such/folder", "SSH_AUTH_SOCK=" + t.TempDir(), "AWS_SECRET=/abc/def+ghi",
		"DB=jdbc:mysql://app:un#es/cap@ed@db/x", "FEED=https://host:8443/scoped/@team/x",
	})
	for text, want := range map[string]string{
		"a ghp_abcdef b":                      "a [masked GITHUB_TOKEN] b",
		"ghp_abcdef_more":                     "[masked LONGER_TOKEN]",
		"swordfish second line":               "[masked db_pass] [masked TLS_KEY]",
		"app:p%40ssword@db p@ssword":          "app:[masked DATABASE_URL]@db [masked DATABASE_URL]",
		"https://t0ken99@host":                "https://[masked REMOTE]@host",
		"un#es/cap@ed 8443/scoped/":           "[masked DB] 8443/scoped/",
		"/abc/def+ghi":                        "[masked AWS_SECRET]",
		"true dvorak Someone /no/such/folder": "true dvorak Someone /no/such/folder",
	} {
		if got := string(masker.Mask([]byte(text))); got != want {
			t.Errorf("%q becomes %q, want %q", text, got, want)
		}
	}
}

func TestACutLeavesNoPartOfASecret(t *testing.T) {
	const text = "before SECRETVALUE after"
	masker := NewMasker([]string{"TOKEN=SECRETVALUE"})
	for cut := range len(text) {
		head, tail := masker.MaskAroundCut([]byte(text[:cut]), []byte(text[cut+1:]))
		if got := strings.ReplaceAll(string(head)+string(tail), "[masked TOKEN]", ""); got != strings.ToLower(got) {
			t.Errorf("a cut at %d leaves %q and %q", cut, head, tail)
		}
	}
}

func TestDotenv(t *testing.T) {
	got := Dotenv("\uFEFFA=1\r\n# B=2\nexport C = \"x # y\" # z\nD='q'\nE=v # w\nF=\nnonsense\nG=\"one\ntwo=2\"")
	if want := []string{"A=1", "C=x # y", "D=q", "E=v", "G=one\ntwo=2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
