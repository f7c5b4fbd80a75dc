// Package waste finds the tokens that a run spent for nothing, outside its loops.
//
// One cache miss or one needless read is not worth a finding, so each kind is summed over a run, and reported once
// the sum is large. The finding then grows under one id. Within a batch of spans, only the last span that added to a
// sum carries it, so that the latest form always has the whole sum and few spans have one:
//
//	batch 1   chat, 8,000 tokens missed    too little to report
//	batch 2   chat, 30,000 missed
//	          chat, 50,000 missed          waste.cache_miss: 3 requests, 88,000 tokens
//	batch 3   chat, all cached
//
// Each kind has a file with its rule, its limits and its words. docs/reference/waste.md describes them for users.
package waste
