#include "capi/report.h"

#include "capi/facade.h"
#include "results/reader.h"
#include "results/render.h"

using namespace tg::capi;

struct tg_report_reader {
    std::unique_ptr<tg::ReportReader> value; // null once it has finished or failed
};

namespace {

tg::ReadSettings read_settings(const tg_options *options, tg_cancel *cancel) {
    const tg::Options &given = options_of(options);
    return {given.text("package"), given.text("directory"), cancel_of(cancel)};
}

std::unique_ptr<tg::ReportReader> take(tg_report_reader *reader) {
    if (!required(reader, "reader").value)
        tg::fail(TG_ERROR_ARGUMENT, "the reader has already finished or failed");
    return std::move(reader->value);
}

std::span<const tg::Attempt> attempts_of(const tg_report *report, size_t test) {
    if (test >= tg_report_test_count(report))
        return {};
    return report->value.tests[test].attempts;
}

} // namespace

tg_status tg_report_read(tg_report **report, const tg_str *paths, size_t count, const tg_options *options,
                         tg_cancel *cancel, tg_error **error) {
    return create(report, error, [&] {
        if (count == 0)
            tg::fail(TG_ERROR_ARGUMENT, "no report was given");
        const tg::Strings names = system_texts(paths, count);
        return tg::read_reports({names.begin(), names.end()}, read_settings(options, cancel));
    });
}

void tg_report_free(tg_report *report) {
    delete report;
}

tg_status tg_report_reader_new(tg_report_reader **reader, const tg_options *options, tg_error **error) {
    return create(reader, error,
                  [&] { return std::make_unique<tg::ReportReader>(read_settings(options, nullptr)); });
}

tg_status tg_report_reader_feed(tg_report_reader *reader, tg_str bytes, tg_error **error) {
    return guard(error, [&] {
        auto taken = take(reader);
        taken->feed(view(bytes));
        reader->value = std::move(taken);
    });
}

tg_status tg_report_reader_finish(tg_report_reader *reader, tg_report **report, tg_error **error) {
    return create(report, error, [&] {
        tg::Report read = take(reader)->finish();
        if (!read.recognised)
            tg::fail_unrecognised("the stream");
        return read;
    });
}

void tg_report_reader_free(tg_report_reader *reader) {
    delete reader;
}

void tg_report_counts(const tg_report *report, tg_counts *counts, size_t size) {
    fill(1, 0, counts, 1, size, [&](size_t) {
        const tg::Counts all = report != nullptr ? tg::count_tests(report->value) : tg::Counts();
        return tg_counts{all.passed, all.failed, all.skipped, all.flaky};
    });
}

size_t tg_report_test_count(const tg_report *report) {
    return report != nullptr ? report->value.tests.size() : 0;
}

size_t tg_report_tests(const tg_report *report, size_t first, tg_test *out, size_t count, size_t stride) {
    return fill(tg_report_test_count(report), first, out, count, stride, [&](size_t index) {
        const tg::Test &test = report->value.tests[index];
        return tg_test{
            borrow(test.package), borrow(test.name),  test.attempts.size(), test.attempts.back().seconds,
            test.outcome(),       tg::is_flaky(test), test.ambiguous};
    });
}

size_t tg_report_attempts(const tg_report *report, size_t test, size_t first, tg_attempt *out, size_t count,
                          size_t stride) {
    const auto attempts = attempts_of(report, test);
    return fill(attempts.size(), first, out, count, stride, [&](size_t index) {
        const tg::Attempt &attempt = attempts[index];
        return tg_attempt{borrow(attempt.detail), attempt.subtests.size(), attempt.seconds,
                          attempt.outcome,        attempt.cached,          attempt.interrupted};
    });
}

size_t tg_report_subtests(const tg_report *report, size_t test, size_t attempt, size_t first, tg_subtest *out,
                          size_t count, size_t stride) {
    const auto attempts = attempts_of(report, test);
    const size_t total = attempt < attempts.size() ? attempts[attempt].subtests.size() : 0;
    return fill(total, first, out, count, stride, [&](size_t index) {
        const tg::Subtest &subtest = attempts[attempt].subtests[index];
        return tg_subtest{borrow(subtest.name), borrow(subtest.detail), subtest.seconds, subtest.outcome};
    });
}

size_t tg_report_problem_count(const tg_report *report) {
    return report != nullptr ? report->value.problems.size() : 0;
}

size_t tg_report_problems(const tg_report *report, size_t first, tg_problem *out, size_t count,
                          size_t stride) {
    return fill(tg_report_problem_count(report), first, out, count, stride, [&](size_t index) {
        const tg::Problem &problem = report->value.problems[index];
        return tg_problem{borrow(tg::problem_word(problem.kind)), borrow(problem.package),
                          borrow(problem.message), borrow(problem.detail)};
    });
}

tg_status tg_report_render(const tg_report *report, tg_format format, const tg_options *options,
                           tg_text **text, tg_error **error) {
    return create(text, error, [&] {
        return tg::render(required(report, "report").value, format, options_of(options).flag("summary"));
    });
}
