package history

import (
	"reflect"
	"testing"
	"time"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

func TestInStoredOrder(t *testing.T) {
	write := func(resourceVersion uint64) Fact { return Write{Write: kube.Write{ResourceVersion: resourceVersion}} }
	remark := Remark{Text: "between"}
	for name, c := range map[string]struct{ gathered, want []Fact }{
		"one watch was ahead of another":       {[]Fact{write(3), write(1), write(2)}, []Fact{write(1), write(2), write(3)}},
		"an event follows what was known":      {[]Fact{write(2), remark, write(1), write(3)}, []Fact{write(1), write(2), remark, write(3)}},
		"a delivery follows what it delivered": {[]Fact{Delivery{ResourceVersion: 2}, write(2), write(3)}, []Fact{write(2), Delivery{ResourceVersion: 2}, write(3)}},
	} {
		t.Run(name, func(t *testing.T) {
			var h History
			for i, fact := range c.gathered {
				h = append(h, Event{time.Duration(i), fact})
			}
			var got []Fact
			ordered := h.InStoredOrder()
			for i, e := range ordered {
				if got = append(got, e.Fact); i > 0 && e.At < ordered[i-1].At {
					t.Errorf("event %d is earlier than the one before", i)
				}
			}
			if !reflect.DeepEqual(got, c.want) {
				t.Errorf("got %#v, want %#v", got, c.want)
			}
		})
	}
}
