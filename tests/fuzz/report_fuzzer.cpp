// Any bytes read the same in any pieces, and our JUnit of them keeps every failure and problem.
#include <array>
#include <cstdlib>

#include <simdjson.h>

#include "results/junit_writer.h"
#include "results/reader.h"
#include "results/render.h"

namespace {

// A byte from 0x80 stands for one of these, so that short inputs reach deep into each format.
// clang-format off
constexpr std::array phrases = std::to_array<std::string_view>({
    "=== RUN   TestA\n", "=== RUN   TestA/b\n", "=== RUN   TestB\n", "=== PAUSE TestA\n", "=== CONT  TestA\n",
    "--- PASS: TestA (0.1s)\n", "--- FAIL: TestA (0.1s)\n", "--- FAIL: TestA/b (0.1s)\n",
    "--- SKIP: TestB (0s)\n", "PASS\n", "FAIL\n", "ok  \tp\t0.1s\n", "FAIL\tp\t0.1s\n",
    "FAIL\tp [build failed]\n", "panic: test timed out\n", R"({"Package":"p","Action":")", R"({"Action":")",
    R"({"ImportPath":"p","Action":"build-fail)", "start", "run", "pause", "pass", "fail", "output",
    R"(","Test":"TestA)", R"(","Output":")", R"(","FailedBuild":"p)", "\"}\n",
    R"({"returncode":1,"result":"FAIL","name":"a / b","stdout":")", "[ RUN      ] a\\n", "[  FAILED  ] a\\n",
    "[==========] Running 1", "running 1 test\n", "running 2 tests\n", "test a ... ", "test b ... ok\n",
    "FAILED\n", "failures:\n", "successes:\n", "    a\n", "---- a stdout ----\n", "a --- FAILED\n",
    "test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured\n",
    "test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured\n",
    "     Running tests/a.rs (target/debug/deps/a-1)\n", "   Doc-tests a\n",
    "error: test failed, to rerun pass\n", "TAP version 13\n", "1..2\n", "ok 1", "not ok 2", " # SKIP",
    "    ", "  ---\n", "  ...\n", " {\n", "}\n", "Bail out!\n", "t/a.t .. \n", "<?xml version='1.0'?>",
    "<testsuites name='truegreen'>", "<testsuites tests='1' errors='0' failures='0'>", "</testsuites>",
    "<testsuite name='s'>", "</testsuite>",
    "<testsuite name='a.b' tests='1' errors='0' failures='0' skipped='0' time='0'>", "<testcase name='a'>",
    "<testcase name='a/b' classname='a/b' status='fail' time='-0'>", "</testcase>", "<failure>x</failure>",
    "<flakyFailure/>", "<rerunError/>", "<skipped/>", "<system-out>", "</system-out>",
    "<property name='go.version'/>", "<property name='truegreen.attempt' value='pass 1'/>", "&#27;[1m",
    "2030-01-31T12:00:00Z ",
});
// clang-format on

tg::Report read(std::string_view bytes, size_t piece) {
    tg::ReportReader reader({.directory = "/"});
    for (; !bytes.empty(); bytes.remove_prefix(std::min(piece, bytes.size())))
        reader.feed(bytes.substr(0, piece));
    return reader.finish();
}

void require(bool holds) {
    if (!holds)
        std::abort();
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    std::string bytes;
    for (size_t i = 0; i < size; ++i) {
        if (data[i] >= 0x80 && data[i] - 0x80U < phrases.size())
            bytes += phrases[data[i] - 0x80U];
        else
            bytes += static_cast<char>(data[i]);
    }
    const tg::Report report = read(bytes, bytes.size());
    require(report.recognised || report.tests.empty());
    const std::string json = render(report, TG_FORMAT_JSON, false);
    simdjson::dom::parser strict;
    require(strict.parse(json).error() == simdjson::SUCCESS);
    require(json == render(read(bytes, 1 + size % 61), TG_FORMAT_JSON, false));

    const tg::Report again = read(write_junit(report), 4096);
    require(again.problems.empty() == report.problems.empty());
    require(count_tests(report).failed == 0 || count_tests(again).failed > 0);
    return 0;
}
