#include "runner/go_flags.h"

#include <fmt/core.h>

#include "workspace/glob.h"

namespace tg {
namespace {

// clang-format off
constexpr std::string_view build_switches = "-a -asan -buildvcs -linkshared -modcacherw -msan -race -trimpath";
constexpr std::string_view build_values = "-asmflags -buildmode -compiler -gccgoflags -gcflags -installsuffix -ldflags -mod "
                                 "-modfile -overlay -pgo -pkgdir -tags -toolexec";
constexpr std::string_view profiles = "-blockprofile -cpuprofile -memprofile -mutexprofile -trace";
constexpr std::string_view test_switches = "-artifacts -benchmem -c -cover -failfast -fullpath -json -n -short -v -work -x";
constexpr std::string_view test_values = "-C -bench -benchtime -blockprofilerate -count -covermode -coverpkg -coverprofile "
                                "-cpu -exec -fuzz -fuzzminimizetime -fuzztime -list -memprofilerate "
                                "-mutexprofilefraction -o -outputdir -p -parallel -run -shuffle -skip -timeout -vet";
// clang-format on

std::string plain_name(std::string_view word) {
    word = word.substr(0, word.find('='));
    consume(word, "-");
    consume(word, "-");
    consume(word, "test.");
    return "-" + std::string(word);
}

// Go matches a pattern level by level, and reads `|` outside brackets as separating whole patterns.
std::string exact_pattern(const Strings &names) {
    Strings patterns;
    for (const std::string &name : names) {
        Strings levels;
        for (const std::string_view level : split(name, '/'))
            levels.push_back("^" + escape_regex(level) + "$");
        patterns.push_back(join(levels, "/"));
    }
    return join(patterns, "|");
}

Strings skip_flag(const Arguments &flags, const Strings &names) {
    if (names.empty())
        return {};
    const std::string theirs = flags.value("-skip");
    return {"-skip=" + exact_pattern(names) + (theirs.empty() ? "" : "|" + theirs)};
}

Strings filter_flags(const Arguments &flags, const Plan &plan, const Report &original) {
    Strings named;
    for (const TestId &test : plan.tests)
        if (plan.covers(test.package))
            named.push_back(test.name);
    if (plan.role != Role::alone)
        return skip_flag(flags, named);
    if (!contains(flags.value("-run"), "/"))
        return {"-run=" + exact_pattern(named), "-bench="};
    // The user's pattern chooses among subtests, so it has to stay.
    Strings others;
    for (const Test &test : original.tests)
        if (plan.covers(test.package) && !plan.tests.contains({test.package, test.name}))
            others.push_back(test.name);
    return skip_flag(flags, others) + Strings{"-bench="};
}

} // namespace

GoCommandLine parse_go_command_line(std::span<const std::string> words) {
    const std::string with_values = fmt::format("{} {} {}", build_values, test_values, profiles);
    const std::string known = fmt::format("{} {} {}", with_values, build_switches, test_switches);
    GoCommandLine line;
    Strings flags;
    bool packages_ended = false;
    bool may_be_value = false;
    for (size_t i = 0; i < words.size(); ++i) {
        const std::string &word = words[i];
        const bool is_flag = word.starts_with('-') && word != "-";
        const bool follows_unknown_flag = std::exchange(may_be_value, false);
        if (word == "--" || word == "-args" || word == "--args" ||
            (!is_flag && packages_ended && !follows_unknown_flag)) {
            line.passthrough.insert(line.passthrough.end(), &word, words.data() + words.size());
            break;
        }
        if (!is_flag) {
            (packages_ended ? line.passthrough : line.packages).push_back(word);
        } else if (const std::string name = plain_name(word); !is_one_of(name, known)) {
            line.passthrough.push_back(word);
            packages_ended = true;
            may_be_value = !contains(word, "=");
        } else {
            packages_ended |= !line.packages.empty();
            if (contains(word, "="))
                flags.push_back(name + word.substr(word.find('=')));
            else
                flags.push_back(is_one_of(name, with_values) && i + 1 < words.size() ? name + "=" + words[++i]
                                                                                     : name);
        }
    }
    line.flags = Arguments(flags, "");
    return line;
}

Arguments go_build_flags(const Arguments &flags) {
    return flags.only(fmt::format("{} {}", build_switches, build_values));
}

bool is_go_flag_on(const Arguments &flags, std::string_view name) {
    return flags.has(name) && !is_one_of(flags.value(name), "0 f F false False FALSE");
}

Strings pin_go_shuffle(const Arguments &flags) {
    if (flags.value("-shuffle") != "on")
        return {};
    return {fmt::format("-shuffle={}", random_digest().low >> 1)};
}

std::string go_selection(const Arguments &flags, const Strings &passthrough) {
    Strings parts;
    for (const std::string_view name : split("-bench -cpu -exec -fuzz -parallel -run -skip -timeout", ' '))
        if (!flags.value(name).empty())
            parts.push_back(fmt::format("{}={}", name, flags.value(name)));
    if (is_go_flag_on(flags, "-short"))
        parts.emplace_back("-short");
    return shell_line(parts + passthrough);
}

Strings go_outputs(const Arguments &flags, const Path &directory) {
    Strings outputs;
    for (const std::string &file : flags.values(fmt::format("{} -coverprofile", profiles)))
        if (!file.empty())
            outputs.push_back(
                escape_glob((directory / flags.value("-outputdir") / file).lexically_normal().native()));
    if (flags.has(profiles))
        outputs.push_back(escape_glob(directory.native()) + "/*.test"); // kept for reading the profile
    if (!flags.value("-o").empty())
        outputs.push_back(escape_glob((directory / flags.value("-o")).lexically_normal().native()));
    return outputs;
}

void mark_go_namesakes(Report &report, const Arguments &flags) {
    const size_t count = std::max<size_t>(1, std::strtoul(flags.value("-count").c_str(), nullptr, 10));
    for (Test &test : report.tests) {
        if (test.attempts.size() <= count)
            continue;
        const auto rank = [](const Attempt &attempt) {
            return std::pair(is_failure(attempt.outcome), attempt.outcome == TG_OUTCOME_PASS);
        };
        test.attempts = {*std::ranges::max_element(test.attempts, {}, rank)};
        test.ambiguous = true;
    }
}

Strings go_rerun_flags(const Arguments &flags, const Plan &plan, const Report &original, Launcher &launcher) {
    Strings added{"-failfast=false"};
    if (!flags.has("-count"))
        added.emplace_back("-count=1");
    if (!flags.value("-coverprofile").empty())
        added.push_back("-coverprofile=" + launcher.scratch("cover.out").native());
    for (const std::string_view name : split(profiles, ' '))
        if (flags.has(name))
            added.push_back(std::string(name) + "=");
    if (flags.has("-fuzz") && plan.role == Role::alone)
        added.emplace_back("-fuzz=");
    return added + filter_flags(flags, plan, original);
}

} // namespace tg
