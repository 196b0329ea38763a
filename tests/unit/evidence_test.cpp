// Receipts, retention, and seeded properties of the journal.
#include <atomic>
#include <csetjmp>
#include <cstdarg>
#include <random>
#include <thread>

#include "base/clock.h"
#include "flake/journal.h"
#include "flake/render.h"

extern "C" {
#include <cmocka.h>
}

using namespace tg;

namespace {

constexpr int64_t day = 86400;

std::string report(const Flakes &flakes) {
    return render(flakes, Quarantine(), TG_FORMAT_JSON, 0);
}

// Few enough keys to collide, and enough fingerprints, trees and days that some are forgotten.
std::vector<Observation> random_observations(std::mt19937 &random, TextStore &text) {
    const auto word = [&](unsigned choices) {
        const unsigned choice = random() % choices;
        return text.keep(std::to_string(choice) + (choice % 3 == 2 ? "\"\n\xc3\xa9" : ""));
    };
    const unsigned fingerprints = random() % 2 == 0 ? 2 : 40;
    const unsigned fails_one_in = 2 + random() % 60;
    std::vector<Observation> all(400);
    for (Observation &one : all) {
        one = {word(2), word(3), word(fingerprints), TG_OUTCOME_PASS, word(3)};
        if (random() % fails_one_in == 0)
            one.outcome = std::array{TG_OUTCOME_FAIL, TG_OUTCOME_TIMEOUT, TG_OUTCOME_SKIP}[random() % 3];
        one.detail = one.outcome != TG_OUTCOME_PASS && random() % 2 == 0 ? word(9) : "";
        one.tree = random() % 50 == 0 ? "" : word(fingerprints == 2 ? 60 : 2);
        one.unix_time = unix_now() / day * day - static_cast<int64_t>(25 + random() % 40) * day;
    }
    return all;
}

void compaction_and_exchange_never_change_detection(void **) {
    uint64_t aged_out = 0;
    int suspected = 0;
    for (unsigned seed = 0; seed < 40; ++seed) {
        std::mt19937 random(seed);
        TextStore text;
        const TempDirectory scratch;
        const Path before = scratch.path() / "before";
        const Path after = scratch.path() / "after";
        Journal journal(scratch.path() / "journal");
        const std::vector<Observation> all = random_observations(random, text);
        const std::string expected = report(detect_flakes({all.size(), [&](size_t i) { return all[i]; }}, 0));
        const auto assert_same = [&](const Journal &other) {
            assert_string_equal(report(other.detect(nullptr)).c_str(), expected.c_str());
        };
        suspected += contains(expected, R"("suspected":true)") ? 1 : 0;

        journal.record(all);
        assert_same(journal);
        journal.export_file(before, true, nullptr);
        aged_out += journal.compact(unix_now(), nullptr).aged_out;
        assert_same(journal);
        journal.export_file(after, true, nullptr);

        Journal copy(scratch.path() / "copy");
        for (const Path &file : {after, before, after}) {
            copy.import_file(file, nullptr);
            assert_same(copy);
            journal.import_file(file, nullptr);
            assert_same(journal);
            copy.compact(unix_now(), nullptr);
        }
    }
    assert_true(aged_out > 0 && suspected > 0);
}

void a_receipt_counts_once_under_concurrency_and_after_compaction(void **) {
    const TempDirectory scratch;
    Journal journal(scratch.path());
    const std::array one{Observation{"p", "T", "f", TG_OUTCOME_PASS, "run"}};
    const std::array receipts{hash_bytes("report"), hash_bytes("its bytes")};
    std::atomic<int> recorded = 0;
    std::vector<std::jthread> threads;
    for (int i = 0; i < 8; ++i)
        threads.emplace_back([&] { recorded += journal.record(one, receipts) ? 1 : 0; });
    threads.clear();
    journal.compact(unix_now(), nullptr);
    assert_int_equal(recorded, 1);
    assert_false(journal.record(one, std::array{hash_bytes("another"), receipts[1]}));
    assert_true(journal.record(one, std::array{hash_bytes("another")}));
    assert_int_equal(journal.load(nullptr).size(), 2);

    std::filesystem::remove(scratch.path() / "journal.jsonl");
    assert_true(journal.record(one, receipts));
}

void only_a_pass_at_the_same_fingerprint_has_passed(void **) {
    const TempDirectory scratch;
    Journal journal(scratch.path());
    const std::array all{Observation{"p", "T\xff", "f", TG_OUTCOME_PASS, "run"},
                         Observation{"p", "U", "f", TG_OUTCOME_FAIL, "run"},
                         Observation{"p", "V", "f", TG_OUTCOME_SKIP, "run"},
                         Observation{"p", "T\xff", "g", TG_OUTCOME_PASS, "run"}};
    journal.record(std::span(all).first(3));
    assert_true(journal.has_passed(all, nullptr) == std::vector({true, false, false, false}));
}

void only_old_fingerprints_with_no_conflict_age_out(void **) {
    const TempDirectory scratch;
    Journal journal(scratch.path());
    TextStore text;
    std::vector<Observation> all;
    for (int i = 0; i < 30; ++i) {
        all.push_back({"old", "T", text.keep(std::to_string(i)), TG_OUTCOME_PASS, "run", "", "", 1000 + i});
        all.push_back({"new", "T", all.back().fingerprint, TG_OUTCOME_PASS, "run"});
    }
    all.push_back({"old", "T", "0", TG_OUTCOME_FAIL, "run", "", "", 1});
    journal.record(all);
    assert_int_equal(journal.compact(unix_now(), nullptr).aged_out, 9);
    const std::vector<bool> kept = journal.has_passed(all, nullptr);
    for (size_t i = 0; i < 30; ++i)
        assert_true(kept[2 * i] == (i == 0 || i >= 10) && kept[2 * i + 1]);
}

void a_steady_test_keeps_few_rows_however_many_trees_it_passed_in(void **) {
    const TempDirectory scratch;
    Journal journal(scratch.path());
    TextStore text;
    std::vector<Observation> all;
    for (int i = 1; i <= 100; ++i)
        all.push_back({"p", "T", "f", TG_OUTCOME_PASS, "run", "", text.keep(std::to_string(i)), i});
    journal.record(all);
    journal.compact(unix_now(), nullptr);
    assert_int_equal(journal.load(nullptr).store.rows.size(), 9);
    all.back().outcome = TG_OUTCOME_FAIL;
    journal.record(std::span(all).last(1));
    assert_true(contains(report(journal.detect(nullptr)), R"("passes":100,"fails":1)"));
    assert_false(journal.detect(nullptr).tests.at(0).suspected);
}

void threads_find_what_one_pass_in_memory_finds(void **) {
    const TempDirectory scratch;
    Journal journal(scratch.path());
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the test must repeat
    TextStore text;
    std::vector<Observation> all;
    while (all.size() < 20000)
        std::ranges::copy(random_observations(random, text), std::back_inserter(all));
    const std::string long_name(400, 's');
    for (Observation &one : all)
        one.source = long_name;
    journal.record(all);
    const Flakes expected = detect_flakes({all.size(), [&](size_t i) { return all[i]; }}, 0);
    assert_int_equal(expected.tests.size(), 6);
    assert_true(report(journal.detect(nullptr)) == report(expected));
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(compaction_and_exchange_never_change_detection),
        cmocka_unit_test(a_receipt_counts_once_under_concurrency_and_after_compaction),
        cmocka_unit_test(only_a_pass_at_the_same_fingerprint_has_passed),
        cmocka_unit_test(only_old_fingerprints_with_no_conflict_age_out),
        cmocka_unit_test(a_steady_test_keeps_few_rows_however_many_trees_it_passed_in),
        cmocka_unit_test(threads_find_what_one_pass_in_memory_finds),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
