// Package schema reads the JSON Schemas that peers send, at bounded cost and without fetching anything.
//
// A schema comes from the wire, so it may be wrong or hostile. It is handled as decoded JSON (an [Object]),
// which any schema can be. [Walk] visits its parts, [Normal] makes two spellings of it comparable, and
// [Compile] makes a [Validator] of it. This is the only package of the product that calls a JSON Schema library.
//
// A wrong finding is worse than none, so whatever cannot be checked cheaply and reliably is accepted.
package schema
