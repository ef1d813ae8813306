#!/usr/bin/env bats
# The HTML report, in headless Chromium. PICTURES=DIRECTORY keeps the screenshots.
# shellcheck disable=SC2154,SC2016 # reports.bash sets the variables, and $ is jq's

load reports

setup_file() { "$root/ci/host-packages.sh" reports; }

page() { stepwind report "$@" --html page.html >/dev/null || (($? == 1)); }

# browse ADDRESS STEP...: the page may make no request, open no dialog and raise no error.
browse() {
    run -0 "$build/tests/tools/drive-browser" chromium "open=file://$PWD/page.html$1" "${@:2}"
    ! grep -E '^(request|trouble): ' <<<"$output"
}

# These make steps.
text() { echo "print=document.querySelector('$1').innerText"; }
texts() { echo "print=[...document.querySelectorAll('$1')].map(one => one.innerText).join('|')"; }
choose() {
    echo "print=(one => (one.value = '$2', one.dispatchEvent(new Event('change')),
        one.dispatchEvent(new Event('input', {bubbles: true})), ''))(document.querySelector('[name=$1]'))"
}
click() { echo "print=(document.querySelector('$1').click(), '')"; }
in_view() {
    echo "print=[...document.querySelectorAll('$1')].map(one => one.getBoundingClientRect()).map(box =>
        box.top >= 0 && box.bottom <= innerHeight && box.height > 0).join()"
}
picture() { echo "picture=${PICTURES:-$PWD}/$1.png"; }
focused='print=document.activeElement.ariaLabel ?? document.activeElement.innerText'
back='print=new Promise(done => (addEventListener("popstate", () => setTimeout(done, 0, "")), history.back()))'
cell_shown='print=new Promise(done => (function look() {
    document.getElementById("cell").hidden ? setTimeout(look, 10) : done("") })())'

# names_in ARRAY: those of a list in the source.
names_in() { cat "$root"/harness/results/*.c | sed -n "/ $1\[\] = /,/NULL/p" | grep -o '"[a-z-]*"' | tr -d '"' | sort; }

printed() { diff <(printf '%s\n' "${lines[@]}") <(printf '%s\n' "$@"); }

@test "the heat map says in words and signs all that it says in colour" {
    every_status in.json
    page in.json
    browse '' "$(text '#verdict')" "$(texts '.heat th > span')" "$(texts '.heat button')" \
        "$(texts '#cells td:nth-child(2)')" "$(text '#notes')" "$(picture map)"
    says '✗ 3 unexpected. 7 cells: 2 pass, 1 xfail, 1 skip, 1 fail, 1 xpass, 1 error.'
    says $'csky †\nreplayed|libdw|libunwind'
    says '95.00% (0)|✗ 100% (0)|-|✗ 50.00% (0)|✗ -|100% (0)'
    says '✗ fail|✗ xpass|✗ error|~ xfail|✓ pass|✓ pass, replayed|– skip'
    says "† On csky, QEMU and libunwind are stepwind's ports"
}

@test "the keyboard alone leads from the map to a cell's disassembly, copies a command, and goes back" {
    every_status in.json
    page in.json
    local tab=key=Tab
    browse '' "print=(document.querySelector('[type=reset]').focus(),
            addEventListener('copy', () => window.copied = String(getSelection())), '')" \
        $tab "$focused" key=ArrowDown key=ArrowRight "$focused" \
        key=ArrowUp key=ArrowLeft key=Enter "$focused" $tab $tab $tab "$focused" \
        key=Enter "$cell_shown" "$focused" "$(texts '#cell pre')" \
        $tab key=Enter "$focused" print=copied "$(picture cell)" \
        key=Escape "$focused" 'print=document.getElementById("cell").hidden'
    local reproduce='stepwind run --arch riscv64 --case plt --profile O2 --unwinder libdw'
    printed "riscv64, libdw: 95.00% exact in 2 cells, 0 wrong by the unwinder's own fault" \
        'arm64, libunwind: no score, 1 unexpected' \
        'Causes and cells of libdw on riscv64' riscv64/plt/O2/libdw riscv64/plt/O2/libdw \
        "$reproduce|jalr t1,t3|stepwind explain riscv64/plt/O2 --snapshot 7 --unwinder libdw" \
        Copied "$reproduce" riscv64/plt/O2/libdw true
}

@test "a newcomer finds each status, blame and unwinder defined, and a link to the manual" {
    every_status in.json
    page in.json
    browse '' "$(texts dfn)" "$(texts '#statuses dt')" "$(texts '#blames dt')" "$(text '#unwinders')" \
        "$(text '.heat th[scope=row] small')" "$(click 'header p a')" "$(in_view '#terms h2')" \
        'print=decodeURI(document.getElementById("manual").pathname)'
    says 'snapshot|exact|cell|unexpected|baseline'
    says $'libunwind\nlibunwind\'s remote API'
    says $'\nelfutils\' libdw, attached as perf attaches it\n\ntrue'
    cmp "${lines[-1]}" "$root/docs/method.md"
    diff <(tr '|' '\n' <<<"${lines[1]}" | sort) <(names_in status_names)
    diff <(tr '|' '\n' <<<"${lines[2]}" | sort) <(names_in blame_names)

    page in.json --manual 'https://example.org/a"b/'
    grep -F 'href="https://example.org/a&quot;b/method.md"' page.html
    refuses 2 'no effect without --html' report in.json --manual docs
}

@test "the map has the other formats' figures, and a blame lists just its own faults, worst first" {
    blamed_results in.json
    page in.json --markdown out.md
    browse '' "$(texts '.heat button')" "$(choose unwinder fp)" "$(text '#cells-count')" \
        "$(choose arch arm64)" "$(choose unwinder libunwind)" "$(choose blame unwinder)" \
        "$(text '#chosen-title')" "$(texts '#cells td')" "$(texts '#causes td:first-child')" \
        "$(click '#cells .link')" "$cell_shown" "$(text 'details[open] strong')" \
        "$(choose blame tables)" "$(texts '.heat td:last-child button')"
    printed "$(sed -n '/^| Unwinder/,/^$/ { s/ *| */|/g; /%/ s/^|[^|]*|\(.*\)|$/\1/p }' out.md | paste -sd '|')" \
        '2 cells: the unexpected first, and then the least exact. Left out for want of frame pointers: 2. Choose a profile to list those.' \
        'Causes and cells of libunwind on arm64, with blame unwinder' \
        'arm64/signal/O2/libunwind|~ xfail|30|30.00%|stale-cache|arm64/plt/O2/libunwind|~ xfail|3|3.00%|stale-cache' \
        stale-cache own '-|5.66% (83.33%)|50.00% (0)|-'
}

@test "a new mismatch comes before the known ones, open and marked, with no other cell's disassembly" {
    build in.json '[
        cell("arm64/other/O2/libdw"; "xfail"; 100; [mismatch("truncated"; "plt-stub"; "a"; 1) + {excerpt: "br x17"},
            mismatch("truncated"; "wrong-cfa"; "b"; 1) + {excerpt: "ret"}]),
        cell("arm64/plt/O2/libdw"; "fail"; 100; [mismatch("truncated"; "plt-stub"; "known"; 50),
            mismatch("truncated"; "wrong-cfa"; "grown"; 9), mismatch("truncated"; "wrong-cfa"; "fresh"; 1) + {excerpt: "ldp"}]) +
        {changes: [{entry: "program fresh truncated wrong-cfa", expected: 0, found: 1},
                   {entry: "program grown truncated wrong-cfa", expected: 1, found: 2},
                   {entry: "program known truncated plt-stub", expected: 2, found: 1}]}] | results'
    page in.json
    browse '#cell=arm64/plt/O2/libdw' "$(texts 'summary strong')" "$(texts 'details[open] .bad')" \
        "$(texts .excerpt)" "$(in_view 'details[open] summary')" "$(picture new-mismatch)"
    printed 'fresh|grown|known' '✗ New: |✗ Up from 1 to 2: ' ldp true,true
}

@test "a square, and the count of unexpected cells, bring their causes and cells into view" {
    every_status in.json
    page in.json
    local lists
    lists=$(in_view '#causes tbody tr:first-child, #cells tbody tr:first-child')
    browse '' width=600 "$(in_view '#cells tbody tr:first-child')" "$(click '.heat button')" "$lists" \
        "print=(scrollTo(0, 0), '')" "$(click '#unexpected')" "$lists" "$focused" "$(texts '#cells .link')"
    printed false true,true true,true 'Unexpected cells' \
        'riscv64/plt/O2/libunwind|arm64/plt/O2/libdw|arm64/tls/O2/libunwind'
}

@test "the throughput's view and a section's link outlast a reload, and Back undoes each" {
    every_status in.json
    timings bench.json
    page in.json bench.json
    local times
    times=$(texts '#timings td:nth-child(4)')
    browse '#status=fail' "$(click 'nav [href$=throughput]')" "$(choose caches cold)" reload \
        'print=location.hash' "$times" "$(in_view '#timings')" \
        "$back" "$times" "$back" 'print=location.hash' "$(texts '#cells .link')"
    printed '#status=fail&caches=cold&section=throughput' '4,800|60.0' true '1,200|15.0' \
        '#status=fail' riscv64/plt/O2/libunwind
}

@test "on a phone the whole map and every figure are in view, and no name breaks" {
    whole_headline in.json
    timings bench.json
    page in.json bench.json
    browse '#cell=loongarch64/signal-alternate-stack/fp/libunwind-local' width=390 "$(picture phone)" \
        "print=[...document.querySelectorAll('th, td, button')].filter(one =>
            one.getBoundingClientRect().right > document.documentElement.clientWidth).length" \
        "print=[...document.querySelectorAll('html, .wide, .heat button')].filter(one => one.scrollWidth > one.clientWidth).length" \
        "print=[...document.querySelectorAll('span.name, .heat th[scope=row] span')].filter(one => one.getClientRects().length > 1).length" \
        "print=getComputedStyle(document.querySelector('#cells td.number'), '::before').content"
    printed 0 0 0 '"Exact"'
}

@test "each filter narrows the map and the list, and the address keeps it" {
    every_status in.json
    page in.json
    local cells
    cells=$(texts '#cells .link')
    browse '' "$(choose profile freestanding)" "$cells" "$(texts '.heat button')" "$(choose profile '')" \
        "$(choose status skip)" "$cells" "$(choose status '')" \
        "$(choose blame tables)" "$cells" "$(choose blame '')" \
        "$(choose cause plt-stub)" "$cells" "$(texts '#causes td:first-child')" 'print=location.hash' \
        "$(choose case nothing)" "$(text '#cells-count')"
    printed csky/leaf/freestanding/libunwind '-|-|-|-|-|100% (0)' arm64/descriptors/O2/libdw \
        riscv64/plt/O2/libunwind riscv64/plt/O2/libdw plt-stub '#cause=plt-stub' \
        'No cell matches these filters.'
    browse '#status=unexpected&case=TL' "$cells"
    printed arm64/tls/O2/libunwind
}

@test "the filter of cases takes what --case takes, or a part of a name" {
    build in.json '[("leaf", "signal", "signal-leaf", "thread-signal") as $name |
        cell("arm64/\($name)/O2/libdw"; "pass"; 1; [])] | results'
    page in.json
    local steps=() pattern
    for pattern in 'signal*' 'leaf,*d-signal' '[!l]?gnal' LEA '[z-a](+'; do
        steps+=("$(choose case "$pattern")"
            "print=[...document.querySelectorAll('#cells .link')].map(one => one.innerText.split('/')[1]).join() || 'none'")
    done
    browse '' "${steps[@]}"
    printed signal,signal-leaf leaf,thread-signal signal leaf,signal-leaf none
}

@test "a function is shown demangled, and found by that name or by its symbol" {
    build in.json '[cell("arm64/one/O2/libdw"; "xfail"; 100; [mismatch("truncated"; "plt-stub"; "main"; 50),
            mismatch("truncated"; "wrong-cfa"; "_ZN3geo4areaIiEEvv"; 5)]),
        cell("arm64/two/O2/libdw"; "xfail"; 100; [mismatch("truncated"; "plt-stub"; "main"; 9)])] | results'
    page in.json
    browse '#function=_ZN3geo' "$(texts '#cells td')" "$(choose function 'GEO::area<int>')" \
        "$(texts '.heat button')" "$(click '#cells .link')" "$cell_shown" "$(text 'details[open] strong')"
    says $'arm64/one/O2/libdw|~ xfail|5|5.00%|wrong-cfa\n\n68.00% (2.50%)'
    [[ ${lines[-1]} == *'geo::area<int>'* ]]
}

@test "a link opens a cell, with its changes, its saved reproducer and its caveats" {
    every_status in.json
    page in.json
    browse '#cell=riscv64/plt/O2/libunwind' "$(text '#cell')" \
        "open=file://$PWD/page.html#cell=csky/leaf/freestanding/libunwind" "$(text '#cell')"
    says $'program main wrong-frame wrong-cfa\t0\t1'
    says 'stepwind run --case plt --libunwind mine'
    says 'stepwind explain kept/plt.swr --snapshot 7'
    says 'no disassembly of this fault'
    says 'Replayed from a recording'
    says "libunwind for csky is stepwind's port"
    says 'stepwind run --arch csky --case leaf --replay --unwinder libunwind'
}

@test "a link may have a plus, and one to no cell says so" {
    build in.json '[cell("riscv64/plt/O2/libdw+"; "pass"; 1; [])] | results'
    page in.json
    browse '#cell=riscv64/plt/O2/libdw+' "$focused" "$(in_view '#cell h2')" \
        "open=file://$PWD/page.html#cell=riscv64/plt/O2/libdw%2B" "$focused" \
        "open=file://$PWD/page.html#cell=riscv64/plt/O3/libdw+" "$focused" "$(text '#cell p')" "$(in_view '#cell p')"
    printed riscv64/plt/O2/libdw+ true riscv64/plt/O2/libdw+ 'No such cell' \
        'These results have no cell named riscv64/plt/O3/libdw+. A name is ARCH/CASE/PROFILE/UNWINDER.' true
}

@test "another cell's disassembly says whose it is, and every culprit is listed" {
    build in.json '[
        cell("arm64/plt/O2/fp"; "xfail"; 100; [mismatch("truncated"; "no-frame-record"; "f"; 1) + {excerpt: "ret"}]),
        cell("ppc64/plt/O0/fp"; "xfail"; 100; [mismatch("truncated"; "no-frame-record"; "g0"; 1) + {excerpt: "blr"}]),
        cell("arm64/plt/O0/fp"; "xfail"; 100; [range(10) | mismatch("truncated"; "no-frame-record"; "g\(.)"; 2)])] | results'
    page in.json
    browse '#cell=arm64/plt/O0/fp' "$(text '#cell')"
    says $'Another example of this cause: f, in arm64/plt/O2/fp.\n\nret'
    says $'no-frame-record\tmethod\t20'
    says 'g9 (program): truncated in 2 snapshots'
}

@test "a real run's page has its annotated disassembly, and commands that work" {
    stepwind run --arch riscv64 --case plt --profile O2 --unwinder libdw --excerpts \
        --baseline baselines --update-baseline --json in.json
    page in.json
    browse '#cell=riscv64/plt/O2/libdw' "$(text .excerpt)" "$(picture real-cell)" \
        "$(text '#cell > .command pre')" "$(text 'details .command pre')"
    says jalr
    local reproduce=${lines[-2]} inspect=${lines[-1]}
    run -0 bash -c "$reproduce --baseline baselines"
    says '1 xfail'
    run bash -c "$inspect"
    says plt-stub
}

@test "the charts have their numbers as text, and bars of the right length" {
    frame_pointer_results in.json
    timings bench.json
    page in.json bench.json
    local widths='map(one => Math.round(100 * one.offsetWidth / one.parentNode.offsetWidth)).join()'
    browse '' "$(text '#frame-pointers tbody tr')" \
        "print=[...document.querySelector('#frame-pointers .bar').children].slice(0, 3).$widths" \
        "$(texts '#throughput td:nth-child(4)')" \
        "print=[...document.querySelectorAll('#throughput .bar span')].$widths" \
        "$(choose caches cold)" "$(texts '#throughput td:nth-child(4)')" \
        scheme=dark "$(picture charts-dark)" width=375 "$(picture charts-narrow)" \
        'print=document.documentElement.scrollWidth <= innerWidth'
    says $'riscv64\tfp\t1000\t80.00%\t15.00%\t2.00%\t2.50%\t0.50%'
    # The scale runs from 10 to 10,000 ns.
    says $'80,15,2\n1,200|15.0\n69,6\n\n4,800|60.0\ntrue'
}

@test "hostile names stay text" {
    hostile_results in.json
    page in.json
    local same='one => one.textContent === '
    same+=$(jq -n --arg text "$hostile" '$text')
    browse '' "print=document.querySelector('#cells .link').click()" "$cell_shown" \
        "print=['.heat th > span', '.excerpt', '.command pre', 'summary strong',
                '#throughput td'].map(place => [...document.querySelectorAll(place)].some($same)).join()" \
        'print=document.querySelectorAll("img, script:not([id])").length' "$(text '#notes')" \
        "$(picture hostile)"
    says $'true,true,true,true,true\n1\n'
    says "On $hostile_shown, $hostile_shown is"
}

@test "a matrix that is big enough to be compressed shows the right cell" {
    build in.json '[range(8000) | cell("arm64/case\(.)/O2/libdw"; "xfail"; 9000;
        [mismatch("truncated"; "plt-stub"; "function\(.)"; . + 1)])] | results'
    page in.json
    grep -q 'id="data" type="application/zlib"' page.html
    grep -q 'id="culprits" type="application/zlib"' page.html
    browse '#cell=arm64/case4321/O2/libdw' "$(text '#cells-count')" "$(text summary)" \
        "print=document.querySelectorAll('#cells .link').length"
    says '8,000 cells'
    says $'function4321 (program): truncated in 4,322 snapshots at 1 instruction; cause: plt-stub, blame: no-tables\n20'
}

@test "the matrix is there with no script, and a benchmark alone makes a page too" {
    every_status in.json
    page in.json
    grep -F 'data-label="riscv64">✗ 50.00% (0)</td>' page.html
    timings bench.json
    page bench.json
    browse '' "$(texts 'section:not([hidden]) h2')" "$(text '#verdict')"
    printed 'Throughput|Terms'
}
