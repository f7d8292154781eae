// Package mean averages numbers.
package mean

// Of returns the arithmetic mean of one or more values.
func Of(values ...float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}
