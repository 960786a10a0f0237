package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/nsysq/nsysq/internal/testkit"
)

const (
	timelineView = "shownTimeline().view"
	laneScroller = "shownTimeline().scroller"
)

func TestTheReportsTimeline(t *testing.T) {
	b := startBrowser(t)
	page := writeReport(t, withExport(t, pacedSteps(1000)), "--min", "100us")
	b.run("a range", page+"#timeline", checkRangeDetails)
	b.run("an op", page+"#timeline", checkOpDetails)
	b.run("a gap", page+"#idle", checkGapDetails)
	b.run("a wait", page+"#idle", checkJumpToAWait)
	b.run("find", page+"#timeline", checkFind)
	b.run("measure", page+"#timeline", checkMeasure)
	b.run("keys", page+"#timeline", checkKeys)

	// The first kernel's launch is outside, and the window cuts the third gap.
	cut := writeReport(t, withExport(t, pacedSteps(1000)), "--from", "1.005ms", "--to", "3.5ms", "--min", "100us")
	b.run("the edges of a window", cut+"#kernels", checkEdgesOfAWindow)

	nested := withExport(t, "range a 0 10\nrange inner 1 2\nrange b 20 30\nrange inner 21 24")
	b.run("a row of the tree", writeReport(t, nested)+"#ranges", checkJumpFromTheTree)

	page = writeReport(t, withExport(t, manyGPUs()))
	b.run("the last GPU", page+"#idle", checkJumpToTheLastGPU)
	b.run("the wheel", page+"#timeline", checkWheel)

	large := withExport(t, manyEvents())
	b.run("reduced detail", writeReport(t, large, "--min", "12us")+"#idle", checkJumpInReducedDetail)
	b.run("a window", writeReport(t, large, "--from", "1s", "--to", "1.01s")+"#timeline", func(b browser) {
		b.expectText(".scale", "every event")
		b.expectValue("current.run.timeline.reduced", "false")
	})
}

// at is the point of a time in µs, in the nth lane of a class.
func (b browser) at(class string, nth int, micros float64) point {
	const box = "shownTimeline().canvas.getBoundingClientRect()"
	lane := fmt.Sprintf("shownTimeline().scene.lanes.filter(lane => lane.class === %q)[%d]", class, nth)
	return point{
		x: b.number(fmt.Sprintf("%s.left + %s.xOf(%g)", box, timelineView, 1000*micros)),
		y: b.number(box + ".top + " + lane + ".top + LANE_HEIGHT / 2"),
	}
}

func (b browser) clickAt(p point) { b.do(chromedp.MouseClickXY(p.x, p.y)) }

func checkRangeDetails(b browser) {
	const litOps = `hitsIn(shownTimeline().scene, eventLanes(shownTimeline().scene, 'ops')[0])
		.filter(({ item, lane }) => shownTimeline().selection.isLit(item, lane)).map(({ item }) => item.start)`
	b.clickAt(b.at("projection", 1, 2100))
	b.expectText(".details", "Range forward", "Wall time4.0 µs", "GPU time300.0 µs",
		"Start0.002001 s", "End0.002005 s", "Owns1 op")
	b.expectValue(litOps, "2010000")
	// With its kernel, the range reaches from 2,001 to 2,310, and half of that is added on either side.
	b.click(".details header button")
	b.expectValue(timelineView+".from + ' ' + "+timelineView+".to", "1846500 2464500")
}

func checkOpDetails(b browser) {
	b.clickAt(b.at("kernel", 0, 3100))
	b.expectText(".details", "Length300.0 µs", "void gemm<float, 128>(float*)", "Rangeforward",
		"cudaLaunchKernel took 2.0 µs, and began at 0.003002 s, 8.0 µs before the op")
	b.click(".details button.event")
	b.expectText(".details", "CUDA call cudaLaunchKernel", "Start0.003002 s")
}

func checkGapDetails(b browser) {
	b.click("[data-table=gpu_gaps] tr.link")
	b.expectText(".details", "Gap", "Length700.0 µs", "Start0.001310 s", "In callread", "Next opgemm",
		"500.0 µs: OS calls · 182.0 µs: the program's own code", "6.0 µs: launch latency")
}

func checkJumpToAWait(b browser) {
	b.click("[data-table=cpu_waits] tr.link")
	b.expectText(".details", "OS call read", "Whole call500.0 µs")
	b.open("idle")
	b.typeInto("[data-table=cpu_waits] input", "sync")
	b.click("[data-table=cpu_waits] tr.link")
	b.expectText(".details", "CUDA call cudaStreamSynchronize", "Whole call314.0 µs")
}

func checkFind(b browser) {
	// KeyEvent would type the letter even though the page cancels its key.
	slash := input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"}
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, slash)
	testkit.Must(b.t, err)
	b.do(chromedp.KeyEvent("FORW "))
	b.expectText(".finder", "8 found")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.click(".finder .next")
	b.expectText(".details", "Range forward", "Start0.002001 s")
	b.do(chromedp.KeyEvent("NN"))
	b.expectText(".finder", "8 of 8")

	b.open("kernels")
	b.click("[data-table=kernels] tr.link")
	b.expectText(".finder", "1 of 8")
	b.expectText(".details", "Kernel gemm", "Start0.001010 s")
}

func checkEdgesOfAWindow(b browser) {
	b.click("[data-table=kernels] tr.link")
	b.expectText(".finder", "1 of 2")
	b.expectText(".details", "Start0.002010 s")
	b.open("idle")
	b.click("[data-table=gpu_gaps] tr.link:nth-child(3)")
	b.expectText(".details", "which cuts it190.0 µs")
	b.typeInto(".finder input", "<float, 128>")
	b.expectText(".finder", "3 found")
}

func checkJumpFromTheTree(b browser) {
	b.value(`[...document.querySelectorAll('[data-table=range_tree] tr.link')]
		.find(row => row.textContent.startsWith('inner') && row.textContent.includes('3.0 µs')).click()`)
	b.expectText(".details", "Wall time3.0 µs", "GPU timeunavailable")
}

func checkMeasure(b browser) {
	// Both ends are a pixel or two off an edge, and snap to it.
	b.drag(b.at("kernel", 0, 2000), b.at("kernel", 0, 4320), withShift)
	b.expectText(".details", "Measured", "Length2.3 ms", "Start0.002010 s", "End0.004310 s")

	from, to := b.at("range", 0, 5000), b.at("range", 0, 3500)
	from.y = b.number("shownTimeline().ruler.getBoundingClientRect().top + 10")
	b.drag(from, point{to.x, from.y}, 0)
	b.expectText(".details", "Length1.5 ms")
}

func checkKeys(b browser) {
	const length = timelineView + ".length"
	whole := b.value(length)
	b.click(".toolbar button[title='Zoom in']")
	b.do(chromedp.KeyEvent("+"))
	b.expectValue("Math.round(100 * "+length+" / "+whole+")", "30")
	b.do(chromedp.KeyEvent("0"))
	b.expectValue(length, whole)

	shift := chromedp.KeyModifiers(chromedp.ModifierShift)
	b.do(chromedp.KeyEvent(kb.ArrowRight+kb.ArrowRight, shift))
	b.expectText(".details", "Range step", "Start0.002000 s")
	b.do(chromedp.KeyEvent(kb.ArrowDown, shift))
	b.expectText(".details", "Range forward", "Start0.002001 s")
	b.do(chromedp.KeyEvent(kb.Escape))
	b.expectText(".details", "Nothing is selected")
}

// manyGPUs has more lanes than a window shows. Every GPU has a gap from 100 µs on, and the last the longest.
func manyGPUs() string {
	var script strings.Builder
	for device := range 16 {
		fmt.Fprintf(&script, "kernel 0 100 device=%d\nkernel %d 5000 device=%[1]d\n", device, 2000+device)
	}
	return script.String()
}

func checkJumpToTheLastGPU(b browser) {
	b.click("[data-table=gpu_gaps] tr.link")
	b.expectText(".details", "GPU 15", "End0.002015 s")
	b.clickAt(b.at("kernel", 15, 50)) // which only hits if that lane is on the screen
	b.expectText(".details", "Kernel work", "GPU 15")
}

func checkWheel(b browser) {
	const length = timelineView + ".length"
	const inWindow = `['.ruler', '.details', '.toolbar'].map(part => document.querySelector(part).getBoundingClientRect())
		.every(box => box.top >= 0 && box.bottom <= innerHeight)`
	whole := b.value(length)
	middle := b.at("kernel", 3, 2500)
	b.mouse(input.DispatchMouseEventParams{Type: "mouseWheel", DeltaX: 1, DeltaY: 200}, middle)
	b.await(laneScroller + ".scrollTop > 100")
	b.expectValue(length, whole)
	b.expectValue(inWindow, "true")
	b.mouse(input.DispatchMouseEventParams{Type: "mouseWheel", DeltaX: 1, DeltaY: -300, Modifiers: withControl}, middle)
	b.await(length + " < " + whole + " / 2")
}

// manyEvents is too much to draw singly: a range and a kernel of 10 µs every 20. Every 100th is 3 µs late, and so is
// after a gap of 13. One in the middle has a name of its own.
func manyEvents() string {
	var script strings.Builder
	for i := range 110_000 {
		start := 20 * i
		if i%100 == 99 {
			start += 3
		}
		name := "work"
		if i == 55_555 {
			name = "rare"
		}
		fmt.Fprintf(&script, "range r %d %d\nkernel %[1]d %[2]d name=%s\n", start, start+10, name)
	}
	return script.String()
}

func checkJumpInReducedDetail(b browser) {
	b.click("[data-table=gpu_gaps] footer button")
	b.click("[data-table=gpu_gaps] tr.link:nth-child(900)")
	b.expectText(".scale", "reduced detail")
	b.expectText(".details", "Gap", "Length13.0 µs", "Next opwork")

	b.open("kernels")
	b.click("[data-table=kernels] tr.link:nth-child(2)")
	b.expectText(".details", "Kernel rare", "Start1.111100 s")
	b.expectText(".finder", "1 of 1 among those drawn singly")
}
