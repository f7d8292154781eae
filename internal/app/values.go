package app

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/preflight/preflight/internal/words"
)

// flagValue is a flag whose text is checked as it is read, so that every command refuses a bad one in the same words.
type flagValue[T any] struct {
	value *T
	text  string
	// parse reports whether it could read a text. If not, wanted says what to write.
	parse  func(string) (T, bool)
	wanted string
}

func (v *flagValue[T]) String() string { return v.text }
func (v *flagValue[T]) Type() string   { return "value" }

func (v *flagValue[T]) Set(text string) error {
	value, ok := v.parse(strings.ToLower(strings.TrimSpace(text)))
	if !ok {
		return errors.New(v.wanted)
	}
	*v.value, v.text = value, text
	return nil
}

// Count is a flag that takes a whole number. What the variable holds is the default.
func Count(value *int, least int) pflag.Value {
	parse := func(text string) (int, bool) {
		n, err := strconv.ParseInt(text, 0, 0)
		return int(n), err == nil && int(n) >= least
	}
	return &flagValue[int]{value, strconv.Itoa(*value), parse, fmt.Sprintf("write a number, %d or more", least)}
}

// Duration is a flag that takes a length of time, as the configuration writes one. Its default may be "".
func Duration(value *time.Duration, byDefault string, least time.Duration) pflag.Value {
	parse := func(text string) (time.Duration, bool) {
		length, err := words.ParseDuration(text)
		return length, err == nil && length >= least
	}
	wanted := "write a length of time, such as 90s, 30m or 7d"
	if least > 0 {
		wanted = "write a length of time of " + words.Duration(least) + " or more, such as 90s or 30m"
	}
	*value, _ = parse(byDefault)
	return &flagValue[time.Duration]{value, byDefault, parse, wanted}
}

// Timeout is a [Duration] in which a number alone counts seconds, as it does for the timeout program.
func Timeout(value *time.Duration, byDefault string, least time.Duration) pflag.Value {
	return seconds{Duration(value, byDefault, least)}
}

type seconds struct{ pflag.Value }

func (s seconds) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil && s.Value.Set(text+"s") == nil {
		return nil
	}
	return s.Value.Set(text)
}

// AddChoice adds a flag that takes one of some values, of which the first is the default.
func AddChoice[T ~string](cmd *cobra.Command, flags *pflag.FlagSet, value *T, name, usage string, allowed ...T) {
	names := make([]string, len(allowed))
	for i := range allowed {
		names[i] = string(allowed[i])
	}
	parse := func(text string) (T, bool) { return T(text), slices.Contains(names, text) }
	list := strings.Join(names, ", ")
	*value = allowed[0]
	flags.Var(&flagValue[T]{value, names[0], parse, "choose from " + list}, name, usage+": "+list)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
}
