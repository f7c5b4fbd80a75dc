//go:build !linux && !darwin && !windows

package process

func pidScope() string { return "" }

func inspect(int) (info, bool) { return info{}, false }

func initialEnvironment(int) []byte { return nil }
