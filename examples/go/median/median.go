// Package median finds the middle of some numbers.
package median

import "slices"

// Of returns the median of one or more values.
func Of(values ...float64) float64 {
	values = slices.Clone(values)
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
