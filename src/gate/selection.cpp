#include "gate/selection.h"

#include <algorithm>
#include <set>

namespace tg {
namespace {

// A crash hides the later tests of a full run, which then shows just the first that the package declares.
bool is_whole_go_package(const std::vector<TestId> &ran, const Strings &declared, bool was_cut_short) {
    std::set<std::string_view> names;
    for (const TestId &test : ran)
        names.insert(test.name);
    const auto has_run = [&](const std::string &name) { return names.contains(name); };
    const auto first_missing = std::ranges::find_if_not(declared, has_run);
    if (first_missing == declared.begin())
        return false;
    return first_missing == declared.end() ||
           (was_cut_short && std::none_of(first_missing, declared.end(), has_run));
}

} // namespace

std::string name_selection(const std::vector<TestId> &tests) {
    // A sum ignores the order. Parameters are left out, because they can be random.
    Digest sum;
    for (const TestId &test : tests) {
        const Digest one = hash_bytes(test.package + '\n' + test.name.substr(0, test.name.find('[')));
        sum.high += one.high;
        sum.low += one.low;
    }
    return "tests " + sum.hex();
}

Selection infer_selection(const Report &report, const Fingerprints &fingerprints) {
    // These runners' packages are only names: all the tests share one process or one directory.
    const bool is_one_suite = report.dialect == Dialect::pytest || report.dialect == Dialect::ctest ||
                              report.dialect == Dialect::meson;
    std::map<std::string, std::vector<TestId>> suites;
    for (const Test &test : report.tests)
        suites[is_one_suite ? "" : test.package].push_back({test.package, test.name});
    if (is_one_suite)
        return {.common = name_selection(suites[""])};

    std::set<std::string_view> cut_short;
    for (const Problem &problem : report.problems)
        if (problem.kind == Problem::Kind::cut_short)
            cut_short.insert(problem.package);
    Selection selection;
    for (const auto &[package, tests] : suites)
        if (!is_whole_go_package(tests, fingerprints.go_tests(package), cut_short.contains(package)))
            selection.by_package[package] = name_selection(tests);
    return selection;
}

} // namespace tg
