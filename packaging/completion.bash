# shellcheck shell=bash
# Bash completion for escapement. Commands, flags and their values are read from --help, so they cannot go stale.
_escapement() {
    local program=$1 word=$2 previous=$3 words='' chosen=''
    if [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    if ((COMP_CWORD == 1)); then
        words="--help --version $("$program" --help | awk '/^  [a-z]/ { print $1 }')"
    elif [[ $word == -* ]]; then
        words=$("$program" help "${COMP_WORDS[1]}" 2>/dev/null | awk '/^  --/ { print $1 }')
    elif [[ $previous == --* ]]; then
        words=$("$program" help "${COMP_WORDS[1]}" 2>/dev/null |
            awk -v flag="$previous" '/^  --/ { ours = $1 == flag; next } /^ ? ?[^ ]/ { ours = 0 }
                ours { gsub(/,| \(default\)/, ""); print }')
        [[ $word == *,* ]] && chosen=${word%,*},
    fi
    mapfile -t COMPREPLY < <(compgen -P "$chosen" -W "$words" -- "${word#"$chosen"}")
}
complete -o default -F _escapement escapement
