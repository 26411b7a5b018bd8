//go:build e2e

package report

import (
	"context"
	"net/url"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/rollcheck/rollcheck/internal/base/printable"
)

func TestThePageInABrowser(t *testing.T) {
	const pods = 1000
	spelled := printable.Text(markup)
	path, _ := written(t, rollout(pods), "report.html")
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
	)...)
	defer cancel()
	ctx, cancel = chromedp.NewContext(ctx)
	defer cancel()
	do := func(action chromedp.Action[chromedp.Void]) {
		t.Helper()
		if err := chromedp.Do(ctx, action); err != nil {
			t.Fatalf("%v (this test needs chromium or google-chrome)", err)
		}
	}
	want := func(script, want string) {
		t.Helper()
		const prelude = `var all = s => [...document.querySelectorAll(s)], shown = s => all(s).filter(e => e.checkVisibility());`
		if got, err := chromedp.Run(ctx, chromedp.Evaluate[string](prelude+"String("+script+")")); got != want {
			t.Errorf("%s is %q (%v), want %q", script, got, err, want)
		}
	}
	do(chromedp.Navigate((&url.URL{Scheme: "file", Path: path}).String()))

	want(`[document.title, all("img, a, [src], [href], [onerror]").length, performance.getEntriesByType("resource").length]`, "rollcheck: findings,0,0")
	want(`all(".lane > span")[999].textContent`, "web-999"+spelled)
	want(`all(".legend span")[1].textContent`, "2"+spelled)
	want(`new Set(all(".lane i").map(e => getComputedStyle(e).backgroundColor)).size`, "2")
	want(`all(".case").map(e => e.open)`, "true,true,false")

	want(`all(".switches td").map(e => e.textContent.trim())`, spelled+",1000 of 1000")
	want(`all(".evidence td")[2].textContent.trim()`, "carried out an edit of it")
	want(`all(".axis i:not(.fault), .row > span").slice(0, 50).filter(e => e.scrollWidth > e.clientWidth).map(e => e.textContent)`, "")

	want(`shown(".diff, .lead").length`, "0")
	do(chromedp.Click(chromedp.CSS(".finding summary")))
	want(`shown(".diff td").map(e => e.textContent).join(" ")`, ".metadata.labels.revision (unset) → "+spelled)
	want(`shown(".lead .blamed td").map(e => e.textContent.includes("delete Pod default/web-0"))`, "true")

	// The last of the pods can be read against the steps, and any can be found.
	want(`((c) => (c.scrollTop = c.scrollHeight, [c.offsetHeight < innerHeight, c.firstElementChild.getBoundingClientRect().top - c.getBoundingClientRect().top < 2]))(all(".chart")[0])`, "true,true")
	do(chromedp.Click(chromedp.CSS(".filters [type=checkbox]")))
	want(`shown(".lane").length`, "1")
	do(chromedp.Click(chromedp.CSS(".filters [type=checkbox]")))
	do(chromedp.SendKeys(chromedp.CSS(".filters [type=search]"), "web-99"))
	want(`shown(".lane").length`, "11")
	want(`all(".reached td").map(e => e.textContent.trim())`, "7,a rollout,never,a rollback")
}
