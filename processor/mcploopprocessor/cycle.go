package mcploopprocessor

// A cycle is a few calls that go round in the same order with the same results. Each of them may change something,
// as with two clicks that undo each other, so the first round need not count as a try of any chain.
//
//	open 1, open 2,  open 1, open 2,  open 1, open 2      three rounds of two

import "slices"

// findCycle makes a loop of the rounds that end the window, if there are enough.
func (a *agent) findCycle() {
	for period := 2; period <= a.config.MaxCycle; period++ {
		length := period * a.config.Threshold
		if length > len(a.window) {
			return
		}
		rounds := a.window[len(a.window)-length:]
		if goesRound(rounds, period) {
			a.loopAlongside(rounds, bySameResult).addRounds(rounds, period)
			return
		}
	}
}

func goesRound(steps []*step, period int) bool {
	for i := period; i < len(steps); i++ {
		earlier := steps[i-period]
		if !steps[i].same(earlier) || steps[i].issuedWith(earlier) || steps[i].exempt || steps[i].effect == waiting {
			return false
		}
	}
	isOther := func(s *step) bool { return !s.sameCall(steps[0]) }
	return slices.ContainsFunc(steps[:period], isOther)
}

func (l *loop) addRounds(steps []*step, period int) {
	if l.cycle == nil {
		for _, s := range steps[:period] {
			l.cycle = append(l.cycle, s.nameAmong(steps[:period]))
		}
		l.inCycle = len(steps) - 1
	}
	l.inCycle++

	for i, s := range steps {
		s.isRepeat = s.isRepeat || i >= period
		l.add(s)
	}
}

// nameAmong adds the server where the steps are not all of one.
func (s *step) nameAmong(steps []*step) string {
	if slices.ContainsFunc(steps, func(other *step) bool { return other.server != s.server }) {
		return s.server + "/" + s.tool
	}
	return s.tool
}
