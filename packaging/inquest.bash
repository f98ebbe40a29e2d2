# shellcheck shell=bash
# Completion of inquest for bash. It works without the bash-completion package, and better with it.

# Says what may follow 'COMMAND --OPTION' or 'COMMAND --', what 'COMMAND 0' and later operands may
# be, and lists 'COMMAND options' and 'commands'. The build fills it in.
_inquest_table() {
    case $1 in
# @COMMANDS@
    esac
}

_inquest_reply() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@")
}

# Completes $2 as the table's line $1 says. Files are left to readline, which can quote them.
_inquest_offer() {
    local earlier=${2%"${2##*,}"}
    case $1 in
    words*) _inquest_reply -W "${1#words }" -- "$2" ;;
    list*) _inquest_reply -W "${1#list }" -P "$earlier" -- "${2##*,}" ;;
    files) compopt -o default ;;
    directories) compopt -o dirnames ;;
    processes) _inquest_reply -W "$(pgrep -x java 2>/dev/null)" -- "$2" ;;
    programs) compopt -o filenames && _inquest_reply -c -- "$2" ;;
    esac
}

# Completes the user's own command line, which starts at word $1.
_inquest_command_line() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$1"
    elif (($1 == COMP_CWORD)); then
        _inquest_offer programs "$2"
    else
        _inquest_offer files "$2"
    fi
}

_inquest() {
    local current=$2 name=${COMP_WORDS[1]} commands i=2 operands=0 word value=
    COMPREPLY=()
    commands=$(_inquest_table commands)
    if ((COMP_CWORD == 1)); then
        [[ $current == -* ]] && commands='--help --version --agent-path' ||
            commands=$(cut -d ' ' -f 1 <<<"$commands")
        _inquest_offer "words $commands" "$current"
        ((${#COMPREPLY[@]})) || _inquest_offer files "$current"
        return
    fi
    if [[ $'\n'$commands == *$'\n'"$name "* ]]; then
        if ((COMP_CWORD == 2)); then
            _inquest_offer "words $(sed -n "s/^$name //p" <<<"$commands")" "$current"
            return
        fi
        name+=" ${COMP_WORDS[i++]}"
    fi
    # After a file and no command, offer what most reports take.
    [[ $(_inquest_table "$name options") ]] || name=leaks

    # Readline makes three words of --to=hprof.
    for (( ; i <= COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $value ]]; then
            [[ $word == = ]] || ((i == COMP_CWORD)) || value=
        elif [[ $word == [=:] ]]; then
            ((i++))
        elif [[ $word != -* && $(_inquest_table "$name 0") == programs ]]; then
            _inquest_command_line "$i" "$current"
            return
        elif ((i == COMP_CWORD)); then
            break
        elif [[ $word == -- && $(_inquest_table "$name --") ]]; then
            _inquest_command_line $((i + 1)) "$current"
            return
        elif [[ $word == -?* ]]; then
            value=$(_inquest_table "$name $word")
        elif ((operands < 2)); then
            ((++operands))
        fi
    done
    if [[ $value ]]; then
        _inquest_offer "$value" "$current"
    elif [[ $current == -* ]]; then
        _inquest_offer "$(_inquest_table "$name options")" "$current"
    else
        _inquest_offer "$(_inquest_table "$name $operands")" "$current"
    fi
}

complete -F _inquest inquest
