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
picture() { echo "picture=${PICTURES:-$PWD}/$1.png"; }
focused='print=document.activeElement.ariaLabel ?? document.activeElement.innerText'
cell_shown='print=new Promise(done => (function look() {
    document.getElementById("cell").hidden ? setTimeout(look, 10) : done("") })())'

printed() { diff <(printf '%s\n' "${lines[@]}") <(printf '%s\n' "$@"); }

@test "the heat map says in words and signs all that it says in colour" {
    every_status in.json
    page in.json
    browse '' "$(text '#verdict')" "$(texts '.heat th')" "$(texts '.heat button')" \
        "$(texts '#cells td:nth-child(2)')" "$(text '#notes')" "$(picture map)"
    says '✗ 3 unexpected. 7 cells: 2 pass, 1 xfail, 1 skip, 1 fail, 1 xpass, 1 error.'
    says 'libdw|libunwind|riscv64|arm64|csky † (replayed)'
    says '95.00%|✗ 50.00%|✗ 100%|✗ -|-|100%'
    says '✗ fail|✗ xpass|✗ error|~ xfail|✓ pass|✓ pass, replayed|– skip'
    says "† On csky, QEMU and libunwind are stepwind's ports"
}

@test "the keyboard alone leads from the map to a cell's disassembly and command, and back" {
    every_status in.json
    page in.json
    local tab=key=Tab
    browse '' $tab $tab $tab $tab $tab $tab $tab $tab "$focused" key=ArrowDown key=ArrowRight "$focused" \
        key=ArrowUp key=ArrowLeft key=Enter "$(text '#cells-title')" $tab "$focused" \
        key=Enter "$cell_shown" "$focused" "$(texts '#cell pre')" "$(picture cell)" \
        key=Escape "$focused" 'print=document.getElementById("cell").hidden'
    printed 'riscv64, libdw: 95.00% exact in 2 cells' \
        'arm64, libunwind: nothing judged in 1 cell, 1 unexpected' \
        'Cells of libdw on riscv64' riscv64/plt/O2/libdw riscv64/plt/O2/libdw \
        'stepwind run --arch riscv64 --case plt --profile O2 --unwinder libdw|jalr t1,t3|stepwind explain riscv64/plt/O2 --snapshot 7 --unwinder libdw' \
        riscv64/plt/O2/libdw true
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
    printed csky/leaf/freestanding/libunwind '-|-|-|-|-|100%' arm64/descriptors/O2/libdw \
        riscv64/plt/O2/libunwind riscv64/plt/O2/libdw plt-stub '#cause=plt-stub' \
        'No cell matches these filters.'
    browse '#status=unexpected&case=TL' "$cells"
    printed arm64/tls/O2/libunwind
}

@test "a link opens a cell, with its changes, its saved reproducer and its caveats" {
    every_status in.json
    page in.json
    browse '#cell=riscv64/plt/O2/libunwind' "$(text '#cell')" \
        "open=file://$PWD/page.html#cell=csky/leaf/freestanding/libunwind" "$(text '#cell')"
    says $'program main wrong-frame wrong-cfa\t0\t1'
    says 'stepwind run --case plt --libunwind mine'
    says 'stepwind explain kept/plt.swr --snapshot 7'
    says 'no disassembly for this cause'
    says 'Replayed from a recording'
    says "libunwind for csky is stepwind's port"
    says 'stepwind run --arch csky --case leaf --replay --unwinder libunwind'
}

@test "another cell's disassembly says whose it is, and culprits that are left out are counted" {
    build in.json '[
        cell("arm64/plt/O2/fp"; "xfail"; 100; [mismatch("truncated"; "no-frame-record"; "f"; 1) + {excerpt: "ret"}]),
        cell("ppc64/plt/O0/fp"; "xfail"; 100; [mismatch("truncated"; "no-frame-record"; "g0"; 1) + {excerpt: "blr"}]),
        cell("arm64/plt/O0/fp"; "xfail"; 100; [range(10) | mismatch("truncated"; "no-frame-record"; "g\(.)"; 2)])] | results'
    page in.json
    browse '#cell=arm64/plt/O0/fp' "$(text '#cell')"
    says $'Another example of this cause: f, in arm64/plt/O2/fp.\n\nret'
    says $'no-frame-record\tmethod\t20'
    says 'The JSON has 7 more.'
}

@test "a real run's page has its annotated disassembly, and commands that work" {
    stepwind run --arch riscv64 --case plt --profile O2 --unwinder libdw --excerpts \
        --baseline baselines --update-baseline --json in.json
    page in.json
    browse '#cell=riscv64/plt/O2/libdw' "$(text .excerpt)" "$(picture real-cell)" \
        "$(text '#cell > .command')" "$(text 'details .command')"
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
    browse '' key=Tab key=Tab key=Enter 'print=document.activeElement.outerHTML' "$(texts '.heat th')"
    printed '<h2 tabindex="-1">Throughput</h2>' 'libdw|fp|riscv64'
}

@test "hostile names stay text" {
    hostile_results in.json
    page in.json
    local same='one => one.textContent === '
    same+=$(jq -n --arg text "$hostile" '$text')
    browse '' "print=document.querySelector('#cells .link').click()" "$cell_shown" \
        "print=['.heat th', '.excerpt', '#cell .command', 'summary strong',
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
    grep -F '<td class="number">✗ 50.00%</td>' page.html
    timings bench.json
    page bench.json
    browse '' "$(texts 'section:not([hidden]) h2')" "$(text '#verdict')"
    printed Throughput
}
