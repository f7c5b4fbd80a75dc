package join

// All that ran under one `mcpotel record` is one run, and so are two records that share a conversation. The merged run
// goes by a name that the user gave a part of it. Without one it goes by its conversation if it had just one, so that
// it has the id that its transcript has alone, and otherwise by its first record.

import (
	"slices"

	"github.com/mcpotel/mcpotel/internal/model/run"
)

// records notes which runs have spans under which record. The zero value is ready for use.
type records struct {
	// ids are in the order in which they were first seen.
	ids  []string
	runs map[string][]run.Key
	has  map[membership]bool
}

type membership struct{ record, run string }

func (r *records) add(record string, key run.Key) {
	m := membership{record: record, run: key.ID}
	if r.has[m] {
		return
	}
	if r.has == nil {
		r.has = map[membership]bool{}
		r.runs = map[string][]run.Key{}
	}
	if len(r.runs[record]) == 0 {
		r.ids = append(r.ids, record)
	}
	r.has[m] = true
	r.runs[record] = append(r.runs[record], key)
}

func (p *Plan) planRecords(s *Survey) {
	runsOf := map[string][]run.Key{}
	recordsOf := map[string][]string{}
	for _, record := range s.records.ids {
		runsOf[record] = p.withMoves(s.records.runs[record])
		for _, key := range runsOf[record] {
			recordsOf[key.ID] = append(recordsOf[key.ID], record)
		}
	}

	worked := p.runsThatWorked(s)
	done := map[string]bool{}
	for _, first := range s.records.ids {
		var members []run.Key
		for queue := []string{first}; len(queue) > 0; queue = queue[1:] {
			if done[queue[0]] {
				continue
			}
			done[queue[0]] = true
			for _, key := range runsOf[queue[0]] {
				if linked, isNew := recordsOf[key.ID]; isNew {
					members = append(members, key)
					queue = append(queue, linked...)
					delete(recordsOf, key.ID)
				}
			}
		}
		p.merge(members, mergedKey(first, members, worked))
	}
}

// withMoves adds the runs that the work of these has moved to.
func (p *Plan) withMoves(runs []run.Key) []run.Key {
	all := slices.Clone(runs)
	for _, key := range runs {
		for _, m := range p.moves[key.ID] {
			all = append(all, m.to)
		}
	}
	return all
}

// runsThatWorked are those with a transcript, or with a call that has not moved away.
func (p *Plan) runsThatWorked(s *Survey) runSet {
	worked := runSet{}
	for id := range s.activity {
		worked[id] = true
	}
	for _, w := range s.onWire {
		if len(p.moves[w.run.ID]) == 0 {
			worked[w.run.ID] = true
		}
	}
	return worked
}

func mergedKey(firstRecord string, members []run.Key, worked runSet) run.Key {
	var conversations []run.Key
	for _, key := range members {
		if key.Source == run.Named {
			return key
		}
		if key.Source == run.Conversation && worked[key.ID] {
			conversations = append(conversations, key)
		}
	}
	if len(conversations) == 1 {
		return conversations[0]
	}
	return run.OfRecord(firstRecord)
}

// merge makes one run of several. Those that the user named differently stay apart.
func (p *Plan) merge(members []run.Key, into run.Key) {
	for _, key := range members {
		if key.Source != run.Named && key != into {
			p.merged[key.ID] = into
			p.former = append(p.former, key)
		}
	}
}
