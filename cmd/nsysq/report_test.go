package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestReportInABrowser(t *testing.T) {
	const hostile = `</script><img src=x onerror=alert(1)>`
	chromium, folder := testkit.Program(t, "chromium"), withDemo(t)
	testkit.Edit(t, filepath.Join(folder, "demo.sqlite"), "UPDATE NVTX_EVENTS SET text = '"+hostile+"' WHERE text = 'load'", "UPDATE NVTX_EVENTS SET text = 'train.py:2' WHERE text = 'optimizer'")
	writeFile(t, "import torch\nopt.step() # </script>\n", folder, "train.py")
	succeed(t, folder, "nsysq", "report", "--source", ".", "-o", "r.html")

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.WindowSize(1366, 900), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stop := context.WithTimeout(context.Background(), 4*time.Minute)
	defer stop()
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	defer stop()
	ctx, stop = chromedp.NewContext(ctx)
	defer stop()
	var lock sync.Mutex
	var faults []string
	var sawPage bool
	testkit.Must(t, chromedp.Listen(ctx, func(event any) {
		lock.Lock()
		defer lock.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			faults = append(faults, fmt.Sprintf("%+v", e.ExceptionDetails.Exception))
		case *runtime.EventConsoleAPICalled:
			faults = append(faults, fmt.Sprint("console.", e.Type))
		case *log.EventEntryAdded:
			if e.Entry.Level == "error" {
				faults = append(faults, e.Entry.Text)
			}
		case *network.EventRequestWillBeSent:
			if url := e.Request.URL; strings.HasSuffix(url, "/r.html") {
				sawPage = true
			} else if !strings.HasPrefix(url, "data:") {
				faults = append(faults, "request for "+url)
			}
		}
	}))
	do := func(actions ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		testkit.Must(t, chromedp.Do(ctx, actions...))
	}
	value := func(expression string) string {
		t.Helper()
		text, err := chromedp.Run(ctx, chromedp.Evaluate[string]("String("+expression+")"))
		testkit.Must(t, err)
		return text
	}
	expect := func(selector, want string) {
		t.Helper()
		if got := value(fmt.Sprintf("document.querySelector(%q).textContent", selector)); !strings.Contains(got, want) {
			t.Errorf("%s reads %q, want %q", selector, got, want)
		}
	}
	click := func(selector string) { t.Helper(); do(chromedp.Click(chromedp.CSS(selector))) }
	open := func(id string) {
		t.Helper()
		click("nav a[href='#" + id + "']")
		do(chromedp.WaitVisible(chromedp.CSS("section[data-id=" + id + "]")))
	}

	do(chromedp.Navigate("file://" + filepath.Join(folder, "r.html")))
	expect(".card", "GPU busy")
	for id := range strings.FieldsSeq("kernels transfers calls memory steps methods ranges") {
		open(id)
	}
	const ranges = "[data-id=ranges] [data-table=ranges] "
	click(ranges + "th[data-column=count]")
	expect(ranges+"tbody tr", "layer80")
	do(chromedp.SendKeys(chromedp.CSS(ranges+"input"), "onerror"))
	expect(ranges+"tbody tr", hostile)

	open("timeline")
	const length = "timeline.to - timeline.from"
	whole := value(length)
	do(chromedp.KeyEvent("+"))
	if value(length+" < "+whole) != "true" {
		t.Error("the timeline did not zoom")
	}
	do(chromedp.KeyEvent("0"))
	at := decode[[2]float64](t, value(`JSON.stringify((() => { const box = timeline.canvas.getBoundingClientRect(); return [box.left + timeline.xOf(20e6), box.top + timeline.data.lanes[0].top + 8]; })())`))
	do(chromedp.MouseClickXY(at[0], at[1]))
	expect(".status", "Range step")
	expect(".status", "owns 29 ops")
	if lit := value(`timeline.data.lanes.flatMap((lane, i) => lane.class in OP_COLOURS ? timeline.data.layers.at(-1).tracks[i].items.filter(op => timeline.isLit(op, lane)) : []).length`); lit != "29" {
		t.Errorf("%s ops are lit", lit)
	}

	open("idle")
	expect("[data-table=gpu_gaps] details", "The gap's length")
	click("[data-table=gpu_gaps] tbody tr")
	expect(".status", "Idle, mostly because of os: 6.4 ms")

	open("lines")
	click("[data-table=lines] tr.link")
	expect(".source .chosen", "12.7 ms")
	expect(".source .chosen", "opt.step() # </script>")
	click("button.theme")
	if value("document.querySelectorAll('img[src=x]').length") != "0" {
		t.Error("a name became an element")
	}
	lock.Lock()
	defer lock.Unlock()
	if len(faults) > 0 || !sawPage {
		t.Error(faults, "requests are being watched:", sawPage)
	}
}
