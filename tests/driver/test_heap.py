"""`escapement heap`: the census against a shadow count, growth, ages, holders, the profile and the page."""
import gzip
import shutil
import unittest

from command import QUICK, CommandTest

GRAPH = """
    local Node, Longs = vm.class("Node"), vm.array(vm.i64)
    vm.fields(Node, { left = Node, right = Node, data = Longs })
    local Graph = vm.class("Graph", { seed = vm.i64, roots = vm.array(Node) })
    local function rand(g, n) g.seed = g.seed * 48271 % 2147483647; return g.seed % n end
    vm.case("graph", { params = { seed = 1 },
      setup = function(p) return Graph { seed = p.seed, roots = vm.array(Node)(400) } end,
      run = function(g)
        local kind, to, from = rand(g, 8), rand(g, 400), g.roots[rand(g, 400)]
        if kind < 2 then g.roots[to] = Node { left = from }
        elseif kind < 5 then g.roots[to] = Node {}
        elseif from and kind == 5 then from.data = Longs(rand(g, 300))
        elseif from and kind == 6 then from.right = g.roots[to]
        elseif from then from.left = Node { right = from.left } end
      end })
"""


def shadow_graph(seed, ops):
    """The live bytes and objects of GRAPH by line, from the same steps on Python's objects."""
    def rand(n):
        nonlocal seed
        seed = seed * 48271 % 2147483647
        return seed % n

    def node(line, **fields):
        return {"line": line, "bytes": 32, **fields}

    roots = [None] * 400
    for _ in range(ops):
        kind, to, source = rand(8), rand(400), roots[rand(400)]
        if kind < 5:
            roots[to] = node(10, left=source) if kind < 2 else node(11)
        elif source and kind == 5:
            source["data"] = {"line": 12, "bytes": 16 + 8 * rand(300)}
        elif source and kind == 6:
            source["right"] = roots[to]
        elif source:
            source["left"] = node(14, right=source.get("left"))
    live, seen = {7: (24 + 16 + 8 * 400, 2)}, set()
    while roots:
        found = roots.pop()
        if found and id(found) not in seen:
            seen.add(id(found))
            size, count = live.get(found["line"], (0, 0))
            live[found["line"]] = (size + found["bytes"], count + 1)
            roots += [found.get(field) for field in ("left", "right", "data")]
    return live


GROWTH = """
    local Node = vm.class("Node")
    vm.fields(Node, { next = Node, n = vm.i64 })
    local Nodes, Longs = vm.array(Node), it.List(vm.i64)
    local S = vm.class("S", { n = vm.i64, seed = vm.i64, head = Node, slots = Nodes, longs = Longs })
    local function rand(s, n) s.seed = s.seed * 48271 % 2147483647; return s.seed % n end
    local function case(name, slots, run, is_filled)
      vm.case(name, { run = function(s) s.n = s.n + 1; run(s) end, setup = function()
        local s = S { seed = 1, slots = Nodes(slots), longs = Longs.new() }
        for i = 0, is_filled and slots - 1 or -1 do s.slots[i] = Node {} end
        return s
      end })
    end
    local function push(s) s.head = Node { next = s.head } end
    case("chain", 0, push)
    case("rare", 1, function(s) s.slots[0] = Node {}; if rand(s, 100) == 0 then push(s) end end)
    case("list", 0, function(s) s.longs:add(s.n) end)
    case("ring", 5000, function(s) s.slots[s.n % 5000] = Node {} end)
    case("fills late", 85000, function(s) s.slots[s.n % 85000] = Node {} end)
    case("fills slowly", 20000, function(s) s.slots[rand(s, 20000)] = Node {} end)
    case("replaces setup's", 500000, function(s) s.slots[s.n % 500000] = Node {} end, true)
    case("batches", 0, function(s) if s.n % 7001 == 0 then s.head = nil end push(s) end)
    case("wanders", 0, function(s) if rand(s, 2) == 0 then push(s) elseif s.head then s.head = s.head.next end end)
    case("bounded list", 0, function(s) if s.longs:count() < 40000 then s.longs:add(s.n) end end)
    case("leak beside a ring", 5000, function(s) s.slots[s.n % 5000] = Node {}
      if s.n % 10 == 0 then push(s) end end)
"""
COUNTS = ("--warmup", "2000", "--ops", "25000", "--rounds", "4")
INTERPRETED = ("--tier", "interpret")


class Heap(CommandTest):
    def heap(self, *args, status=0):
        return self.rows(*args, subcommand="heap", status=status)

    def assert_near(self, found, wanted, share=0.1):
        self.assertAlmostEqual(found, wanted, delta=wanted * share)

    def test_live_bytes_equal_a_shadow_count_and_the_run_is_unchanged(self):
        seeds = "1" if QUICK else "1,20240607"
        args = (self.script(GRAPH), "--gc", "gen,incremental,boehm", "--heap", "3M", "--nursery", "8k,96k",
                "--param", f"seed={seeds}", "--warmup", "3000", "--ops", "10000", "--rounds", "3")
        counted = self.heap(*args)
        for row, plain in zip(counted, self.rows(*args), strict=True):
            with self.subTest(gc=row["gc"], sizes=row["sizes"], params=row["params"]):
                live = {}
                for site in filter(lambda site: site["live_bytes"], row["sites"]):
                    size, count = live.get(site["user_line"], (0, 0))
                    live[site["user_line"]] = (size + site["live_bytes"], count + site["live_objects"])
                self.assertEqual(live, shadow_graph(row["params"]["seed"], 33000))
                same = ["bytes", "live_bytes"] + (["young", "full", "promoted_bytes"] if row["gc"] != "boehm" else [])
                self.assertEqual([row[key] for key in same], [plain[key] for key in same])
                if row["gc"] != "boehm":
                    promoted = sum(site["promoted_bytes_per_op"] for site in row["sites"]) * row["ops"]
                    self.assertEqual(round(promoted), row["promoted_bytes"])
        self.assertGreater(counted[0]["full"], 0)

    def test_only_lasting_growth_counts(self):
        rows = {row["case"]: row for row in self.heap(self.script(GROWTH), *COUNTS, *INTERPRETED)}
        leaks = {"chain": 24, "rare": 0.24, "list": 8, "leak beside a ring": 2.4}
        for name, row in rows.items():
            with self.subTest(name):
                self.assert_near(row["growth_bytes_per_op"], leaks.get(name, 0), 0.15)
        growing = {name: [(site["user_line"], site["held_by"]) for site in rows[name]["sites"]
                          if site["growth_bytes_per_op"]] for name in leaks}
        chain = [(14, "state.head -> chain of Node by next")]
        self.assertEqual(growing, {"chain": chain, "rare": chain, "leak beside a ring": chain,
                                   "list": [(17, "state.longs")]})
        ring, = (site for site in rows["ring"]["sites"] if site["bytes"])
        self.assert_near(ring["median_age_bytes"], 5000 * 24, 0.05)
        for point in rows["ring"]["survival"]:
            if not 0.9 < point["age_bytes"] / (5000 * 24) < 1.1:
                self.assertAlmostEqual(point["percent"], 100 if point["age_bytes"] < 5000 * 24 else 0, delta=5)
        self.assertIsNone(max(rows["chain"]["sites"], key=lambda site: site["bytes"])["median_age_bytes"])

    def test_growth_is_unknown_after_one_operation(self):
        row, = self.heap(self.script(GROWTH), "--case", "chain", "--ops", "1", "--rounds", "1", *INTERPRETED)
        self.assertIsNone(row["growth_bytes_per_op"])

    def test_expect_forbids_growth_under_run(self):
        script = self.script("""
            local Node = vm.class("Node")
            vm.fields(Node, { next = Node })
            local S = vm.statics { head = Node }
            vm.case("holds", { run = keep, expect = { max_growth_per_op = 0 } })
            vm.case("leaks", { run = function() S.head = Node { next = S.head } end,
              expect = { max_growth_per_op = 0 } })
        """)
        holds, leaks = self.rows(script, *COUNTS, *INTERPRETED, status=1)
        self.assertEqual((holds["growth_bytes_per_op"], holds.get("misses")), (0, None))
        self.assertEqual(leaks["misses"], ["expected growth of at most 0 bytes an operation, got 16"])

    def test_nepotism_is_named(self):
        script = self.script("""
            local Node = vm.class("Node")
            vm.fields(Node, { next = Node })
            local Queue = vm.class("Queue", { first = Node, last = Node })
            vm.case("queue", { params = { unlinks = { false, true } },
              setup = function() local node = Node {}; local q = Queue { first = node, last = node }
                vm.collect("full"); return q end,
              run = function(q, p) local gone = q.first
                gone.next = Node {}; q.first = gone.next; if p.unlinks then gone.next = nil end
                q.last = nil end })
        """)
        text = self.command("heap", script, "--nursery", "64k", *COUNTS, *INTERPRETED).stdout
        kept, cut = text.split("\n== ")[1:]
        self.assertRegex(kept, r"work.lua:9 +Node .*100% of all promotion.*\n +nepotism: 100% ")
        self.assertIn("nothing survives the nursery", cut)

    def test_a_full_heap_names_its_holders(self):
        script = self.script("""
            local Cache = vm.class("Cache", { items = it.List(Point) })
            vm.case("fills", { setup = function() return Cache { items = it.List(Point).new() } end,
              run = function(cache) cache.items:add(Point {}); keep() end })
            vm.case("local", { run = function()
              local all = it.List(vm.array(vm.i64)).new()
              while true do all:add(vm.array(vm.i64)(50)) end
            end })
        """)
        args = (script, "--heap", "1200k", "--ops", "1000000", "--rounds", "1", *INTERPRETED)
        fills, in_local = self.heap(*args, status=3)
        self.assertRegex(in_local["error"],
                         r"^out of memory.*\n .* i64\[\] from work.lua:7, held by \(a local of .*\)\[\]")
        self.assertEqual(sum(site["live_bytes"] for site in fills["sites"]), fills["live_bytes"])
        self.assertRegex(self.rows(*args, status=3)[1]["error"], r"i64\[\], held by \(a local of ")

    def test_a_long_list_and_a_tree_are_each_one_step(self):
        script = self.script("""
            local Node = vm.class("Node")
            vm.fields(Node, { left = Node, right = Node })
            local Both = vm.class("Both", { list = Node, tree = Node })
            local tree
            tree = vm.typed({ vm.i64 }, Node, function(depth)
              if depth == 0 then return nil end
              return Node { left = tree(depth - 1), right = tree(depth - 1) } end)
            vm.case("deep", { run = function() end, setup = function()
              local both = Both { tree = tree(10) }
              for _ = 1, 500000 do both.list = Node { right = both.list } end
              return both end })
        """)
        row, = self.heap(script, *COUNTS, *INTERPRETED)
        self.assertEqual([(holder["held_by"], holder["objects"]) for holder in row["holders"][:2]],
                         [("state.list -> chain of Node by right", 500000),
                          ("state.tree -> chain of Node by left, right", 1023)])
        self.assertEqual(row["growth_bytes_per_op"], 0)

    def profile(self):
        args = ("heap", self.script(GROWTH, "<b>.lua"), "--case", "chain", *COUNTS, *INTERPRETED)
        return self.command(*args, "--pprof", "out", "--html", "out.html"), args

    def test_the_page_and_the_profile_are_written_and_spare_other_files(self):
        done, args = self.profile()
        self.assertIn("never collected", done.stdout)
        page = (self.folder / "out.html").read_text(encoding="utf-8")
        for part in ("Survival", "The heap over time, by line", "grows by 24 B/op"):
            self.assertIn(part, page)
        self.assertNotIn("<b>.lua", page)
        self.assertIn(b"inuse_space", gzip.decompress((self.folder / "out").read_bytes()))
        self.command(*args, "--pprof", "out")
        (self.folder / "notes.gz").write_bytes(gzip.compress(b"mine"))
        self.refused(*args, "--pprof", "notes.gz", saying="not an earlier profile")

    @unittest.skipUnless(shutil.which("go"), "Go is not installed")
    def test_go_opens_the_profile(self):
        self.profile()
        for index, total in (("inuse_space", "2448000B"), ("alloc_space", "2400000B"), ("inuse_objects", "102000"),
                             ("alloc_objects", "100000")):
            unit = ["-unit=B"] if total.endswith("B") else []
            top = self.command("tool", "pprof", "-top", "-lines", f"-sample_index={index}", *unit, "out", program="go")
            self.assertRegex(top.stdout, rf"\n *{total} .* push .*\.lua:14\n")


if __name__ == "__main__":
    unittest.main()
