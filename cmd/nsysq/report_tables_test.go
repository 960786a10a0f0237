package main

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/nsysq/nsysq/internal/testkit"
)

const (
	// manyNames is the start of names that differ only at their end.
	manyNames    = "vectorized_elementwise_kernel_with_a_long_name_"
	kernelsTable = "[data-table=kernels] "
	kernelRows   = "document.querySelectorAll('" + kernelsTable + "tbody tr').length"
)

// manyKernels has 120, of which number N is in a range of its own and takes N µs. The last range has a domain.
func manyKernels() string {
	var script strings.Builder
	script.WriteString("domain 1 library\nrange setup 0 1 domain=1\n")
	for n := 1; n <= 120; n++ {
		at := 200 * n
		fmt.Fprintf(&script, "range part%d %d %d\ncall cudaLaunchKernel %d %d id=%d\n", n, at, at+5, at+1, at+2, n)
		fmt.Fprintf(&script, "kernel %d %d id=%d name=%s%d full=\"void k%d<a,\\nb>()\"\n", at+5, at+5+n, n, manyNames, n, n)
	}
	return script.String()
}

func TestTheReportsTables(t *testing.T) {
	b := startBrowser(t)
	page := writeReport(t, withExport(t, manyKernels()), "--names", "short")
	b.run("sort", page+"#kernels", checkSort)
	b.run("search", page+"#kernels", checkSearch)
	b.run("CSV", page+"#kernels", checkCSV)
	b.run("full names", page+"#kernels", checkFullNames)
	b.run("rows are links", page+"#kernels", checkRowsAreLinks)
	b.run("narrow", page+"#kernels", checkNarrow)
	b.run("print", page+"#kernels", checkPrint)
}

func checkSort(b browser) {
	b.click(kernelsTable + "th[data-column=total_ns]")
	b.expectText(kernelsTable+"tbody tr", "120.0 µs")
	b.click(kernelsTable + "th[data-column=total_ns]")
	b.expectText(kernelsTable+"tbody tr", manyNames+"111.0 µs")
	b.expectText(kernelsTable+"details", "How often the kernel ran")
}

func checkSearch(b browser) {
	b.typeInto(kernelsTable+"input", "117.0 us ")
	b.expectValue(kernelRows, "1")
	b.expectText(kernelsTable+"tbody", manyNames+"117")
}

func checkCSV(b browser) {
	b.value("downloadCSV = (name, text) => { window.saved = { name, text } }")
	b.click(kernelsTable + ".csv")
	whole := b.value("saved.name")
	b.click("[data-table=classes] .csv")
	b.expectValue("saved.name", strings.Replace(whole, "kernels.csv", "classes.csv", 1))

	b.typeInto(kernelsTable+"input", "name_77")
	b.expectText(kernelsTable+".csv", "CSV (1 matching row)")
	b.click(kernelsTable + ".csv")
	b.expectValue("saved.name", strings.Replace(whole, ".csv", "-matching.csv", 1))
	records, err := csv.NewReader(strings.NewReader(b.value("saved.text"))).ReadAll()
	testkit.Must(b.t, err)
	testkit.Equal(b.t, 2, len(records))
	testkit.Equal(b.t, []string{manyNames + "77", "1", "77000"}, records[1][:3])
}

func checkFullNames(b browser) {
	b.expectValue("document.querySelector('"+kernelsTable+"td').title.startsWith('void k120<a,')", "true")
	b.click(kernelsTable + ".columns")
	b.expectText(kernelsTable+"tbody tr", "void k120<a,")
}

func checkRowsAreLinks(b browser) {
	b.expectText(kernelsTable+"header", "Underlined rows lead to the timeline")
	b.do(chromedp.Focus(chromedp.CSS(kernelsTable + "tr.link")))
	b.do(chromedp.KeyEvent(kb.Tab + kb.Enter))
	b.expectText(".details", "Kernel "+manyNames+"119")
}

func checkNarrow(b browser) {
	const name = "document.querySelector('" + kernelsTable + "td .words')"
	for _, width := range []int64{390, 640, 900} {
		b.do(chromedp.EmulateViewport(width, 800))
		b.expectValue("document.documentElement.scrollWidth <= innerWidth", "true")
		b.expectValue(name+".scrollWidth <= "+name+".clientWidth && "+name+".clientWidth > 130", "true")
		b.value("document.querySelector('" + kernelsTable + ".scroll').scrollLeft = 1000")
		b.expectValue(name+".getBoundingClientRect().left > 0", "true")
	}
	b.open("ranges")
	b.expectValue("document.querySelector('[data-table=ranges] th[data-column=domain]')", "null")
	b.typeInto("[data-table=ranges] input", "setup")
	b.expectText("[data-table=ranges] td", "setup library")
}

func checkPrint(b browser) {
	b.click(kernelsTable + "footer button")
	pages := b.printedPages()
	all := strings.Join(pages, " ")
	if !strings.Contains(all, "The first 40 of 121 rows") {
		b.t.Error("the print does not say that it cuts the ranges")
	}
	// The kernels were all asked for. They take several pages, and each has the heading of the last column.
	row := regexp.MustCompile(`name_ ?\d+ 1 [\d.]+ µs [<\d.]+% [\d.]+ µs 1x1x1 128x1x1`)
	withKernels := slices.DeleteFunc(pages, func(page string) bool { return !row.MatchString(page) })
	testkit.Equal(b.t, 120, len(row.FindAllString(all, -1)))
	testkit.Equal(b.t, true, len(withKernels) > 1)
	for _, page := range withKernels {
		testkit.Equal(b.t, true, strings.Contains(page, "Median Grid Block"))
	}
}
