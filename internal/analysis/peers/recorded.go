package peers

import "slices"

// end is the seats of one place in a channel, in order.
type end struct {
	place int64
	seats []seat
}

// matchRecorded sets the k-th exchange of each rank in a channel beside the k-th of the others. It leaves the
// exchanges of a channel open if a rank is missing there, or the captures did not begin and end at the same exchange.
func matchRecorded(parties []*Party) []meeting {
	channels, ends := gatherChannels(parties)
	var all []meeting
	for _, channel := range channels {
		meetings := zip(channel, ends[channel])
		if meetings == nil || !plausible(meetings) {
			leaveOpen(ends[channel])
			continue
		}
		for _, m := range meetings {
			all = append(all, m.accept())
		}
	}
	return all
}

// gatherChannels lists them in order of first use, so that every run gives the same answer.
func gatherChannels(parties []*Party) (channels []Channel, ends map[Channel][]end) {
	ends = map[Channel][]end{}
	for _, party := range parties {
		for _, link := range party.Links {
			own := ends[link.Channel]
			if own == nil {
				channels = append(channels, link.Channel)
			}
			if own == nil || own[len(own)-1].seats[0].party != party {
				own = append(own, end{place: link.Place})
			}
			last := &own[len(own)-1]
			last.seats = append(last.seats, seat{
				party:  party,
				posted: &party.Exchanges[link.Posted],
				done:   &party.Exchanges[link.Done],
			})
			ends[link.Channel] = own
		}
	}
	return channels, ends
}

// size is the number of ranks in it.
func (c Channel) size() int64 {
	switch {
	case !c.Direct:
		return c.Group.Size
	case c.From == c.To:
		return 1
	}
	return 2
}

// zip is nil unless each rank is there once, with the same exchanges.
func zip(channel Channel, ends []end) []meeting {
	places := map[int64]bool{}
	for _, e := range ends {
		places[e.place] = true
		if len(e.seats) != len(ends[0].seats) {
			return nil
		}
	}
	if len(places) != len(ends) || int64(len(ends)) != channel.size() {
		return nil
	}
	meetings := make([]meeting, len(ends[0].seats))
	for k := range meetings {
		for _, e := range ends {
			if !channel.Direct && e.seats[k].posted.Kind.Name != ends[0].seats[k].posted.Kind.Name {
				return nil
			}
			meetings[k] = append(meetings[k], e.seats[k])
		}
	}
	return meetings
}

// plausible is false if the clocks show that most would have been over on one rank before they began on another.
// Then the captures hold equally many exchanges, but not the same ones.
func plausible(meetings []meeting) bool {
	impossible := slices.DeleteFunc(slices.Clone(meetings), func(m meeting) bool {
		return !m.holdsAll() || !m.onOneClock() || m.overlaps()
	})
	return 2*len(impossible) <= len(meetings)
}

func leaveOpen(ends []end) {
	for _, e := range ends {
		for _, s := range e.seats {
			s.done.open = true
		}
	}
}
