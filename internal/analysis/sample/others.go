package sample

import "slices"

// OthersMedians gives, for each of two or more values, the median of the others. Of 1, 2 and 9, those are 5.5, 5
// and 1.5. It sorts once, since a job may have thousands of ranks.
func OthersMedians(values []float64) []float64 {
	sorted := slices.Sorted(slices.Values(values))
	others := len(values) - 1
	medians := make([]float64, len(values))
	for i, value := range values {
		own, _ := slices.BinarySearch(sorted, value)
		other := func(k int) float64 {
			if k >= own {
				return sorted[k+1]
			}
			return sorted[k]
		}
		medians[i] = (other((others-1)/2) + other(others/2)) / 2
	}
	return medians
}
