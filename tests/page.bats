#!/usr/bin/env bats
# The HTML report, in a browser. Starting one takes a second or two, so a test uses it for several things.
# shellcheck disable=SC2154,SC2016

load support/common

export_page() {
    nvgen run -- "$@" 2>/dev/null
    nvgen report --format html -o page.html nvgen.trace
}

use_app() {
    cc -I"$NVTX" "$CASES/page/app.c" -o app
    export_page ./app "$@"
}

# with_report FILE [OPTION...] <JSON: a page of figures that no run would give twice.
with_report() {
    nvgen run -o empty.trace -- true 2>/dev/null </dev/null
    nvgen report --format html -o "$@" empty.trace
    "$PYTHON" -c '
import pathlib, re, sys
page = pathlib.Path(sys.argv[1])
page.write_text(re.sub(r"(?<=id=.report.>)[^<]*", lambda _: sys.stdin.read(), page.read_text(), 1))' "$1"
}

# browse <STEPS: opens page.html, and prints what the steps say (see browser.py).
browse() {
    { echo "@open page.html" && cat; } | "$PYTHON" "$CASES/page/browser.py"
}

@test "the graph zooms by mouse and by keys, and the address keeps the view for a reload, a link and going back" {
    use_app
    same "$(browse <<'END'
const colour = label => getComputedStyle(frame(label)).backgroundColor;
say(texts(".frame").split("|").sort(), span("Geo::mesh::split") < 100, one("#zoom-out").disabled);
say(colour("Geo::mesh::split") === colour("Geo::mesh::refine"), colour("Geo::mesh::split") === colour("Geo::io::write"));
@click frame("Geo::mesh::split")
say(texts(".frame"), span("Geo::mesh::split"));
one("#zoom-out").click();
say(texts(".zoomed"));
one("#zoom-reset").click();
say(texts(".zoomed"), all(".frame").length);
@click frame("Geo::mesh::refine")
@keys ArrowDown Enter
say(texts(".zoomed"));
@keys c
say(texts("#details h2"), document.activeElement.id);
@keys Escape Backspace
say(texts(".zoomed"), one("#details").hidden);
press("Escape", "ArrowDown");
const first = texts("#cursor");
press("ArrowRight");
say(texts(".zoomed"), [first, texts("#cursor")].sort(), texts("#tooltip strong") === texts("#cursor"));
@open page.html
frame("Geo::mesh::refine").click();
@keys / m e s h
sort("Range");
sort("Range");
pick("Geo::mesh::split");
say(view());
@reload
say(view(), decodeURIComponent(location.hash).replace(/zoom=\d/, "zoom=N"));
@back
@back
say(view());
@back
@back
say(view().split(" ", 3).join(" "));
@back
say(view().split(" ", 3).join(" "));
@open page.html#search=write&sort=-calls
say(view());
@open page.html#zoom=99.x&sort=nothing&range=%7B&part=length&width=gpu
say(view().split(" ", 3).join(" "), one("#details").hidden);
END
    )" 'All ranges,Geo::io::write,Geo::mesh::refine,Geo::mesh::split true true
true false
All ranges|Geo::mesh::refine|Geo::mesh::split 100
Geo::mesh::refine
All ranges 4
Geo::mesh::split
Geo::mesh::split details
Geo::mesh::refine true
All ranges Geo::io::write,Geo::mesh::refine true
Geo::mesh::refine [mesh] Range Geo::mesh::split|Geo::mesh::refine [Geo::mesh::split]
Geo::mesh::refine [mesh] Range Geo::mesh::split|Geo::mesh::refine [Geo::mesh::split] #zoom=N&search=mesh&sort=-range&range=["","Geo::mesh::split","scoped"]
Geo::mesh::refine [mesh] Range Geo::mesh::refine|Geo::mesh::split []
Geo::mesh::refine [] Total
All ranges []
All ranges [write] Calls Geo::io::write []
All ranges [] true'
}

@test "the page has the ranges, memory and problems, works on a narrow touch screen and in the dark, and needs no other file" {
    use_app
    same "$(browse <<'END'
@screen 360 touch
say(texts("h1"), document.documentElement.scrollWidth <= 360);
sort("Range");
say(texts("#ranges .name"), texts("#ranges .tag"), column("Calls"));
say(texts("#memory h3"), /mark: [\d.]+ [KM]iB/.test(texts("#high-water")));
say(rows("#memory"));
say(rows("#problems"));
middle(one("#ranges .name"));
one("#ranges .table").scrollLeft = 9999;
say(one("#ranges .table").scrollLeft > 100, inView(one("#ranges .name")), inView(one("#ranges tbody td:last-child")));
@tap frame("Geo::mesh::split")
say(texts("#zoomed strong"), texts("#zoomed dt"), texts("#zoomed div:nth-child(3) dd"), inView(one("#zoomed dd")));
@tap one("#zoomed button")
say(inView(one("#details h2")), texts(".callers td.wide"), document.documentElement.scrollWidth <= 360);
say(brightness("backgroundColor") > 200, brightness("color") < 50);
@dark
say(brightness("backgroundColor") < 50, brightness("color") > 200);
END
    )" './app true
Geo::buffer|Geo::io::write|Geo::mesh::refine|Geo::mesh::split|Geo::tick span|mark 2|1|1|2|1
Geo::buffer in domain Geo peaked at 4.00 KiB true
Geo::mesh::refine|3.00 KiB|75.0%
(outside any range)|1.00 KiB|25.0%
A pop found no push||Geo|1
true true true
Geo::mesh::split Total|Self|Calls 2 true
true Geo::mesh::refine true
true true
true true'
    run -1 grep -E '://|src=|href=|url\(|@import' page.html
}

@test "known times give these shares of the run, orders, searches, callers and peaks" {
    with_report page.html <"$CASES/page/ranks.json"
    jq 'del(.wall_ns, .outside_ns, .ranges[].per_call)' "$CASES/page/ranks.json" | with_report old.html
    same "$(browse <<'END'
say(texts("#totals dd"), texts("#notes li"));
say(texts("#run th"));
say(rows("#run"));
say(texts("#run-help").split(").")[0]);
say(titles().join("|"));
say(rows("#ranges"));
hover("A::solve");
say(span("A::solve"), texts("#tooltip dd"));
for (const title of ["Per rank Imbalance", "Per rank Imbalance", "Calls", "Self Time", "Self Time"]) {
    sort(title);
    say(texts("#ranges [aria-sort]"), one("#ranges [aria-sort]").ariaSort, texts("#ranges .name"));
}
for (const query of ["SOLVE", "b::", "wait", "Disk", ".*", ""]) {
    search(query);
    say(`[${texts("#found")}] [${texts(".match")}] [${texts("#ranges .name")}]`);
}
pick("B::write");
say(rows(".callers"));
named(".callers td .name", "A::solve").click();
say(texts(".callers h3"), rows(".callers"));
pick("A::solve");
say(rows(".callers"));
say(texts("#memory h3"), one("#gpu").hidden, one("#measure").hidden, one("#part").hidden);
@open old.html
say(texts("#totals dt").split("|")[0], rows("#run").replace("\n", " "), titles().slice(3, 6));
END
    )" '2.00 s|4.00 s|3|1,212|4|4|2.08 MiB First note.|Second note.
Domain|Self time per rank|% of wall
Outside any range|1.00 s|50.0%
A|750 ms|37.5%
(default domain)|250 ms|12.5%
Recording added about 10.0 ms (0.5% of wall
Range|Calls|Total|Self Time|Self % of wall|Per call Min|Per call Median|Per call p99|Per call Max|Per rank Mean|Per rank Max|Per rank On|Per rank Imbalance|Domain|Category
A::solve|1,200|3.00 s|3.00 s|37.5%|90 ns|4.00 ms|9.00 ms|12.0 ms|750 ms|900 ms|2|150 ms +20%|A|
B::write|8|1.00 s|1.00 s|12.5%|||||250 ms|501 ms|0|250 ms +100%||disk
B::waitspan|4|2.00 µs|||||||500 ns|2.00 µs|1|1.50 µs +300%||
75 3.00 s (37.5% of wall)|999 ms (12.5% of wall)|600|A
Imbalance descending B::write|A::solve|B::wait
Imbalance ascending B::wait|A::solve|B::write
Calls descending A::solve|B::write|B::wait
Time descending A::solve|B::write|B::wait
Time ascending B::write|A::solve|B::wait
[1 of 3 ranges, 3.00 s (37.5% of wall)] [A::solve|A::solve] [A::solve]
[2 of 3 ranges, 1.00 s (12.5% of wall), 2.00 µs in spans] [B::write|B::write] [B::write|B::wait]
[1 of 3 ranges, 2.00 µs in spans] [] [B::wait]
[1 of 3 ranges, 1.00 s (12.5% of wall)] [B::write|B::write] [B::write]
[0 of 3 ranges] [] []
[] [] [B::write|A::solve|B::wait]
(no range)|4|1.00 s|99.9%|1.00 s|99.9%
A::solve|4|1.00 ms|0.1%|1.00 ms|0.1%
Callers of B::write ‹ A::solve (no range)|4|1.00 ms|0.1%|1.00 ms|0.1%
(no range)|600|3.00 s|100.0%|999 ms|33.3%
A::solve|600|0 ns|0.0%|2.00 s|66.7%
pool in domain A on rank 3 peaked at 4.00 KiB|pool in domain B on rank 0 peaked at 1.00 KiB true true true
Nested time A|750 ms|75.0% (default domain)|250 ms|25.0% Self Time,Self % of nested time,Per rank Mean'
}

@test "small ranges make one block that opens, and a match among 10,000 shows" {
    jq -n --slurpfile report "$CASES/page/ranks.json" '
        def node(name; ns; children): {domain: "", "label": name, kind: "scoped", calls: 1, total_ns: ns, self_ns: ns, children: children};
        [range(300) | node("few \(.)"; 1000; [])] as $few | node("needle"; 1; []) as $needle |
        [range(10000) | node("many \(.)"; 100; if . == 9999 then [$needle] else [] end)] as $many |
        $report[0] + {tree: [node("wide"; 2e6; $many), node("narrow"; 1e6; [node("large"; 7e5; [])] + $few)], ranges: ([$needle] + $few + $many)}' |
        with_report page.html
    same "$(browse <<'END'
say(texts(".frame"), span("10,000 small ranges"), span("300 small ranges"));
@click frame("300 small ranges")
say(texts(".above, .zoomed"), all(".frame").length, Boolean(frame("few 299")));
@reload
say(texts(".zoomed"));
one("#zoom-reset").click();
press("ArrowDown", "ArrowDown", "Enter");
say(texts(".zoomed"), all(".block:not(.zoomed)").length, texts(".block:last-child"));
all(".block").at(-1).click();
all(".block").at(-1).click();
say(texts(".zoomed"), Boolean(frame("many 9999")));
one("#zoom-reset").click();
@keys / n e e d l e
say(texts(".match"), one(".match").offsetWidth, inView(one(".match")));
@keys Enter
say(texts(".zoomed.match"), texts(".above"));
one("#zoom-reset").click();
search("many");
say(all(".match").length < 500, all("#ranges tbody tr").length);
END
    )" 'All ranges|wide|narrow|10,000 small ranges|large|300 small ranges 33 10
All ranges|narrow|300 small ranges 303 true
300 small ranges
10,000 small ranges 10 1,000 small ranges
100 small ranges true
many 9999 6 true
needle All ranges|wide|many 9999
true 100'
}

@test "labels that look like markup stay text, a long table comes in batches, and an empty trace says so" {
    cat >main.c <<'END'
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <unistd.h>
int main(int argc, char **argv) {
    char label[16];
    for (int i = 0; i < 150; i++)
        sprintf(label, "mark %d", i), nvtxMarkA(label);
    nvtxRangePushA(argv[1]), usleep(1000), nvtxRangePop();
    nvtxRangeStartA(argv[1]);
}
END
    cc -I"$NVTX" main.c -o app
    export_page true
    mv page.html empty.html
    label='</script><!--<script><img src=x onerror=say(1)>"&amp;\{{report}}é漢'
    export_page ./app "$label"
    same "$(browse <<'END'
say(all("#ranges tbody tr").length);
one("#ranges .more").click();
say(all("#ranges tbody tr").length > 150, one("#ranges .more").hidden);
search("<img");
press("ArrowDown", "c");
@reload
press("ArrowDown");
for (const selector of [".match", "#tooltip strong", "#ranges .name", "#details h2", "#problems td.wide"]) say(one(selector).textContent);
say(texts("h1").includes("<img src=x"), all("img").length);
@open empty.html
say(texts("#no-frames"), rows("#ranges"), one("#no-frames").hidden, one("#flame").hidden, one("#problems").hidden);
search("x");
say(texts("#found"));
END
    )" "100
true true
$label
$label
$label
$label
$label
true 0
No nested ranges were recorded. No ranges false true true
0 of 0 ranges"
}

@test "a tree 100,000 levels deep has elements only for what is in view" {
    use_app 100000
    same "$(browse <<'END'
say(all(".frame").length < 100, Boolean(frame("bottom")));
one("#flame").scrollTop = one("#flame").scrollHeight;
one("#flame").dispatchEvent(new Event("scroll"));
frame("bottom").click();
search("bottom");
say(all(".frame").length < 100, texts(".zoomed.match"), frame("bottom").ariaLevel);
one("#zoom-reset").click();
say(one("#flame").scrollTop, texts(".zoomed"));
END
    )" 'true false
true bottom 100001
0 All ranges'
}
