# shellcheck shell=bash
# Bash completion for stepwind. Commands, options and names all come from the program itself.

# _stepwind_names PROGRAM HEADING: the names under one heading of `stepwind list`.
_stepwind_names() {
    "$1" list 2>/dev/null | sed -n "/^$2\$/,/^\$/s/^  \([^ ]\+\).*/\1/p"
}

# _stepwind_offer WORD NAME...: completes the last item of a list with commas.
_stepwind_offer() {
    local item=${1##*,} name
    for name in "${@:2}"; do
        [[ $name != "$item"* ]] || COMPREPLY+=("${1%"$item"}$name")
    done
}

# Where it offers nothing, bash offers file names.
_stepwind() {
    local program=${1/#\~\//$HOME/} word=$2 option=$3 names=''
    COMPREPLY=()
    [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *' -- '* ]] || return 0
    # Bash splits --arch=arm64 into three words.
    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word != = ]] || word=''
    case $option in
    --arch | -a) names="$(_stepwind_names "$program" Architectures) all" ;;
    --profile | -p) names="$(_stepwind_names "$program" Profiles) all" ;;
    --case | -c) names=$(_stepwind_names "$program" Cases) ;;
    --unwinder | -u) names=$(_stepwind_names "$program" Unwinders) ;;
    *)
        if ((COMP_CWORD == 1)) || [[ $option == help ]]; then
            names=$("$program" --help | sed -n '/^Examples:/q; s/^  \([a-z]\+\) .*/\1/p')
            names+=' --help --version'
        elif [[ $word == -* ]]; then
            names=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
                sed -n 's/^  \(-., \)\?\(--[a-z0-9-]\+\).*/\2/p')
        fi
        ;;
    esac
    local -a choices
    read -r -d '' -a choices <<<"$names" || true
    _stepwind_offer "$word" "${choices[@]}"
}

complete -o default -F _stepwind stepwind
