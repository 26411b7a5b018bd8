package actor

import (
	"cmp"
	"time"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

type delay struct {
	key kube.Key
	at  time.Time
	// sequence breaks ties, which are the rule on a virtual clock.
	sequence uint64
	index    int
}

// delays is a container/heap with the earliest delay first.
type delays []*delay

func (d delays) Len() int { return len(d) }

func (d delays) Less(i, j int) bool {
	return cmp.Or(d[i].at.Compare(d[j].at), cmp.Compare(d[i].sequence, d[j].sequence)) < 0
}

func (d delays) Swap(i, j int) {
	d[i], d[j] = d[j], d[i]
	d[i].index, d[j].index = i, j
}

func (d *delays) Push(x any) {
	item := x.(*delay)
	item.index = len(*d)
	*d = append(*d, item)
}

func (d *delays) Pop() any {
	last := (*d)[len(*d)-1]
	*d = (*d)[:len(*d)-1]
	return last
}
