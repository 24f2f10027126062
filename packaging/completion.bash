# Bash completion for calvk. Commands, flags and choices are read from the tool's own help.
# shellcheck shell=bash

_calvk_offer() {
    mapfile -t COMPREPLY < <(compgen "$@")
}

_calvk() {
    local word=${COMP_WORDS[COMP_CWORD]} tool=${1/#\~/$HOME} command=${COMP_WORDS[1]} help flag
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        help=$("$tool" --help 2>/dev/null | sed -n 's/^  \([a-z]\+\)  .*/\1/p')
        _calvk_offer -W "$help --help --version" -- "$word"
        return
    fi

    if [[ ${COMP_WORDS[COMP_CWORD - 1]} == -- && $command == run ]]; then
        [[ $word == */* ]] || _calvk_offer -c -- "$word"
        return
    fi
    [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *' -- '* ]] && return

    # Bash makes three words of --flag=value.
    if [[ $word == = ]]; then
        flag=${COMP_WORDS[COMP_CWORD - 1]} word=
    elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == = ]]; then
        flag=${COMP_WORDS[COMP_CWORD - 2]}
    else
        flag=${COMP_WORDS[COMP_CWORD - 1]}
    fi

    help=$("$tool" help "$command" 2>/dev/null)
    if [[ $word == -* ]]; then
        _calvk_offer -W "$(sed -n 's/^ \+\(-., \)\?\(--[a-z-]\+\).*/\2/p' <<<"$help")" -- "$word"
    elif [[ $flag == --* && $help =~ "$flag"\[?=([a-z0-9.]+(\|[a-z0-9.]+)+) ]]; then
        _calvk_offer -W "${BASH_REMATCH[1]//|/ }" -- "$word"
    fi
}

# Where nothing is offered, file names are.
complete -o default -F _calvk calvk
