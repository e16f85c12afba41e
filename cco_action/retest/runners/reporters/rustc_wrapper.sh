#!/bin/sh
# cargo runs no test at all if one crate of tests does not compile. This compiles a stand-in for such a crate,
# with one failing test, so that the others still run. cargo passes on the first attempt's errors.
"$@" && exit
status=$?
case " $* " in *" --test "*) ;; *) exit $status ;; esac

stand_in=$(dirname "$0")/stand_in.rs
for word; do
    shift
    case $word in
    -*) set -- "$@" "$word" ;;
    *.rs) set -- "$@" "$stand_in" ;;
    *) set -- "$@" "$word" ;;
    esac
done
exec "$@" --cap-lints=allow
