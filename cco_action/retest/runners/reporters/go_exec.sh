#!/bin/sh
# A test that panics ends all the tests of its package. This starts them again, without those that have ended.
program=$1
shift
log=$(dirname "$0")/go-$$.log
ended=
status=0
panics=0
while [ $panics -lt 50 ]; do
    { "$program" ${ended:+"-test.skip=^(${ended#|})\$"} "$@" 2>&1; echo $? >"$log.status"; } | tee "$log"
    [ "$(cat "$log.status")" != 0 ] || break
    status=1
    grep -q '^panic: ' "$log" || break
    ! grep -q '^panic: test timed out' "$log" || break
    names=$(sed -n 's/^.\{0,1\}--- [A-Z]*: \([^ /]*\) .*/|\1/p' "$log" | tr -d '\n')
    [ -n "$names" ] || break
    ended=$ended$names
    panics=$((panics + 1))
done
exit $status
