"""The HTML page, as Chromium shows it."""
import json
import os
import random
import re
import unittest

from browser import CHROMIUM, Browser
from reporting import CHURN, CHURNING, LOGS, ReportTest, document, row, unified

MARKUP = "<img src=x><script>alert</script>&amp;"
HAS_DYGRAPHS = os.environ.get("HAS_DYGRAPHS") != "false"

PLOTS = """[...document.querySelectorAll(".plot")].map(plot => ({
  ...plot.getBoundingClientRect().toJSON(), times: plot.graph.xAxisRange(), values: plot.graph.yAxisRange(),
  rows: plot.graph.numRows(), key: plot.parentNode.previousSibling.textContent, text: plot.innerText }))"""
CHARTS = """[...document.querySelectorAll("figure")].map(figure => {
  const svg = figure.querySelector("svg"), frame = svg.getBoundingClientRect(), texts = [...svg.querySelectorAll("text")];
  const outside = box => box.left < frame.left - 1 || box.right > frame.right + 1 || box.top < frame.top - 1 ||
                         box.bottom > frame.bottom + 1;
  const marks = [...svg.querySelectorAll(".mark, .line")];
  return { title: figure.firstChild.textContent, texts: texts.map(text => text.textContent), marks: marks.length,
           clipped: [...texts, ...marks].filter(part => outside(part.getBoundingClientRect())).length };
})"""
TIP = """(tip => ({ ...tip.getBoundingClientRect().toJSON(), text: tip.hidden ? "" : tip.innerText }))(
  document.querySelector(".tip"))"""
COLOURS = """({ page: getComputedStyle(document.body).backgroundColor,
  inks: [...new Set([...document.querySelectorAll("td, th, pre, text, g")].map(
    part => getComputedStyle(part)[part.tagName == "text" ? "fill" : "color"]))] })"""


def luminance(colour):
    channels = [int(value) / 255 for value in re.findall(r"\d+", colour)]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


class AsAFile(ReportTest):
    def test_a_hundred_thousand_pauses_make_a_small_page(self):
        chance = random.Random(1)
        self.command("log", self.write(unified(chance.uniform(1, 9) for _ in range(100_000))), "--html", "page.html")
        self.assertLess((self.folder / "page.html").stat().st_size, 1_000_000)

    def test_a_saved_summary_cannot_bring_a_chart_of_its_own(self):
        saved = self.summary(unified([1, 2])) | {"chart": ["'>" + MARKUP]}
        name = self.write(json.dumps({"format": 1, "logs": [saved]}), "saved.json")
        self.command("compare", name, name, "--html", "page.html")
        self.assertNotIn("<img", (self.folder / "page.html").read_text())

    def page(self, *args):
        self.command(*args, "--html", "page.html")
        return (self.folder / "page.html").read_text()

    def test_the_time_chart_counts_the_slow_round(self):
        rounds = [{"ops": 10, "ns": ns} for ns in (1000, 1000, 7000)]
        saved = self.write(document(row() | {"rounds": rounds}), "a.json")
        self.assertIn(">300 ns</text>", self.page("compare", saved, saved))

    def test_findings_are_in_words(self):
        incidents = LOGS.parent / "incidents"
        page = self.page("log", incidents / "jdk25-g1.jfr.gz", incidents / "metaspace-leak.log.gz")
        self.assertIn("<b>Metaspace leak</b>", page)
        self.assertIn("<code>jcmd PID", page)
        self.assertIn('<th class="n">event</th>', page)

    def test_explain_ranks_the_lines(self):
        page = self.page("explain", self.script("""
            local Points = vm.array(Point)
            vm.case("two", {
              setup = function() return Points(9) end,
              run = function(kept)
                kept[0] = Point { x = 1 }
                for i = 1, 8 do kept[i] = Point { x = i } end
              end,
            })"""), "--model", "jdk25", "--ops", "10")
        self.assertIn("<th>jdk25</th>", page)
        self.assertLess(page.index("for i = 1, 8"), page.index("kept[0] ="))


@unittest.skipUnless(CHROMIUM, "needs chromium")
class InChromium(ReportTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def show(self, *args):
        """Checks what holds for every page, and returns its charts by the first words of their titles."""
        self.command(*args, "--html", "page.html")
        page = self.folder / "page.html"
        for scheme, width in (("light", 1200), ("dark", 390)):
            self.assertEqual(self.browser.open(page, scheme, width), [page.as_uri()])
            colours = self.browser.evaluate(COLOURS)
            self.assertEqual(luminance(colours["page"]) > 0.5, scheme == "light")
            for ink in colours["inks"]:
                darker, lighter = sorted(map(luminance, (ink, colours["page"])))
                self.assertGreater((lighter + 0.05) / (darker + 0.05), 4.5, ink)  # WCAG's least contrast for text
            self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), width)
            charts = self.browser.evaluate(CHARTS)
            self.assertEqual([chart["title"] for chart in charts if chart["clipped"] or not chart["marks"]], [])
        return {chart["title"].partition(":")[0]: chart for chart in charts}

    def test_run(self):
        charts = self.show("run", self.script(CHURN), *CHURNING, "--model", "native,net8")
        self.assertLessEqual({"churn native", "48,000", "churn net8", "72,000"},
                             set(charts["Bytes per operation"]["texts"]))
        self.assertEqual(charts["Pause percentiles"]["marks"], 2)
        self.assertIn("kept[i] = Point",
                      self.browser.evaluate("document.querySelector('.site.heap').previousElementSibling.textContent"))

    def test_demo(self):
        self.assertIn("32", self.show("demo", "--ops", "100", "--rounds", "1")["Bytes per operation"]["texts"])

    def mouse(self, action, x, y, **more):
        self.browser.call("Input.dispatchMouseEvent", type="mouse" + action, x=x, y=y, **more)

    def plots(self, *args):
        self.show(*args)
        self.browser.open(self.folder / "page.html")
        return self.browser.evaluate(PLOTS)

    def open(self, *args, **device):
        self.command(*args, "--html", "page.html")
        self.browser.open(self.folder / "page.html", **device)
        return self.browser.evaluate("document.body.innerText")

    def tip(self):
        return self.browser.evaluate(TIP)["text"]

    def place_of(self, seconds, ms):
        """Where the window shows that pause."""
        return self.browser.evaluate(f"""(plot => {{
          plot.scrollIntoView({{ block: "nearest" }});
          const box = plot.getBoundingClientRect(), [x, y] = plot.graph.toDomCoords({seconds}, {ms});
          return [box.left + x, box.top + y];
        }})(document.querySelector(".plot"))""")

    @unittest.skipUnless(HAS_DYGRAPHS, "needs dygraphs")
    def test_a_spike_is_reached_by_pointer_keyboard_and_touch(self):
        log = self.write(unified(397 if i == 3999 else 4 + i % 7 / 10 for i in range(5000)))
        spike = "young pause: 397 ms, over the budget\nstarted at 1 h 6 min 39.603 s\nline 4001"
        text = self.open("log", log, "--budget", "10ms")
        self.assertIn("1 stop over the budget of 10.0 ms", text[:200])
        self.assertIn("4,001\t1 h 6 min 39.603 s", text)
        x, y = self.place_of(3999.603, 397)
        self.mouse("Moved", x + 3, y + 2)
        self.assertEqual(self.tip(), spike)
        self.mouse("Moved", 0, 0)
        self.assertEqual(self.tip(), "")
        self.browser.press("Tab", "Enter", "+")
        self.assertEqual(self.tip(), spike)
        self.assertGreater(self.browser.evaluate(PLOTS)[1]["times"][0], 2000)
        self.browser.press("ArrowRight")
        self.assertIn("line 4002", self.tip())

        self.browser.open(self.folder / "page.html", width=390, touch=True)
        x, y = self.place_of(3999.603, 397)
        self.browser.touch((x - 5, y + 5))
        tip = self.browser.evaluate(TIP)
        self.assertEqual(tip["text"], spike)
        self.assertTrue(0 <= tip["left"] < tip["right"] <= 390, tip)
        self.browser.touch(*((x - 30 * i, y) for i in range(4)))
        self.assertAlmostEqual(self.browser.evaluate(PLOTS)[0]["times"][1], 4000, delta=50)
        scrolled = self.browser.evaluate("scrollY")
        self.browser.touch(*((x, y + 100 - 30 * i) for i in range(4)))
        self.assertGreater(self.browser.evaluate("scrollY"), scrolled)

    @unittest.skipUnless(HAS_DYGRAPHS, "needs dygraphs")
    def test_each_run_keeps_its_own_uptime(self):
        text = self.open("log", self.write(unified([1] * 20) + unified([1, 1, 50, 1])))
        self.assertIn("25\t2\t2.950 s", text)
        self.mouse("Moved", *self.place_of(22.95, 50))
        self.assertEqual(self.tip(), "young pause: 50 ms\nstarted at 2.950 s in run 2\nline 25")
        self.assertAlmostEqual(self.browser.evaluate("document.querySelector('.restart').getBoundingClientRect().left"),
                               self.place_of(20, 1)[0], delta=1)

    @unittest.skipUnless(HAS_DYGRAPHS, "needs dygraphs")
    def test_merged_logs_name_their_files(self):
        names = [self.write(path.read_bytes(), f"'{MARKUP.replace('/', '')}{path.suffix}")
                 for path in LOGS.glob("jdk25-g1-all-rotated.log*")]
        worst = self.summaries(*names, "--merge")[0]["worst_pauses"][0]
        self.assertIn(f"{worst['file']}\t{worst['line']:,}\t", self.open("log", *names, "--merge"))
        self.browser.press("Tab", "Enter")
        self.assertIn(f"line {worst['line']} of {worst['file']}", self.tip())

    @unittest.skipUnless(HAS_DYGRAPHS, "needs dygraphs")
    def test_the_spaces_are_on_the_timeline(self):
        log = LOGS / "jdk21-g1-all-safepoint-utctime.log.gz"
        self.open("log", log)
        self.browser.press("Tab", "Tab", "Tab", "Tab", "Enter")
        self.assertIn(f"metaspace: {self.summaries(log)[0]['spaces']['metaspace']['max'] / 2 ** 20:.4g} MiB",
                      self.browser.evaluate("document.body.innerText"))
        keys = [plot["key"] for plot in self.browser.evaluate(PLOTS)]
        self.assertRegex(keys[2], "young.*survivor.*old")
        self.assertIn("metaspace", keys[3])

    def test_a_verdict_is_in_view_on_a_phone(self):
        sides = [self.write(unified([ms, 1.1 * ms] * 100), f"{ms}.log") for ms in (1, 1000)]
        self.open("compare", *sides, width=390, touch=True)
        rows = self.browser.evaluate("""[...document.querySelectorAll("td.worse")].map(
          cell => [cell.getBoundingClientRect().right, cell.parentNode.offsetHeight])""")
        self.assertLessEqual(max(right for right, _ in rows), 390)
        self.assertLess(max(height for _, height in rows), 120)
        self.assertIn("worse", self.browser.evaluate("document.querySelector('h1 + p').innerText"))

    @unittest.skipUnless(HAS_DYGRAPHS, "needs dygraphs")
    def test_a_timeline_has_tooltips_and_zooms(self):
        log = "[0.000s][gc,init] Heap Max Capacity: 64M\n" + "".join(
            f"[2025-03-01T10:00:{s:02}.000+0000][{s}.000s][gc] GC({s}) Pause Young (x) 30M->9M(32M) {s}.000ms\n"
            for s in range(1, 22))
        pauses, heap = self.plots("log", self.write(log), "--budget", "15ms")
        self.assertEqual((pauses["rows"], heap["rows"]), (21, 21))
        self.assertGreater(pauses["width"], 1100)
        self.assertLess(heap["bottom"], 800)
        self.assertIn("budget 15 ms", pauses["key"])
        self.assertIn("limit 64 MiB", heap["key"])
        self.assertIn("10:00:10", pauses["text"])

        x, y = self.place_of(10.989, 11)
        self.mouse("Moved", x, y)
        self.assertEqual(self.tip(), "young pause: 11 ms\nstarted at 10.989 s\n2025-03-01T10:00:10.989Z\nline 12")
        self.mouse("Pressed", x, y, button="left", clickCount=1)
        self.mouse("Moved", x + 200, y, button="left")
        self.mouse("Released", x + 200, y, button="left", clickCount=1)
        zoomed = [[round(end) for end in plot["times"]] for plot in self.browser.evaluate(PLOTS)]
        self.assertEqual(zoomed, [[11, 15]] * 2)
        for action in ("Pressed", "Released"):
            self.mouse(action, x, y, button="left", clickCount=2)
        self.assertEqual([(plot["times"], plot["values"]) for plot in self.browser.evaluate(PLOTS)],
                         [(plot["times"], plot["values"]) for plot in (pauses, heap)])

    @unittest.skipUnless(HAS_DYGRAPHS, "needs dygraphs")
    def test_before_and_after_share_their_scales(self):
        scales = [(plot["times"], plot["values"])
                  for plot in self.plots("compare", LOGS / "go119-gctrace.log", LOGS / "jdk25-serial-gc.log")]
        self.assertEqual((len(scales), scales[:2]), (4, scales[2:]))

    def test_a_log_without_a_clock_gets_still_charts(self):
        charts = self.show("log", LOGS / "jdk21-serial-all-none.log")
        self.assertEqual(charts["Pauses over time"]["marks"], 38)
        self.assertLessEqual({"event number", "heap in use"}, set(charts["Heap over time"]["texts"]))

    def test_saved_summaries_share_their_scales(self):
        for name in ("go119-gctrace.log", "jdk25-serial-gc.log"):
            self.write(self.command("log", LOGS / name, "--format", "json").stdout, name)
        charts = self.show("compare", "go119-gctrace.log", "jdk25-serial-gc.log")
        self.assertEqual([charts[title]["marks"] for title in ("Pause percentiles", "Minimum mutator utilisation")],
                         [2, 2])
        before, after = (chart["texts"] for chart in self.browser.evaluate(CHARTS) if "Heap over" in chart["title"])
        self.assertEqual(before, after)

    def test_names_stay_text(self):
        log = self.write(unified([1, 2], cause=MARKUP) + f"[3.000s][gc] Allocation Stall ({MARKUP}) 1.0ms\n", "<img src=x>.log")
        script = self.script(CHURN.replace("churn", MARKUP).replace("x = i } end", "x = i } end -- " + MARKUP))
        for args in (("log", log), ("run", script, *CHURNING)):
            self.show(*args)
            self.assertEqual(self.browser.evaluate("document.querySelectorAll('img, script').length"),
                             HAS_DYGRAPHS and args[0] == "log")
            self.assertIn(MARKUP, self.browser.evaluate("document.body.innerText"))


if __name__ == "__main__":
    unittest.main()
