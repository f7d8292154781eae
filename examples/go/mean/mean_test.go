package mean

import "testing"

func TestOf(t *testing.T) {
	if got := Of(1, 2, 6); got != 3 {
		t.Errorf("the mean is %v, want 3", got)
	}
}
