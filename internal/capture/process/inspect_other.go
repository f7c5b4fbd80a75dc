//go:build !linux && !darwin && !windows

package process

func machine() string { return "" }

func inspect(int) (info, bool) { return info{}, false }
