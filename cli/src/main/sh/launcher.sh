#!/bin/sh
# kubectl-shard is this script with a jar appended.
java=java
if [ -n "${JAVA_HOME:-}" ] && [ -x "$JAVA_HOME/bin/java" ]; then
  java=$JAVA_HOME/bin/java
elif ! command -v java >/dev/null; then
  echo "error: kubectl shard needs Java 25 or later: put java on PATH, or set JAVA_HOME" >&2
  exit 1
fi

# Java cannot tell whether standard output alone is a terminal, or how wide it is.
columns=0
if [ -t 1 ] && [ "${TERM:-dumb}" != dumb ]; then
  { size=$(stty size <&3 2>/dev/null); } 3<&1
  columns=${size#* }
  [ "${columns:-0}" -gt 0 ] || columns=80
fi

# A command is over before the optimising compiler or a parallel collector would pay off.
exec "$java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData \
  -Dshardwright.columns="$columns" -jar "$0" "$@"
