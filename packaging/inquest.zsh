#compdef inquest

# Sets `specs` for a command, and `takes_line` if a command line may follow its `--`. For '', lists
# the commands. The build fills it in.
_inquest_table() {
    specs=()
    case $1 in
# @COMMANDS@
    esac
}

_inquest_jvms() {
    local expl
    _wanted processes expl JVM compadd -- $(pgrep -x java 2>/dev/null)
}

_inquest() {
    local name=$words[2] takes_line=0 skipped=1 dashes family
    local -a specs members
    _inquest_table ''
    if ((CURRENT == 2)); then
        members=(${specs:#[^: ]## *})
        for family in ${(u)${(M)specs:#[^: ]## *}%% *}; do
            members+=("$family:One of ${(j:, :)${${(M)specs:#$family *}#* }%%:*}")
        done
        [[ $PREFIX != -* ]] || members=(--help --version --agent-path)
        _describe command members || _files
        return
    fi
    members=(${${(M)specs:#$name *}#* })
    if (($#members && CURRENT == 3)); then
        _describe command members
        return
    elif (($#members)); then
        name+=" $words[3]" skipped=2
    fi

    _inquest_table $name
    # After a file and no command, offer what most reports take.
    (($#specs)) || _inquest_table leaks
    dashes=$words[(i)--]
    if ((takes_line && dashes < CURRENT)); then
        shift $dashes words
        ((CURRENT -= dashes))
        _normal
    else
        shift $skipped words
        ((CURRENT -= skipped))
        _arguments : $specs
    fi
}

_inquest "$@"
