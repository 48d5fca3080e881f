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
say(cut());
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
nothing is cut
Geo::mesh::split Total|Self|Calls 2 true
true Geo::mesh::refine true
true true
true true'
    run -1 grep -E '://|src=|href=|url\(|@import' page.html
}

@test "known times give these shares of the run, orders, searches, callers and peaks" {
    with_report page.html <"$CASES/page/ranks.json"
    jq 'del(.wall_ns, .outside_ns, .ranges[].per_call, .summary.rows[0, 3])' "$CASES/page/ranks.json" | with_report old.html
    same "$(browse <<'END'
say(texts("#totals dd"), texts("#notes li"));
say(texts("#run th"));
say(rows("#run"));
say(texts("#run-help"));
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
For a mean rank|Time|% of wall
outside any range|1.00 s|50.0%
in A|750 ms|37.5%
in the default domain|250 ms|12.5%
recording|10.0 ms|0.5%
What shares are of.
Range|Calls|Total|Self Time|Self % of wall|Per call Min|Per call Median|Per call p99|Per call Max|Per rank Mean|Per rank Max|Per rank Slowest|Per rank Imbalance|Domain|Category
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
Nested time in A|750 ms|75.0% in the default domain|250 ms|25.0% Self Time,Self % of nested time,Per rank Mean'
}

@test "the panel covers nothing, Esc closes it from anywhere, and the focus stays in view" {
    jq '.ranges += [range(120) as $i | .ranges[1] | .label = "more \($i)" | .total_ns = 500 - $i]' "$CASES/page/ranks.json" | with_report page.html
    same "$(browse <<'END'
@screen 1280x800
@click frame("A::solve")
@keys c
say(focused(), box(one("#flame")).right <= box(one("#details")).left);
@click one("#search")
@keys A Escape
say(focused(), one("#details").hidden, one("#search").value);
@keys Backspace
@click named("#ranges .name", "more 50")
sort("Calls");
sort("Total");
@keys Escape
say(focused());
@back
@back
say(focused());
@keys Escape
one("#zoom-reset").focus();
@keys Enter
say(focused());
@keys ArrowDown Enter Tab
@back
say(focused());
sort("Total");
one("#ranges .more").focus();
@keys Enter
say(focused());
one("#finder").style.height = "150px";
scrollBy(0, box(document.activeElement).top - 150);
@keys Shift+Tab
say(focused());
one("#ranges .table").scrollLeft = 9999;
all("#ranges th button")[2].focus();
@keys Shift+Tab Enter
say(focused());
@screen 390x800
@open page.html
@click named("#ranges .name", "more 50")
say(focused(), inView(named("#ranges .name", "more 50")), cut());
named("#ranges .name", "more 50").focus();
@keys Tab Tab Tab Tab
say(focused());
@keys Escape
say(focused(), one("#details").hidden);
END
    )" 'details true
search true A
more 50
details
flame
flame
more 97
more 96
Calls
details true nothing is cut
more 54
more 54 true'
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
        sprintf(label, "mark %c%c", 'a' + i / 26, 'a' + i % 26), nvtxMarkA(label);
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

@test "--by gives a chooser of threads or ranks, and a damaged rank is named and left out of the means" {
    use_app threads
    nvgen report --by thread --format html -o page.html
    for rank in 0 1 2; do
        PMIX_RANK=$rank PMIX_NAMESPACE=job nvgen run -o job.trace -- ./app 2>/dev/null
    done
    mean=$(nvgen report --by rank --format json job.trace |
        jq '[.parts[] | select(.rank != 1).ranges[] | select(.label == "Geo::io::write").total_ns] | add / 2 | floor')
    for file in job.trace/*.nvt; do
        [ "$(od -An -j28 -N4 -td4 "$file")" -ne 1 ] || truncate -s 100 "$file"
    done
    run -1 nvgen report --by rank --format html -o ranks.html job.trace
    same "$(browse <<END
say(options());
pick("both");
sort("Calls");
say(column("Calls"), texts(".parts h3"), all(".parts td:nth-child(2)").map(cell => cell.textContent).sort(), texts("#run td.wide").replace(/\|(in no recorded process|more, in parallel)/g, ""));
choose("#part", all("#part option").find(option => option.text.includes("worker")).value);
@reload
say(texts("#run th"), texts("#run-help").includes("no wall time"));
say(one("#part").selectedOptions[0].text.includes("worker"), texts(".frame").split("|").sort(), column("Calls"), texts("#run td.wide"));
@back
say(one("#part").selectedOptions[0].text, column("Calls"));
@open ranks.html#search=write
say(options(), texts(".damaged"), /left out of the means.*rank 1/.test(texts("#notes")));
say(Math.abs(nanoseconds(column("Per rank Mean")) / $mean - 1) < 0.01, /in domain Geo on rank [02] peaked at 4.00 KiB/.test(texts("#memory h3")));
choose("#part", all("#part option").at(-1).value);
say(column("Calls"), titles().includes("Per rank Mean"), texts("#memory h3"));
END
    )" 'Every thread|process N, thread N (<b>worker)|process N, thread N (app)
3|1 By thread 1,2 wall time|outside any range|in the default domain|recording, estimated
The whole run|Time|% of wall false
true All ranges,assist,both 1|1 in the default domain|recording, estimated
Every thread 3|1
Every rank|rank 0, process N|rank 2, process N rank 1 true
true true
1 false Geo::buffer in domain Geo peaked at 4.00 KiB'
}

# export_of FILE LABEL=HOST_NS,GPU_NS...: an Nsight Systems export. Each range launches a kernel on each of two devices.
export_of() {
    local start=0 process=$((7 << 24)) label host gpu
    {
        cat "$CASES/gpu/schema.sql"
        echo "INSERT INTO StringIds VALUES (1, 'gemm<float>');"
        for range in "${@:2}"; do
            IFS='=,' read -r label host gpu <<<"$range"
            echo "INSERT INTO NVTX_EVENTS (eventType, text, start, end, globalTid, domainId) VALUES (59, '$label', $start, $start + $host, $process + 7, 0);"
            for device in ${gpu:+0 1}; do
                echo "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES ($start + 1, $start + 2, $process + 7, $start + $device + 1);
                    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (0, $gpu * (3 - 2 * $device) / 4, $device, 7, $start + $device + 1, $process, 1);"
            done
            start=$((start + host))
        done
    } | sqlite3 -bail "$1"
}

@test "GPU time shows with its kernels and devices, and the page of a diff shows what grew and shrank" {
    export_of old.sqlite load=7000 copy=2000,200 step=1000,600 gone=100
    export_of new.sqlite load=3000 copy=2000,200 step=3000,1000 '<b>new=500'
    nvgen report --format html -o page.html old.sqlite
    nvgen report --format html --view gpu -o gpu.html old.sqlite
    run -1 nvgen diff --format html --fail-above 50 -o diff.html old.sqlite new.sqlite
    export_of counters.sqlite step{1..30}=100,4
    nvgen diff --no-group --format html -o counters.html old.sqlite counters.sqlite
    same "$(browse <<'END'
say(texts("#ranges .name"), span("step"));
choose("#measure", "gpu");
say(span("step"), texts(".frame"));
@open gpu.html
say(texts("#ranges .name"), column("GPU Time"), column("GPU % of all GPU"), span("step"));
pick("step");
search("copy");
say(texts("#found").split(", ").at(-1));
say(texts(".callers th"), rows(".callers"));
choose("#measure", "host");
say(rows(".callers"));
say(rows(".kernels"));
@open diff.html
const names = () => column("Range");
say(texts("#totals dt"), texts("#totals dd"));
say(rows("#run"));
say(names(), all("b").length);
for (const title of ["Total Change", "Total % of old", "Total Old", "Total New", "GPU Change", "GPU % of old"]) say(column(title));
const bars = all(".balance > *"), axis = centre(one(".balance")).x;
say(bars.slice(0, 2).map(bar => `${bar.offsetWidth} ${centre(bar).x < axis ? "left" : "right"}`),
    getComputedStyle(bars[0]).color === getComputedStyle(bars[1]).color);
sort("Total Growth");
search("O");
@reload
say(column("Range"), texts("#found"));
@screen 360 touch
search("");
sort("Self Change");
say(column("Self Change"), cut());
@open counters.html
say(texts("#notes li"));
END
    )" 'load|copy|step|gone 10
75 All ranges|step|copy
step|copy|load|gone 600 ns|200 ns|| 75.0%|25.0%|| 75
GPU 200 ns (25.0% of all GPU)
Caller|Calls|Operations|GPU time|% of its GPU time (no range)|1|2|600 ns|100.0%
(no range)|1|1.00 µs|100.0%|1.00 µs|100.0%
gemm450 ns on GPU 0, 150 ns on GPU 1|2|600 ns|100.0%
Ranges|Grew|Shrank|New|Gone|Over the limit 5|1|1|1|1|2
wall time|10.1 µs|8.50 µs|−1.60 µs|−15.8%
outside any range|0 ns|0 ns|0 ns|
in the default domain|10.1 µs|8.50 µs|−1.60 µs|−15.8%
on the GPU|800 ns|1.20 µs|+400 ns|+50.0%
load|stepover the limit|<b>newnewover the limit|gonegone|copy 0
−4.00 µs|+2.00 µs|+500 ns|−100 ns|0 ns
−57.1%|+200.0%||−100.0%|0.0%
7.00 µs|1.00 µs||100 ns|2.00 µs
3.00 µs|3.00 µs|500 ns||2.00 µs
|+400 ns|||
|+66.7%|||0.0%
80 left,40 right false
copy|gonegone|load 3 of 5 ranges; 3 of 5 idle ranges; 1 of 1 kernel
−4.00 µs|+2.00 µs|+500 ns|−100 ns| nothing is cut
34 labels are in one run only. If they differ in values or numbers, --group compares them.'
    run -1 grep -E '://|src=|href=|url\(|@import' diff.html
}

@test "the pages say why the GPU was idle, which call waited and what ran, with ranges or without" {
    for name in old new bare; do
        sqlite3 -bail $name.sqlite <"$CASES/page/idle.sql"
    done
    sqlite3 bare.sqlite 'DROP TABLE NVTX_EVENTS'
    sqlite3 new.sqlite "UPDATE StringIds SET value = 'void gemm<Wide>(float *)' WHERE id = 3;
        UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET end = 16000 WHERE demangledName = 5;
        UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET end = 60000 WHERE nameId = 2"
    nvgen report --format html -o page.html old.sqlite
    nvgen report --format html -o bare.html bare.sqlite
    nvgen diff --format html -o diff.html old.sqlite new.sqlite
    same "$(browse <<'END'
say(texts("#headline"), all("#devices tbody tr:first-child .division > *").map(part => parseInt(part.style.width)));
for (const section of ["#devices", "#idle", "#waits", "#calls", "#kernels"]) say(rows(section));
say(column("Range"), column("GPU idle Total"), column("GPU idle Own"), column("CUDA calls Time"), all("img").length);
@click named("#waits .name", "solve")
say(texts("#details h2"), texts(".kernels td .name"), rows(".calls").split("\n")[0]);
@click named(".kernels .name", "gemm")
@reload
say(texts(".signature"), rows(".origins"), texts(".devices td.wide"));
pick("step");
say(`[${rows(".kernels")}]`, texts(".kernels .help"));
named("#calls .name", "cudaLaunchKernel").click();
say(rows(".origins"));
for (const query of ["gemm", "<TILE>", "Synchronize"]) {
    search(query);
    say(texts("#found"), texts("#kernels td:first-child"), texts("#ranges .name"), texts(".match"));
}
@click one("#found button")
say(focused());
@screen 390
search("");
say(cut());
@open bare.html
say(one("#graph").hidden, one("#ranges").hidden, one("#idle").hidden, texts("#kernels .name"), texts("#calls .name"), cut());
@open diff.html
say(texts("#headline"), cut());
for (const section of ["#all-devices", "#devices", "#idle", "#waits", "#outside"]) say(rows(section).split("\n")[0]);
search("<wide>(float");
say(texts("#found"), texts("#kernels .signature"), texts("#kernels .tag"), all("img").length);
search("");
@click one("#waits .name")
say(column("Range"), focused());
END
    )" 'The 2 GPUs were idle for 62.5% of their time. That time, from the first operation to the last, is at most 60.0 us of the run'\''s 75.0 us. 25,16,58
GPU 0|25.0 µs|35.0 µs|58.3%|15.0 µs|10.0 µs|0 ns|10.0 µs|3
GPU 1|17.0 µs|35.0 µs|67.3%|15.0 µs|2.00 µs|0 ns|2.00 µs|3
load|1|30.0 µs
solve|1|5.00 µs
cudaStreamSynchronize|solve|1|19.0 µs
cudaLaunchKernel|solve|4|4.00 µs
cudaLaunchKernel|(outside any range)|2|2.00 µs
cudaStreamSynchronize|1|19.0 µs
cudaLaunchKernel|6|6.00 µs
gemm|2|20.0 µs|47.6%|10.0 µs|solve
ncclDevKernel_AllReduce10.0 µs on GPU 0, 2.00 µs on GPU 1|2|12.0 µs|28.6%|6.00 µs|solve
<img src=x>|2|10.0 µs|23.8%|5.00 µs|(outside any range)
step|load|solve 35.0 µs|30.0 µs|5.00 µs |30.0 µs|5.00 µs 23.0 µs||23.0 µs 0
solve gemm|ncclDevKernel_AllReduce cudaStreamSynchronize|1|19.0 µs|19.0 µs
void gemm<Tile>(float *) solve|2|20.0 µs|100.0% GPU 0|GPU 1
[] Under other ranges, which were the innermost: 32.0 µs (100.0% of its GPU time).
solve|4|4.00 µs|66.7%
(outside any range)|2|2.00 µs|33.3%
1 of 3 kernels, 20.0 µs (47.6% of all GPU), from 1 range gemm solve solve
1 of 3 kernels, 20.0 µs (47.6% of all GPU), from 1 range gemm solve solve
1 of 2 CUDA calls, 19.0 µs, from 1 range No match solve solve
All CUDA calls
nothing is cut
true true true gemm|ncclDevKernel_AllReduce|<img src=x> cudaStreamSynchronize|cudaLaunchKernel nothing is cut
The GPUs were idle for 69.6% of their time, up from 62.5%. That time, from the first operation to the last, is at most 60.0 us of the new run'\''s 75.0 us. nothing is cut
idle|70.0 µs|78.0 µs|+8.00 µs|+11.4%
GPU 0 busy|25.0 µs|21.0 µs|−4.00 µs|−16.0%
(outside any range)new||4.00 µs|+4.00 µs|||
cudaStreamSynchronize in solve|19.0 µs|4.00 µs|−15.0 µs|−78.9%|1|1
<img src=x>|10.0 µs|2.00 µs|−8.00 µs|−80.0%|2|2
1 of 4 kernels void gemm<Wide>(float *) new 0
solve Ranges'
}

@test "one label in two domains has two names in the tables, which the search finds" {
    export_of r.sqlite copy=2000 copy=1000
    sqlite3 r.sqlite 'UPDATE NVTX_EVENTS SET domainId = 3 WHERE start > 0'
    nvgen report --format html -o page.html r.sqlite
    nvgen diff --format html -o diff.html r.sqlite r.sqlite
    same "$(browse <<'END'
say(column("Range"));
search("copy  [domain 3]");
say(column("Range"));
@open diff.html
say(column("Range").split("|").sort());
search("y [d");
say(column("Range"));
END
    )" 'copy|copy [domain 3]
copy [domain 3]
copy,copy [domain 3]
copy [domain 3]'
}
