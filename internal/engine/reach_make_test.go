package engine

import (
	"strings"
	"testing"
)

const sampleMakefile = `SOURCES = a.c \
	b.c
.PHONY: all lint-go run
all: build
build: $(SOURCES)
	cc $^
lint:
	$(MAKE) $(addprefix lint-,go)
lint-go:
ifdef CI
	sh strict.sh
endif
run:
	sh run.sh
`

func TestUsedPartsOfAMakefile(t *testing.T) {
	for caller, want := range map[string]string{
		"make":               "SOURCES all build",
		"make -j 4 V=1 >log": "SOURCES all build",
		"make lint":          "lint lint-go",
		"make run && make":   "SOURCES all build run",
		"make unknown":       "",
	} {
		parts := makeParts(sampleMakefile)
		var got []string
		for i, used := range usedParts(parts, pathWords(caller), bareMake().MatchString(caller)) {
			if used {
				got = append(got, parts[i].names...)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s uses %q, want %q", caller, got, want)
		}
	}
}

// No recipe is lost, whatever the file.
func FuzzMakeParts(f *testing.F) {
	f.Add(sampleMakefile)
	f.Fuzz(func(t *testing.T, text string) {
		var kept strings.Builder
		for _, part := range makeParts(text + "\n\n\tsh last.sh\n") {
			kept.WriteString(part.text)
		}
		if !strings.Contains(kept.String(), "last.sh") {
			t.Errorf("%q loses its last recipe", text)
		}
	})
}
