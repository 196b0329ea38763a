#!/bin/sh
# A tiny suite that speaks TAP. Its second test fails on every other run, with no change to the code.
marker=${TMPDIR:-/tmp}/truegreen-example-$(id -u)

echo "1..2"
echo "ok 1 - adds numbers"
if rmdir "$marker" 2>/dev/null; then
    echo "ok 2 - reaches the server"
else
    mkdir "$marker"
    echo "not ok 2 - reaches the server"
    exit 1
fi
