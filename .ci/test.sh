# ./dev test. A new kind of test is a function here, called from dev_test.

fuzz_seconds=15

dev_test() {
    local full=false markers="not full"
    if [[ ${1-} == --full ]]; then
        full=true markers=""
        shift
    fi
    need build runners lint test
    if $full; then need full; fi
    # UBSan would otherwise print its finding and let the test pass. 1 would read as a red verdict.
    export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1:exitcode=99
    export ASAN_OPTIONS=exitcode=99 TSAN_OPTIONS=halt_on_error=1

    if (($# == 0)); then
        test_c asan
        test_python -m "$markers" tests/e2e tests/abi
        test_rust
        if $full; then
            build/asan/tests/unit/babysit_simulation_test 100000
            test_c tsan
            test_fuzzers
            test_sanitised_command
        fi
    elif compgen -G "tests/*/$1_test.c*" >/dev/null; then
        test_c asan "$@"
        if $full; then test_c tsan "$@"; fi
    else
        test_python -m "$markers" "$@"
    fi
}

test_c() {
    compile "$1"
    meson test -C "build/$1" --no-rebuild --print-errorlogs "${@:2}"
}

test_python() {
    build_python
    stage_release
    # tests/abi reads the sanitised library, which has debug information.
    [[ $* == *tests/e2e* && $* != *tests/abi* ]] || compile asan
    pytest -c tests/pytest.ini --numprocesses 2 "$@"
}

test_sanitised_command() {
    TRUEGREEN_UNDER_TEST=$PWD/build/asan/src/cli/truegreen test_python -m "not full and not packaging" tests/e2e
}

test_fuzzers() {
    local source name
    CC=clang-22 CXX=clang++-22 compile fuzz
    for source in tests/fuzz/*_fuzzer.cpp; do
        name=$(basename "$source" .cpp)
        say "fuzzing $name for $fuzz_seconds seconds"
        mkdir -p "build/fuzz/corpus/$name"
        "build/fuzz/tests/fuzz/$name" -max_total_time=$fuzz_seconds -max_len=16384 -timeout=10 -verbosity=0 \
            -print_funcs=0 -print_final_stats=1 -artifact_prefix=build/fuzz/ "build/fuzz/corpus/$name" tests/fixtures
    done
}
