//go:build !linux

package hosts

import "errors"

func enterNamespace() (inside bool, err error) {
	return false, errors.New("only Linux has them")
}
