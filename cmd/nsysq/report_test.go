package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/nsysq/nsysq/fixtures"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

// markupName is a range's name that would run as a script if the page took it for HTML.
const markupName = `</script><img src=x onerror=alert(1)>`

// pacedSteps has eight steps of that period in µs, from 1 ms on. Each launches a kernel of 300 µs after 10, waits
// for it until 320, and then reads. So a gap follows each kernel, and ends when the next has been queued for 6 µs.
func pacedSteps(period int) string {
	return modeltest.Repeat(8, period, `range step @1000 @1400
		range forward @1001 @1005
		call cudaLaunchKernel @1002 @1004 id=#
		kernel @1010 @1310 id=# name=gemm full="void gemm<float, 128>(float*)"
		call cudaStreamSynchronize @1006 @1320
		os read @1400 @1900`)
}

func TestTheReportAnswersItsReader(t *testing.T) {
	b := startBrowser(t)
	paced := withExport(t, pacedSteps(1000))

	b.run("the overview leads with the answers", writeReport(t, paced), func(b browser) {
		b.expectText(".replies", "A step takes 1.00 ms", "The host binds the run", "Best thing to try",
			"idle for 4.9 ms, 67.1% of the 7.3 ms", "the main cause is OS calls")
		b.expectText(".card-note", "from the GPU's first op to its last")
		b.expectValue("document.querySelector('.selection')", "null")
		b.expectValue("page.after[0].text.join().includes('Start-up is left out')", "true")
		b.click(".replies a[href='#path']")
		b.await("current.section.id === 'path'")
		b.expectText("[data-table=path]", "kernel2.4 ms")
	})
	b.run("a window is set beside the whole", writeReport(t, paced, "--from", "1ms", "--to", "1.31ms"), func(b browser) {
		b.open("kernels")
		b.expectText(".selection", "from 1ms to 1.31ms", "for 0% of 300.0 µs", "whole capture", "67.1% of 7.3 ms")
	})
	b.run("skipping reaches every section", writeReport(t, paced, "--skip", "3"), func(b browser) {
		b.open("kernels")
		b.expectText(".selection", "from step 4")
		b.expectText("[data-table=kernels] tbody tr", "gemm51.5 ms")
	})
	graphs := withExport(t, "call cudaGraphLaunch 0 5 id=1\ngraph 10 900 id=1\nkernel 900 910")
	b.run("a section has its command's warnings and hints", writeReport(t, graphs), func(b browser) {
		b.open("kernels")
		b.expectText("section", "whole-graphs", "890.0 µs", "Totals are sums", "Kernels by class")
		b.open("graphs")
		b.expectText("section", "Graph 1 takes 890")
	})
	halo := withExport(t, "kernel 0 100 name=halo full=halo<2>()\nkernel 100 400 name=flux")
	flags := []string{"--comm", "halo", "--class", "flux=hydro", "--names", "full"}
	b.run("the flags that it advises work", writeReport(t, halo, flags...), func(b browser) {
		b.expectText(".cards", "Exposed communication100.0 µs")
		b.open("kernels")
		b.expectText("[data-table=classes] tbody tr", "hydro")
		b.expectText("[data-table=kernels] tbody", "halo<2>()")
	})

	demo := withDemo(t)
	testkit.Edit(t, filepath.Join(demo, "demo.sqlite"),
		"UPDATE NVTX_EVENTS SET text = '"+markupName+"' WHERE text = 'load'",
		"UPDATE NVTX_EVENTS SET text = 'train.py:2' WHERE text = 'optimizer'",
		"UPDATE NVTX_EVENTS SET text = 'train.py:40' WHERE text = 'forward'")
	writeFile(t, "import torch\nopt.step() # </script>\n", demo, "train.py")
	page := writeReport(t, demo, "--source", ".")
	b.run("names stay text", page, checkNamesStayText)
	b.run("source", page, checkSourceView)
	b.run("theme", page, checkThemeButton)
	b.run("methods can be copied", page, checkCopy)

	pair := t.TempDir()
	writeJob(t, filepath.Join(pair, "slow"), 6e6)
	writeJob(t, filepath.Join(pair, "fast"), 1e6)
	page = writeReport(t, pair, filepath.Join(pair, "slow"), filepath.Join(pair, "fast"))
	b.run("a comparison has a verdict", page, checkComparison)
	b.run("the address keeps the place", page, checkAddress)
	b.run("print has both runs", page, checkPrintOfBothRuns)
	if strings.Contains(readFile(t, page), filepath.Base(filepath.Dir(pair))) {
		t.Error("the page shows its author's folders")
	}
}

// writeJob writes two ranks, whose loaders take that many nanoseconds a step.
func writeJob(t *testing.T, folder string, load int64) {
	testkit.Must(t, os.Mkdir(folder, 0o755))
	for rank, name := range []string{"report.sqlite", "other.sqlite"} {
		run := fixtures.Training{Steps: 12, Load: load, Ranks: 2, Rank: rank}
		testkit.Must(t, run.Write(filepath.Join(folder, name)))
	}
}

func checkNamesStayText(b browser) {
	for id := range strings.FieldsSeq("path timeline steps idle kernels transfers calls memory lines methods ranges") {
		b.open(id)
	}
	b.typeInto("[data-table=ranges] input", "onerror")
	b.expectText("[data-table=ranges] tbody tr", markupName)
	b.click("[data-table=ranges] tr.link")
	b.expectText(".details", "Range "+markupName)
	b.expectValue("document.querySelectorAll('img[src=x]').length", "0")
}

func checkSourceView(b browser) {
	b.open("lines")
	b.expectText(".warning", "changed-source", "train.py (2 lines)")
	b.expectText("[data-table=lines] thead", "In CUDA calls")
	b.click("[data-table=lines] tr.link:nth-child(2)")
	b.expectText(".source .chosen", "12.7 ms", "opt.step() # </script>")
}

func checkThemeButton(b browser) {
	const background = "getComputedStyle(document.body).backgroundColor"
	before := b.value(background)
	b.click("button.theme")
	if b.value(background) == before {
		b.t.Errorf("the background stays %s", before)
	}
}

func checkCopy(b browser) {
	b.open("methods")
	b.value("navigator.clipboard.writeText = async text => { window.copied = text }")
	b.click("button.copy")
	b.expectValue("copied === page.after[0].text.join('\\n\\n') && copied.startsWith('The program was')", "true")
	b.expectText("button.copy", "Copied")
}

func checkComparison(b browser) {
	b.expectText(".verdict", "times as fast as slow")
	b.expectText("[data-table=runs] tbody", "faster")
	b.expectText("[data-table=changes] tbody tr", "idle: os")
	b.open("methods")
	b.expectText(".prose", "2 runs", "Each ran with 2", "Mann-Whitney")
	b.open("ranks")
	b.expectText("h1", "Communication New: fast")
	b.expectValue("document.querySelectorAll('[data-table=ranks] tbody tr').length", "2")
}

func checkAddress(b browser) {
	const zoom = "Math.round(shownTimeline().view.from) + ' ' + Math.round(shownTimeline().view.to)"
	b.open("idle")
	b.do(chromedp.SendKeys(chromedp.CSS("nav select"), "B"))
	b.await("location.hash === '#idle?run=base' && current.run === page.runs[0]")
	b.click("[data-table=gpu_gaps] tr.link")
	b.await("location.hash.includes('from=')")
	framed := b.value(zoom)

	b.do(chromedp.Reload())
	b.expectText("h1", "Timeline slow/")
	b.expectValue(zoom, framed)
	b.open("kernels")
	b.value("history.back()")
	b.await("current.section.id === 'timeline'")
	b.expectValue(zoom, framed)
	b.value("history.back()")
	b.await("current.section.id === 'idle' && current.run === page.runs[0]")
}

func checkPrintOfBothRuns(b browser) {
	printed := strings.Join(b.printedPages(), "")
	for _, heading := range []string{"Comparison", "Overview Base: slow", "Overview New: fast", "Methods"} {
		if !strings.Contains(printed, heading) {
			b.t.Errorf("the print lacks %q", heading)
		}
	}
	b.expectValue("document.querySelectorAll('main section').length", "1")
}

func TestTwoExportsOfOneNameGetTheirFoldersAsHeadings(t *testing.T) {
	folder := t.TempDir()
	for name, period := range map[string]int{"old": 2000, "new": 1000} {
		testkit.Must(t, os.Mkdir(filepath.Join(folder, name), 0o755))
		testkit.Must(t, fixtures.Write(filepath.Join(folder, name, "report.sqlite"), pacedSteps(period)))
	}
	page := readFile(t, writeReport(t, folder, "old/report.sqlite", "new/report.sqlite"))
	for _, words := range []string{`"subject":"Base: old"`, `"subject":"New: new"`, "new is 2.00 times as fast as old"} {
		if !strings.Contains(page, words) {
			t.Errorf("the page lacks %s", words)
		}
	}
}

func TestTheReportAdvisesOnlyFlagsThatItTakes(t *testing.T) {
	folder := withDemo(t)
	writeJob(t, filepath.Join(folder, "a"), 6e6)
	writeJob(t, filepath.Join(folder, "b"), 1e6)
	data := regexp.MustCompile(`(?s)id="data">(.*?)</script>`)
	for _, args := range [][]string{{"demo.sqlite"}, {"a"}, {"a", "b"}} {
		text := data.FindStringSubmatch(readFile(t, writeReport(t, folder, args...)))[1]
		if refused := refusedFlags(newRoot(newConsole()), "report", text); refused != nil {
			t.Errorf("the page of %s advises %s", args, refused)
		}
	}
}

func TestSeparateRunsGetNoCommonPath(t *testing.T) {
	var paths []string
	for _, period := range []int{1000, 2000, 3000} {
		paths = append(paths, testkit.Export(t, pacedSteps(period)))
	}
	page := readFile(t, writeReport(t, t.TempDir(), paths...))
	testkit.Equal(t, true, strings.Contains(page, "they may be separate runs"))
	// The first export has 8 kernels of 300 µs in the 7,308 from its first launch on.
	testkit.Equal(t, true, strings.Contains(page, "32.8% is work on the GPU"))

	page = readFile(t, writeReport(t, t.TempDir(), paths[0], paths[0]))
	testkit.Equal(t, false, strings.Contains(page, filepath.Dir(paths[0])))
}
