#!/usr/bin/env bats
# The names that people read: demangled, from an FDE or from Go's table; lines and inlined calls.
# shellcheck disable=SC2016,SC2154 # jq has the $s, and core.bash sets the variables

load core

get='shop::Box<int>::get(int)' get_symbol=_ZN4shop3BoxIiE3getEi
find='grep::find::<u32>' find_symbol=_RINvCs1234_4grep4findmE

build_guest() {
    [[ $arch != csky ]] || skip "csky has no C++ compiler"
    compile guest "$guests/named.cc" -fno-exceptions
}

line_of() { grep -n "/\* in $1 " "$guests/named.cc" | cut -d : -f 1; }

@test "every output demangles C++ and Rust, and JSON and baselines keep the symbols" {
    build_guest
    run -1 stepwind check guest --unwinder libdw --json result.json --save guest.swr
    says "$get (guest)"
    says "$find (guest)"
    holds result.json "[.cells[0].mismatches[] | [.function, .name]] ==
        [[\"$find_symbol\", \"$find\"], [\"$get_symbol\", \"$get\"]]"

    # As results are that were written before there were names.
    jq 'del(.. | .name?)' result.json >old.json
    run stepwind report old.json --junit junit.xml --tap report.tap --markdown report.md \
        --html report.html
    grep -F 'shop::Box&lt;int&gt;::get(int)' junit.xml
    grep -F "$get" report.tap
    tr -d "\\\\" <report.md | grep -F 'shop::Box'
    grep -F 'shop::Box' report.html >/dev/null
    run -1 grep -F "$get_symbol" junit.xml report.tap report.md
    jq '.cells[0] |= (.exact = .snapshots | .mismatches = [])' result.json >mended.json
    run -1 stepwind diff mended.json old.json
    says "$get (guest): "

    stepwind show guest.swr --folded >stacks
    grep -F ";main;shop::work(long);$get " stacks
    grep -F ";main;grep::Finder::next;$find " stacks
    run -0 stepwind explain guest.swr --unwinder libdw --at shop::Box::get
    says "Code of $get, at "
    [[ $output != *_ZN* ]]
    run -1 stepwind audit guest --at "$find"
    says "wrong-cfa in $find"
    run -1 stepwind audit guest --at shop::work
    says 'shop::work(long) is right.'

    stepwind check guest.swr --unwinder libdw --baseline known --update-baseline
    baseline=$(find known -name '*.txt')
    grep -E " $get_symbol [a-z-]+ wrong-cfa 1 #: shop::Box<int>::get\(int\)$" "$baseline"
    cp "$baseline" before
    stepwind check guest.swr --unwinder libdw --baseline known --update-baseline
    cmp before "$baseline"
    sed -i "/$get_symbol/d" "$baseline"
    run -1 stepwind check guest.swr --unwinder libdw --baseline known
    says "the baseline has 0, in $get"
}

opens_by_any_name() {
    [[ $arch != csky ]] || return 0
    build_guest
    stepwind show guest --from _ZN4shop4workEl --folded >expected
    stepwind show guest --from 'shop::work(long)' --folded | diff expected -
    (($(wc -l <expected) == 2))
}

@test "--from takes a demangled name" {
    build_guest
    refuses 2 "'shop::work(int)'" show guest --from 'shop::work(int)'
    for_each_arch opens_by_any_name
}

@test "stripped functions are told apart by their FDEs, under one key" {
    build_guest
    by_address() { printf 'guest+0x%x' "0x$(cross objdump -t guest | grep " $1$" | cut -d ' ' -f 1)"; }
    first=$(by_address "$find_symbol") second=$(by_address "$get_symbol")
    cross objcopy --strip-all --keep-symbol main guest
    run -1 stepwind check guest --unwinder libdw --json result.json --save guest.swr
    says "2  $first (guest)"
    says "1  $second (guest)"
    holds result.json ".cells[0].mismatches | length == 1 and (.[0] | .function == \"[unknown]\" and
        .snapshots == 3 and [.parts[] | [.name, .snapshots]] == [[\"$first\", 2], [\"$second\", 1]])"
    run stepwind report result.json --tap -
    says " in $second (guest)"
    stepwind check guest.swr --unwinder libdw --baseline known --update-baseline
    grep -rE ' guest \[unknown\] [a-z-]+ wrong-cfa 2$' known

    stepwind show guest.swr --folded >stacks
    (($(grep -c ';main;' stacks) == 4))
    run -1 grep -F -e '[unknown]' -e '[guest]' stacks
    stepwind show guest.swr --at "$second" --folded | diff - <(grep -F ";$second " stacks)
    stepwind show guest --from "$second" --folded | diff - <(grep -F ";$second " stacks)
    run -0 stepwind explain guest.swr --unwinder libdw --at "$second"
    says "Code of $second, at "
    run -1 stepwind audit guest --at "$second"
    says "wrong-cfa in $second"
}

build_counter() {
    cat >counter.c <<-'END'
		volatile int counter;
		__attribute__((noipa)) void count(void) { counter++; }
		int main(void) { count(); count(); }
	END
    compile guest counter.c "$@"
}

opens_by_address() {
    local arch=$1
    [[ " ${arches[*]} " == *" $arch "* ]] || skip "ARCH leaves it out"
    build_counter
    start=0x$(cross objdump -t guest | grep ' count$' | cut -d ' ' -f 1)
    printf -v name 'guest+0x%x' "$start"
    stepwind show guest --from count --folded | sed "s/;count /;$name /" >expected
    cross objcopy --strip-all --keep-symbol main guest
    stepwind show guest --from "$name" --folded | diff expected -
    refuses 2 'no function named' show guest --from "$(printf 'guest+0x%x' $((start + 12)))"
}

@test "--from takes a stripped function by its start, though ppc64le's calls enter it later" {
    opens_by_address ppc64le
}

@test "in folded stacks, code with no symbol and no FDE has its file's name" {
    build_counter -g0 -fno-asynchronous-unwind-tables -fno-unwind-tables
    cross objcopy --strip-all --keep-symbol main guest
    stepwind show guest --folded | grep -F ';main;[guest] '
}

gives_lines() {
    [[ $arch != csky ]] || return 0
    build_guest
    stepwind show guest --at shop::Box::get --lines --json chains.json
    holds chains.json ".snapshots[0].frames[1] | [.inlined[], . | [.name, .line]] ==
        [[\"inner\", $(line_of inner)], [\"outer\", $(line_of outer)], [\"shop::work(long)\", $(line_of work)]]"
}

@test "--lines gives source lines and inlined calls" {
    for_each_arch gives_lines
    build_guest
    record guest.swr guest
    run -0 stepwind show guest.swr --at shop::Box::get --lines
    says $' outer (inlined)\n'"  named.cc:$(line_of outer)"$'\n'
    stepwind show guest.swr --lines --folded | grep -F ";shop::work(long);outer_[i];inner_[i];$get "
    run -0 stepwind explain guest.swr --unwinder libdw --at shop::Box::get --lines
    says "outer named.cc:$(line_of outer), inlined"
    says $'\n'"  named.cc:$(line_of get)"$'\n> WRONG'
}

@test "a stripped Go program has the names, lines and inlined calls that its runtime gives" {
    arch=arm64
    [[ " ${arches[*]} " == *" $arch "* ]] || skip "ARCH leaves it out"
    "$root/tests/truth/build-go.sh" "$arch" "$guests/named.go" guest
    cross objcopy --strip-all guest
    stepwind show guest --from 'main.(*shop).work' --at main.mark --lines --json chains.json 2>printed
    grep -q '^main.inner ' printed
    # No call has led from runtime.goexit, so it has no line to agree on.
    jq -r '.snapshots[0].frames[1:-1][] | (.inlined // [])[], . | "\(.name) \(.file) \(.line)"' chains.json |
        diff - <(grep -v ^runtime.goexit printed)
    holds chains.json '[.snapshots[].frames[].function] | unique == ["[unknown]"]'
    run stepwind audit guest --at main.mark
    says 'main.mark has no CFI'
}
