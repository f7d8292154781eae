//go:build !unix

package ahead

func detach() {}
