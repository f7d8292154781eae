package median

import "testing"

func TestOf(t *testing.T) {
	if got := Of(9, 1, 4, 2); got != 3 {
		t.Errorf("the median is %v, want 3", got)
	}
}
