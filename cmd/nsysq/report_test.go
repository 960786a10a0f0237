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

const (
	reportFile = "r.html"
	// markupName is a range's name that would run as a script if the page took it for HTML.
	markupName = `</script><img src=x onerror=alert(1)>`
)

func TestReportInABrowser(t *testing.T) {
	chromium := testkit.Program(t, "chromium")
	path := writeDemoReport(t)
	b := startBrowser(t, chromium)
	var watch pageWatch
	testkit.Must(t, chromedp.Listen(b.ctx, watch.note))

	b.do(chromedp.Navigate("file://" + path))
	b.expectText(".card", "GPU busy")
	for id := range strings.FieldsSeq("kernels transfers calls memory steps methods") {
		b.open(id)
	}
	checkSortAndSearch(b)
	checkTimelineZoom(b)
	checkTimelineSelection(b)
	checkJumpToAGap(b)
	checkSourceView(b)
	checkThemeButton(b)
	b.expectValue("document.querySelectorAll('img[src=x]').length", "0")
	watch.check(t)
}

// writeDemoReport reports on the demo, with one range named in markup and one named after a line of source.
func writeDemoReport(t *testing.T) string {
	folder := withDemo(t)
	testkit.Edit(t, filepath.Join(folder, "demo.sqlite"),
		"UPDATE NVTX_EVENTS SET text = '"+markupName+"' WHERE text = 'load'",
		"UPDATE NVTX_EVENTS SET text = 'train.py:2' WHERE text = 'optimizer'")
	writeFile(t, "import torch\nopt.step() # </script>\n", folder, "train.py")
	succeed(t, folder, "nsysq", "report", "--source", ".", "-o", reportFile)
	return filepath.Join(folder, reportFile)
}

func checkSortAndSearch(b browser) {
	const ranges = "[data-id=ranges] [data-table=ranges] "
	b.open("ranges")
	b.click(ranges + "th[data-column=count]")
	b.expectText(ranges+"tbody tr", "layer80")
	b.do(chromedp.SendKeys(chromedp.CSS(ranges+"input"), "onerror"))
	b.expectText(ranges+"tbody tr", markupName)
}

func checkTimelineZoom(b browser) {
	const length = "timeline.view.length"
	b.open("timeline")
	whole := b.value(length)
	b.do(chromedp.KeyEvent("+"))
	b.expectValue("Math.round(100 * "+length+" / "+whole+")", "60")
	b.do(chromedp.KeyEvent("0"))
	b.expectValue(length, whole)
}

func checkTimelineSelection(b browser) {
	const (
		box = "timeline.canvas.getBoundingClientRect()"
		// The first lane has a step at 20 ms.
		x      = box + ".left + timeline.view.xOf(20e6)"
		y      = box + ".top + timeline.scene.lanes[0].top + LANE_HEIGHT / 2"
		litOps = `timeline.scene.lanes
			.filter(lane => lane.kind.holds === 'ops')
			.flatMap(lane => {
				const ops = timeline.scene.layers.at(-1).tracks[lane.index].items;
				return ops.filter(op => timeline.selection.isLit(op, lane));
			}).length`
	)
	b.do(chromedp.MouseClickXY(decode[float64](b.t, b.value(x)), decode[float64](b.t, b.value(y))))
	b.expectText(".status", "Range step")
	b.expectText(".status", "owns 29 ops")
	b.expectValue(litOps, "29")
}

func checkJumpToAGap(b browser) {
	b.open("idle")
	b.expectText("[data-table=gpu_gaps] details", "The gap's length")
	b.click("[data-table=gpu_gaps] tbody tr")
	b.expectText(".status", "Idle, mostly because of os: 6.4 ms")
}

func checkSourceView(b browser) {
	b.open("lines")
	b.click("[data-table=lines] tr.link")
	b.expectText(".source .chosen", "12.7 ms")
	b.expectText(".source .chosen", "opt.step() # </script>")
}

func checkThemeButton(b browser) {
	const background = "getComputedStyle(document.body).backgroundColor"
	before := b.value(background)
	b.click("button.theme")
	if b.value(background) == before {
		b.t.Errorf("the background stays %s", before)
	}
}

// browser is one tab. An action that cannot be done ends the test.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func startBrowser(t *testing.T, chromium string) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium),
		chromedp.WindowSize(1366, 900),
		chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	ctx, stop := context.WithTimeout(context.Background(), 4*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	return browser{t: t, ctx: ctx}
}

func (b browser) do(action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	testkit.Must(b.t, chromedp.Do(b.ctx, action))
}

func (b browser) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// open goes to a section through the sidebar.
func (b browser) open(id string) {
	b.t.Helper()
	b.click("nav a[href='#" + id + "']")
	b.do(chromedp.WaitVisible(chromedp.CSS("section[data-id=" + id + "]")))
}

// value evaluates JavaScript in the page.
func (b browser) value(expression string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	testkit.Must(b.t, err)
	return text
}

func (b browser) expectValue(expression, want string) {
	b.t.Helper()
	if got := b.value(expression); got != want {
		b.t.Errorf("%s is %s, want %s", expression, got, want)
	}
}

func (b browser) expectText(selector, want string) {
	b.t.Helper()
	got := b.value(fmt.Sprintf("document.querySelector(%q).textContent", selector))
	if !strings.Contains(got, want) {
		b.t.Errorf("%s reads %q, want %q", selector, got, want)
	}
}

// pageWatch collects what a report must never do: throw, log, or load anything.
type pageWatch struct {
	lock    sync.Mutex
	faults  []string
	sawPage bool
}

func (w *pageWatch) note(event any) {
	w.lock.Lock()
	defer w.lock.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		w.faults = append(w.faults, fmt.Sprintf("%+v", e.ExceptionDetails.Exception))
	case *runtime.EventConsoleAPICalled:
		w.faults = append(w.faults, fmt.Sprint("console.", e.Type))
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" {
			w.faults = append(w.faults, e.Entry.Text)
		}
	case *network.EventRequestWillBeSent:
		url := e.Request.URL
		if strings.HasSuffix(url, "/"+reportFile) {
			w.sawPage = true
		} else if !strings.HasPrefix(url, "data:") {
			w.faults = append(w.faults, "request for "+url)
		}
	}
}

func (w *pageWatch) check(t *testing.T) {
	t.Helper()
	w.lock.Lock()
	defer w.lock.Unlock()
	for _, fault := range w.faults {
		t.Error(fault)
	}
	if !w.sawPage {
		t.Error("not even the page's own request was seen, so others would go unnoticed")
	}
}
