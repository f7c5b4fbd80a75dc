package home

import (
	"os"
	"strings"
)

const homeVariable = "MCPOTEL_HOME"

// inherited stand in for the variables that this process lacks.
var inherited map[string]string

// Variables returns the MCPOTEL_* variables that are set, for another process to [Inherit].
func Variables() map[string]string {
	variables := map[string]string{}
	for _, key := range envKeys {
		if value := getenv(variableOf(key)); value != "" {
			variables[variableOf(key)] = value
		}
	}

	// That process may have another working directory.
	if dir, err := Dir(); err == nil && getenv(homeVariable) != "" {
		variables[homeVariable] = dir
	}
	return variables
}

// Inherit has these variables count where this process lacks them. The environment stays as it is,
// since a shim passes that on to its server. Call it before anything else in this package.
func Inherit(variables map[string]string) { inherited = variables }

func getenv(name string) string {
	if value, isSet := os.LookupEnv(name); isSet {
		return value
	}
	return inherited[name]
}

// variableOf names the variable of a setting.
func variableOf(key string) string { return "MCPOTEL_" + strings.ToUpper(key) }
