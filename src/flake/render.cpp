#include "flake/render.h"

#include <algorithm>

#include <fmt/compile.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/json.h"
#include "base/json_string.h"

namespace tg {
namespace {

bool wants_json(tg_format format) {
    if (format != TG_FORMAT_TEXT && format != TG_FORMAT_JSON)
        fail(TG_ERROR_ARGUMENT, "flakes and quarantines render as text or JSON");
    return format == TG_FORMAT_JSON;
}

// One long cell does not widen every row.
std::string table(const std::vector<Strings> &rows) {
    constexpr size_t widest = 60;
    std::vector<size_t> widths(rows.front().size());
    for (const Strings &row : rows)
        for (size_t i = 0; i < row.size(); ++i)
            widths[i] = std::max(widths[i], row[i].size() <= widest ? row[i].size() : 0);
    std::string text;
    for (const Strings &row : rows) {
        for (size_t i = 0; i < row.size(); ++i)
            text += fmt::format("{:<{}}  ", row[i], widths[i]);
        text.erase(text.find_last_not_of(' ') + 1) += '\n';
    }
    return text;
}

bool is_quarantined(const Flake &flake, const Quarantine &quarantine, int64_t now_unix) {
    return !quarantine.entries().empty() && quarantine.contains(flake.package, flake.test, nullptr, now_unix);
}

void append_evidence(std::string &out, const Evidence &evidence) {
    append_json_string(out += R"({"fingerprint":)", evidence.fingerprint);
    out +=
        fmt::format(FMT_COMPILE(R"(,"passes":{},"fails":{},"sources":[)"), evidence.passes, evidence.fails);
    for (const char *comma = ""; const tg_str source : evidence.sources)
        append_json_string(out += std::exchange(comma, ","), {source.data, source.size});
    out += fmt::format(FMT_COMPILE(R"(],"first_unix":{},"last_unix":{},"suspected":{},"detail":)"),
                       evidence.first_unix, evidence.last_unix, evidence.suspected);
    append_json_string(out, evidence.detail);
    out += '}';
}

// Written directly: as a Json value, a large journal's flakes would take longer than detecting them.
std::string flakes_json(const Flakes &flakes, const Quarantine &quarantine, int64_t now_unix) {
    constexpr size_t usual_evidence_size = 512;
    std::string out = R"({"flakes":[)";
    out.reserve(flakes.order.size() * usual_evidence_size);
    for (const char *comma = ""; const Flake &flake : flakes.tests) {
        append_json_string(out.append(std::exchange(comma, ",")).append(R"({"package":)"), flake.package);
        append_json_string(out += R"(,"test":)", flake.test);
        out += fmt::format(FMT_COMPILE(R"(,"suspected":{},"quarantined":{},"evidence":[)"), flake.suspected,
                           is_quarantined(flake, quarantine, now_unix));
        for (const char *inner = ""; const Evidence *evidence : flake.evidence)
            append_evidence(out += std::exchange(inner, ","), *evidence);
        out += "]}";
    }
    out += fmt::format("],\"malformed_lines\":{}}}\n", flakes.malformed);
    return out;
}

std::string add_command(const Flake &flake) {
    const std::string names = shell_quote(flake.package) + " " + shell_quote(flake.test);
    const bool looks_like_a_flag = flake.package.starts_with('-') || flake.test.starts_with('-');
    return "truegreen quarantine add " +
           printable(looks_like_a_flag ? "--expires 14d -- " + names : names + " --expires 14d");
}

struct Listed {
    const Flake *flake;
    enum class State { flaky, suspected, quarantined } state;
};

// The ones that need attention come first. A test that fails when its subtest does comes after it, so
// that the advice names the narrower entry.
std::vector<Listed> by_urgency(const Flakes &flakes, const Quarantine &quarantine, int64_t now_unix) {
    using enum Listed::State;
    std::vector<Listed> list;
    for (const Flake &flake : flakes.tests)
        list.push_back({&flake, is_quarantined(flake, quarantine, now_unix) ? quarantined
                                : flake.suspected                           ? suspected
                                                                            : flaky});
    std::ranges::stable_sort(list, {}, [](const Listed &one) {
        return std::tuple(one.state, -one.flake->fails, -std::ranges::count(one.flake->test, '/'));
    });
    return list;
}

std::string flakes_text(const Flakes &flakes, const Quarantine &quarantine, int64_t now_unix) {
    using enum Listed::State;
    constexpr size_t most_shown = 50;
    constexpr std::array state_words{"flaky", "suspected", "quarantined"};
    if (flakes.tests.empty())
        return "No flakes: no test has both passed and failed at one fingerprint.\n"
               "Each 'truegreen run -- COMMAND' adds evidence.\n";
    const std::vector<Listed> list = by_urgency(flakes, quarantine, now_unix);
    std::vector<Strings> rows{{"STATE", "FAILS", "PASSES", "LAST SEEN", "PACKAGE", "TEST"}};
    for (const auto &[flake, state] : std::span(list).first(std::min(list.size(), most_shown)))
        rows.push_back({state_words.at(static_cast<size_t>(state)), std::to_string(flake->fails),
                        std::to_string(flake->passes), format_date(flake->last_unix),
                        printable(flake->package), printable(flake->test)});
    std::string text = table(rows);
    if (list.size() > most_shown)
        text += fmt::format("and {} more\n", list.size() - most_shown);
    text += fmt::format(
        "\n{}, {} quarantined. 'truegreen flakes --json' has the evidence and failure output.\n",
        count_of(list.size(), "flaky test"), std::ranges::count(list, quarantined, &Listed::state));
    if (std::ranges::count(list, suspected, &Listed::state) > 0)
        text +=
            "A suspected test passed and failed only in different work trees. If it reads files outside its\n"
            "package, name them with --input; otherwise run it again to settle it.\n";
    if (list.front().state == flaky)
        text += fmt::format("Fix a flaky test, or keep it from failing the gate meanwhile:\n  {}\n",
                            add_command(*list.front().flake));
    return text;
}

std::string quarantine_json(const Quarantine &quarantine, int64_t now_unix) {
    Json tests = Json::array();
    for (const QuarantineEntry &entry : quarantine.entries()) {
        Json variant = Json::object();
        for (const auto &[key, value] : entry.variant)
            variant.set(key, value);
        Json test = Json::object();
        test.set("package", entry.package).set("test", entry.test).set("note", entry.note);
        test.set("owner", entry.owner).set("ticket", entry.ticket).set("variant", std::move(variant));
        test.set("added_unix", Json::integer(entry.added_unix))
            .set("expires_unix", Json::integer(entry.expires_unix));
        test.set("expired", Json::boolean(entry.has_expired(now_unix)));
        tests.push(std::move(test));
    }
    Json blocked = Json::object();
    for (const auto &[package, names] : quarantine.blocked(now_unix))
        blocked.set(package, Json::texts(names));
    return Json::object().set("tests", std::move(tests)).set("blocked", std::move(blocked)).dump() + "\n";
}

std::string quarantine_text(const Quarantine &quarantine, int64_t now_unix) {
    if (quarantine.entries().empty())
        return "The quarantine is empty. 'truegreen flakes' lists the candidates.\n";
    std::vector<Strings> rows{{"PACKAGE", "TEST", "EXPIRES", "VARIANT", "OWNER", "TICKET", "NOTE"}};
    size_t expired = 0;
    for (const QuarantineEntry &entry : quarantine.entries()) {
        const bool has_expired = entry.has_expired(now_unix);
        const std::string date = entry.expires_unix == 0 ? "never" : format_date(entry.expires_unix);
        Strings &row = rows.emplace_back(
            Strings{entry.package, entry.test, has_expired ? date + " (expired)" : date,
                    join(spell_labels(entry.variant), " "), entry.owner, entry.ticket, entry.note});
        for (std::string &cell : row)
            cell = cell.empty() ? "-" : printable(cell);
        expired += has_expired ? 1 : 0;
    }
    return table(rows) +
           (expired == 0
                ? ""
                : "\nAn expired entry excuses nothing. Remove it, or add it again with --expires.\n");
}

} // namespace

std::string render(const Flakes &flakes, const Quarantine &quarantine, tg_format format, int64_t now_unix) {
    if (wants_json(format))
        return flakes_json(flakes, quarantine, now_unix);
    std::string text = flakes_text(flakes, quarantine, now_unix);
    if (flakes.malformed > 0)
        text += fmt::format("Skipped {} in the journal; 'truegreen journal compact' drops such lines.\n",
                            count_of(flakes.malformed, "malformed line"));
    return text;
}

std::string render(const Quarantine &quarantine, tg_format format, int64_t now_unix) {
    return wants_json(format) ? quarantine_json(quarantine, now_unix) : quarantine_text(quarantine, now_unix);
}

} // namespace tg
