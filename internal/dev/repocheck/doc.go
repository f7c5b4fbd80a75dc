// Package repocheck has only tests. They hold the repository to its own rules where no linter does:
// the manual's links lead somewhere, the map of packages is whole, the collector's manifest
// names the versions that are built, and no statement hides in another.
package repocheck
