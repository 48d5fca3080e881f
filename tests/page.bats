#!/usr/bin/env bats
# The HTML report, in a browser.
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

# browse [WIDTH] <STEPS: what the steps say (see driver.js), and any error of the page's script.
browse() {
    { cat page.html && printf '<script>%s\ndrive(() => {\n%s\n});</script>' "$(<"$CASES/page/driver.js")" "$(cat)"; } >driven.html
    timeout 60 chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --user-data-dir="$PWD/browser" --window-size="${1:-1200},900" --dump-dom "file://$PWD/driven.html" >dom.html 2>browser.log ||
        cat browser.log >&2
    sed -n 's/^<html [^>]*data-said="\([^"]*\)".*/\1/p' dom.html | base64 -d
}

@test "the graph zooms in and out, by mouse and by keys" {
    use_app
    same "$(browse <<'END'
const colour = label => getComputedStyle(frame(label)).backgroundColor;
say(texts(".frame").split("|").sort(), span("Geo::mesh::split") < 100, one("#zoom-out").disabled);
say(colour("Geo::mesh::split") === colour("Geo::mesh::refine"), colour("Geo::mesh::split") === colour("Geo::io::write"));
frame("Geo::mesh::split").click();
say(texts(".frame"), span("Geo::mesh::split"));
one("#zoom-out").click();
say(texts(".zoomed"));
one("#zoom-reset").click();
say(texts(".zoomed"), all(".frame").length);
frame("Geo::mesh::refine").click();
press("ArrowDown", "Enter");
say(texts(".zoomed"));
press("Backspace");
say(texts(".zoomed"));
press("Escape", "ArrowDown");
const first = texts("#cursor");
press("ArrowRight");
say(texts(".zoomed"), [first, texts("#cursor")].sort(), texts("#tooltip strong") === texts("#cursor"));
END
    )" 'All ranges,Geo::io::write,Geo::mesh::refine,Geo::mesh::split true true
true false
All ranges|Geo::mesh::refine|Geo::mesh::split 100
Geo::mesh::refine
All ranges 4
Geo::mesh::split
Geo::mesh::refine
All ranges Geo::io::write,Geo::mesh::refine true'
}

@test "the page has the ranges, memory and problems, fits a narrow window, and needs no other file" {
    use_app
    same "$(browse 500 <<'END'
say(texts("h1"), document.documentElement.scrollWidth <= innerWidth);
say(texts("#ranges th"));
sort("Range");
say(column("Range"));
say(column("Kind"), column("Calls"));
say(texts("#memory h3"), /mark: [\d.]+ [KM]iB/.test(texts("#high-water")));
say(rows("#memory"));
say(rows("#problems"));
END
    )" './app true
Range|Kind|Calls|Total|Self|Self %|Domain|Category
Geo::buffer|Geo::io::write|Geo::mesh::refine|Geo::mesh::split|Geo::tick
span|nested|nested|nested|mark 2|1|1|2|1
Geo::buffer peaked at 4.00 KiB true
Geo::mesh::refine|3.00 KiB|75.0%
(outside any range)|1.00 KiB|25.0%
A pop found no push||Geo|1'
    run -1 grep -E '://|src=|href=|url\(|@import' page.html
}

@test "known times give these units, shares, orders and columns for ranks" {
    export_page true
    "$PYTHON" - "$CASES/page/ranks.json" <<'END'
import pathlib, re, sys
page, report = pathlib.Path("page.html"), pathlib.Path(sys.argv[1]).read_text()
page.write_text(re.sub(r'(?<=id="report">)[^<]*', lambda _: report, page.read_text()))
END
    same "$(browse <<'END'
say(texts("#totals dd"), texts("#notes li"));
say(rows("#ranges"));
hover("A::solve");
say(span("A::solve"), texts("#tooltip dd"));
for (const title of ["Imbalance", "Imbalance", "Calls", "Self", "Self"]) {
    sort(title);
    say(texts("#ranges [aria-sort]"), one("#ranges [aria-sort]").ariaSort, column("Range"));
}
for (const query of ["SOLVE", "b::", ".*", ""]) {
    search(query);
    say(`[${texts("#found")}] [${texts(".match")}]`, column("Range"));
}
END
    )" '4.00 s|3|1,212|4|4|2.08 MiB First note.|Second note.
A::solve|nested|1,200|3.00 s|3.00 s|75.0%|750 ms|900 ms|2|20.0%
B::write|nested|8|1.00 s|1.00 s|25.0%|250 ms|1.00 s|0|300.0%
B::wait|span|4|2.00 µs|||500 ns|750 ns|1|50.0%
75 3.00 s (75.0%)|999 ms (25.0%)|600
Imbalance descending B::write|B::wait|A::solve
Imbalance ascending A::solve|B::wait|B::write
Calls descending A::solve|B::write|B::wait
Self descending A::solve|B::write|B::wait
Self ascending B::write|A::solve|B::wait
[1 of 3 ranges: 3.00 s, 75.0% of nested time] [A::solve|A::solve] A::solve
[2 of 3 ranges: 1.00 s, 25.0% of nested time] [B::write] B::write|B::wait
[0 of 3 ranges: 0 ns, 0.0% of nested time] [] No ranges
[] [] B::write|A::solve|B::wait'
}

@test "labels that look like markup stay text, and a long table comes in batches" {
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
    label='</script><!--<script><img src=x onerror=say(1)>"&amp;\{{report}}é漢'
    export_page ./app "$label"
    same "$(browse <<'END'
say(all("#ranges tbody tr").length);
one("#ranges .table > button").click();
say(all("#ranges tbody tr").length > 150, one("#ranges .table > button").hidden);
search("<img");
press("ArrowDown");
for (const selector of [".match", "#tooltip strong", "#ranges td", "#problems td.wide"]) say(one(selector).textContent);
say(texts("h1").includes("<img src=x"), all("img").length);
END
    )" "100
true true
$label
$label
$label
$label
true 0"
}

@test "an empty trace says so" {
    export_page true
    same "$(browse <<'END'
say(texts("#flame-help"), rows("#ranges"), one("#flame").hidden, one("#problems").hidden);
search("x");
say(texts("#found"));
END
    )" 'No nested ranges were recorded. No ranges true true
0 of 0 ranges: 0 ns, 0.0% of nested time'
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
