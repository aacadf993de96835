# Runs a task's checks on one variant of its work, and leaves no process behind.
# $0: the shell for the checks. $1: the scratch folder. $2: Shepherd's process id.
# $3: the folder to run the checks in, once the edits are made in the current one. Then the checks.
scratch=$1 shepherd=$2 folder=$3 driver=$$
shift 3
# In a process namespace, /proc may number processes otherwise than `kill` does.
[ /proc/self -ef "/proc/$$" ] && has_proc=yes || has_proc=

# A process that has left the group is known by the variable that it inherited.
kill_strays() {
    [ -n "$has_proc" ] || return
    for file in $(grep -lF "SHEPHERD_CHALLENGE=$scratch" /proc/[0-9]*/environ); do
        file=${file%/environ}
        kill -s KILL "${file#/proc/}"
    done
}

# The watchdog has a process group of its own, so that it outlives a kill of this one.
set -m
(
    while kill -s 0 "$shepherd" && kill -s 0 "$driver"; do sleep 0.2; done
    kill -s KILL -- "-$driver"
    kill_strays
    sleep 0.2
    kill -s 0 "$shepherd" || rm -rf "$scratch"
) >/dev/null 2>&1 &
watchdog=$!
set +m

if [ ! -e "$scratch/edits" ] ||
    { xargs -0 rm -f -- <"$scratch/edits/paths" && cp -RPp "$scratch/edits/files/." . && cd "$folder"; }; then
    status=0
    for check; do
        SHEPHERD_CHALLENGE=$scratch "$0" -c "$check" || { status=$?; break; }
    done
    echo "$status" >"$scratch/status"
fi
exec >/dev/null 2>&1
kill_strays
kill -s KILL -- "-$watchdog" "-$driver"
