package peers

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// loadLefthook reads a file, and over it those that it extends.
func (r *reader) loadLefthook(file string) (table, error) {
	r.source(file)
	content, err := Decode(file, r.Text(file))
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", file, err)
	}
	var extends list[string]
	if err := convert(content["extends"], &extends); err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", file, err)
	}
	for _, glob := range extends {
		others := slices.DeleteFunc(slices.Clone(r.Files), func(other string) bool {
			matches, _ := path.Match(path.Clean(glob), other)
			return !matches
		})
		if len(others) == 0 {
			r.leave("%s extends %s, which git does not have", file, glob)
		}
		for _, other := range others {
			if slices.Contains(r.Sources, other) {
				continue
			}
			more, err := r.loadLefthook(other)
			if err != nil {
				return nil, err
			}
			content = Merge(content, more)
		}
	}
	return content, nil
}

// Merge lays one configuration over another. Jobs of one name are merged, and {cmd} is the earlier command.
func Merge(base, over map[string]any) map[string]any {
	if base == nil {
		return over
	}
	for key, value := range over {
		switch value := value.(type) {
		case table:
			earlier, _ := base[key].(table)
			base[key] = Merge(earlier, value)
		case []any:
			earlier, _ := base[key].([]any)
			base[key] = mergeList(key, earlier, value)
		case string:
			earlier, _ := base[key].(string)
			base[key] = strings.ReplaceAll(value, "{cmd}", earlier)
		default:
			base[key] = value
		}
	}
	return base
}

func mergeList(key string, base, over []any) []any {
	if key == "setup" {
		return slices.Concat(over, base)
	}
	if key != "jobs" {
		return over
	}
	nameOf := func(job any) string {
		fields, _ := job.(table)
		name, _ := fields["name"].(string)
		return name
	}
	for _, job := range over {
		at := slices.IndexFunc(base, func(other any) bool { return nameOf(job) != "" && nameOf(other) == nameOf(job) })
		if at < 0 {
			base = append(base, job)
		} else {
			base[at] = Merge(base[at].(table), job.(table))
		}
	}
	return base
}
