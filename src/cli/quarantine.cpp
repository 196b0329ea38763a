#include <fmt/core.h>

#include "subcommands.h"

namespace cli {
namespace {

tg_str value_of(const Invocation &invocation, const std::string &name) {
    const Strings &values = invocation.all(name);
    return values.empty() ? tg_str{} : borrow(values.back());
}

std::string_view path_of(const Owned<tg_quarantine> &quarantine) {
    const tg_str path = tg_quarantine_path(quarantine.get());
    return {path.data, path.size};
}

tg_exit_code add(const Invocation &invocation) {
    // An unset shell variable must not make an entry that never expires.
    if (!invocation.all("--expires").empty() && invocation.one("--expires").empty())
        throw std::runtime_error("--expires needs a duration such as 14d, a date, or never");
    const std::vector<tg_str> variant = borrow_all(invocation.all("--variant"));
    tg_quarantine_entry entry{};
    entry.package = value_of(invocation, "PACKAGE");
    entry.test = value_of(invocation, "TEST");
    entry.note = value_of(invocation, "--note");
    entry.owner = value_of(invocation, "--owner");
    entry.ticket = value_of(invocation, "--ticket");
    entry.expires = value_of(invocation, "--expires");
    entry.variant = variant.data();
    entry.variant_count = variant.size();

    const auto quarantine = make(tg_quarantine_free, tg_quarantine_edit, invocation.options);
    size_t added = 0;
    call(tg_quarantine_add, quarantine.get(), &entry, 1, sizeof entry, &added);
    call(tg_quarantine_save, quarantine.get(), tg_str{});
    if (invocation.json) {
        print(fmt::format("{{\"added\":{}}}\n", added));
        return TG_EXIT_GREEN;
    }
    print(fmt::format("{} {}; commit that file.\n",
                      added > 0 ? "Added the test to" : "Updated the test's entry in", path_of(quarantine)));
    if (variant.empty() && !tg_quarantine_contains(quarantine.get(), entry.package, entry.test, nullptr, 0))
        print("The entry has expired or is limited to a variant; see 'truegreen quarantine list'.\n");
    return TG_EXIT_GREEN;
}

tg_exit_code remove(const Invocation &invocation) {
    size_t removed = 0;
    const auto open_and_remove = [&](auto open) {
        auto quarantine = make(tg_quarantine_free, open, invocation.options);
        call(tg_quarantine_remove, quarantine.get(), value_of(invocation, "PACKAGE"),
             value_of(invocation, "TEST"), &removed);
        return quarantine;
    };
    // Look first, so that removing nothing creates nothing.
    auto quarantine = open_and_remove(tg_quarantine_open);
    if (removed > 0) {
        quarantine = open_and_remove(tg_quarantine_edit);
        call(tg_quarantine_save, quarantine.get(), tg_str{});
    }
    if (invocation.json)
        print(fmt::format("{{\"removed\":{}}}\n", removed));
    else if (removed > 0)
        print(fmt::format("Removed the test from {}; commit that file.\n", path_of(quarantine)));
    else
        print(fmt::format(
            "Nothing was removed: no entry in {} names that test. See 'truegreen quarantine list'.\n",
            path_of(quarantine)));
    return TG_EXIT_GREEN;
}

tg_exit_code list(const Invocation &invocation) {
    const auto quarantine = make(tg_quarantine_free, tg_quarantine_open, invocation.options);
    print_rendered(tg_quarantine_render, quarantine.get(), invocation.format());
    return TG_EXIT_GREEN;
}

} // namespace

Subcommands quarantine_subcommands() {
    const Argument package{"PACKAGE", "The test's package, as 'truegreen flakes' shows it."};
    const Argument test{"TEST", "A test with all its subtests, or one subtest, as TestTable/case."};
    return {
        {"quarantine", "Keep the list of tests whose failures the gate excuses."},
        {"quarantine add",
         "Excuse a test, or update its entry with the flags given.",
         {package,
          test,
          {"--note", "Why it is quarantined.", false},
          {"--owner", "Who will fix it.", false},
          {"--ticket", "Where the fix is tracked.", false},
          {"--expires", "When the excuse ends: a duration such as 14d, a date such as 2030-01-31, or never.",
           false},
          {"--variant", "Excuse it only in runs with this KEY=VALUE label, such as race=true.", false, true}},
         add},
        {"quarantine remove", "Stop excusing a test.", {package, test}, remove},
        {"quarantine list", "Show the entries.", {}, list},
    };
}

} // namespace cli
