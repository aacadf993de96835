#!/bin/bash
# The stand-in as a program that `run drive` can start. It does the least that each role must, and
# does it through the real hook. A writer writes the one file in its task's Touch.
#
# $HOME/agent.sh, if there is one, runs once the session has started. It may use all that is below.

prompt=$(</dev/stdin)
[[ $prompt =~ ^You\ are\ the\ ([a-z]+) ]] && role=${BASH_REMATCH[1]}
[[ $prompt =~ $'\n'Task:\ [^#]+#([0-9.]+) ]] && task=${BASH_REMATCH[1]}
[[ $prompt =~ $'\n'Review:\ ([^$'\n']+) ]] && review=${BASH_REMATCH[1]}
[[ $prompt =~ $'\n>'\ Touch:\ ([^$'\n']+) ]] && file=${BASH_REMATCH[1]}

# Process ids come round again in a long run, and a real host never repeats a session's.
session=stand-in-$$-$RANDOM$RANDOM

# hook EVENT [FIELDS] sets $reply.
hook() {
    [[ -e $HOME/no-hooks ]] && return
    local who="\"session_id\":\"$session\",\"cwd\":\"$PWD\",\"transcript_path\":\"$HOME/$$.jsonl\""
    reply=$(shepherd hook --harness claude <<<"{$who,\"hook_event_name\":\"$1\"${2:+,$2}}")
}

say() {
    echo "{\"type\":\"assistant\",\"message\":{\"content\":[{\"type\":\"text\",\"text\":\"$1\"}]}}"
}

# tool NAME INPUT fails if the hook refuses the call.
tool() {
    call="\"tool_name\":\"$1\",\"tool_use_id\":\"call-$$-$((++calls))\",\"tool_input\":$2"
    echo "{\"type\":\"assistant\",\"message\":{\"content\":[{\"type\":\"tool_use\",\"name\":\"$1\",\"input\":$2}]}}"
    hook PreToolUse "$call"
    [[ $reply != *'"deny"'* ]]
}

# write PATH TEXT
write() {
    tool Write "{\"file_path\":\"$PWD/$1\",\"content\":\"$2\\n\"}" || return
    [[ $1 != */* || -d ${1%/*} ]] || mkdir -p "${1%/*}"
    printf '%b\n' "$2" >"$1"
    hook PostToolUse "$call"
}

shell() {
    tool Bash "{\"command\":\"$1\"}" || return
    if [[ $reply =~ --ticket\ ([0-9a-f]+) ]]; then
        shepherd exec --ticket "${BASH_REMATCH[1]}"
    else
        bash -c "$1"
    fi >&2
}

finish() {
    echo '{"type":"result","usage":{"input_tokens":1200,"output_tokens":300},"total_cost_usd":0.25}'
    exit
}

hook SessionStart '"source":"startup"'
[[ -e $HOME/agent.sh ]] && source "$HOME/agent.sh"
if [[ $review ]]; then
    shell 'shepherd review record --verdict pass'
elif [[ $task ]]; then
    write "$file" "done $task"
fi
say 'All done.'
finish
