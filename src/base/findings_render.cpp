#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/findings.h"
#include "base/json.h"

namespace tg {
namespace {

// A person reads the first findings; JSON holds them all.
constexpr size_t most_shown = 50;

std::string_view name_of(tg_verdict verdict) {
    return std::array{"unjudged", "green", "red", "waiting"}.at(verdict);
}

std::string_view name_of(tg_severity severity) {
    return std::array{"note", "warning", "error"}.at(severity);
}

std::string tally(const Findings &findings) {
    Strings parts;
    for (const auto &[name, value] : findings.counters)
        if (value != 0)
            parts.push_back(fmt::format("{} {}", value, name));
    std::string text = parts.empty() ? "" : fmt::format(" ({})", join(parts, ", "));
    if (findings.report_only && findings.verdict != TG_VERDICT_GREEN)
        text += ", reported only";
    return text;
}

std::string explanation(const Finding &finding) {
    if (finding.accepted.empty())
        return finding.message;
    return fmt::format("{} (accepted: {})", finding.message, finding.accepted);
}

std::string indented(std::string_view block, std::string_view margin) {
    std::string text;
    if (!trim(block).empty())
        for (const std::string_view line : split(block.substr(0, block.find_last_not_of('\n') + 1), '\n'))
            text += fmt::format("{}{}\n", margin, printable(line));
    return text;
}

std::string as_text(const Findings &findings) {
    std::string text;
    for (size_t i = 0; i < std::min(findings.items.size(), most_shown); ++i) {
        const Finding &finding = findings.items[i];
        text +=
            fmt::format("{}: {}: {}\n", name_of(finding.severity), finding.kind, printable(finding.subject));
        text += indented(explanation(finding), "    ");
        text += indented(finding.diff, "    ") + indented(finding.detail, "    | ");
        text += indented(finding.advice, "    next: ");
    }
    if (findings.items.size() > most_shown)
        text += fmt::format("... and {} more; --json lists them all\n", findings.items.size() - most_shown);
    return text + fmt::format("truegreen: {}{}\n", name_of(findings.verdict), tally(findings));
}

std::string escaped(std::string_view bytes) {
    std::string text;
    for (const char c : printable(bytes)) {
        if (c == '<' || c == '>' || c == '&') {
            text += fmt::format("&#{};", static_cast<int>(c));
            continue;
        }
        if (contains("\\`*_[]()#|~!$@:.", {&c, 1}))
            text += '\\';
        text += c;
    }
    return text;
}

std::string as_markdown(const Findings &findings) {
    std::string text = fmt::format("### truegreen: {}{}\n\n", name_of(findings.verdict), tally(findings));
    for (size_t i = 0; i < std::min(findings.items.size(), most_shown); ++i) {
        const Finding &finding = findings.items[i];
        text += fmt::format("- **{}: {}** {}\n\n  {}\n\n", name_of(finding.severity), finding.kind,
                            escaped(finding.subject), escaped(explanation(finding)));
        if (const std::string block = indented(finding.diff + finding.detail, "      "); !block.empty())
            text += block + "\n";
        if (!finding.advice.empty())
            text += fmt::format("  Next: {}\n\n", escaped(finding.advice));
    }
    if (findings.items.size() > most_shown)
        text += fmt::format("... and {} more.\n\n", findings.items.size() - most_shown);
    return text;
}

std::string as_json(const Findings &findings) {
    Json items = Json::array();
    for (const Finding &finding : findings.items) {
        Json item = Json::object();
        item.set("kind", finding.kind).set("severity", name_of(finding.severity));
        item.set("subject", finding.subject).set("message", finding.message);
        for (const auto &[key, value] : {std::pair{"diff", &finding.diff},
                                         {"detail", &finding.detail},
                                         {"advice", &finding.advice},
                                         {"accepted", &finding.accepted}})
            if (!value->empty())
                item.set(key, *value);
        items.push(std::move(item));
    }
    Json document = Json::object();
    document.set("verdict", name_of(findings.verdict)).set("findings", std::move(items));
    for (const auto &[name, value] : findings.fields)
        document.set(name, value);
    for (const auto &[name, value] : findings.counters)
        document.set(name, Json::integer(value));
    if (findings.report_only)
        document.set("report_only", Json::boolean(true));
    return document.dump() + "\n";
}

} // namespace

std::string render(const Findings &findings, tg_format format) {
    switch (format) {
    case TG_FORMAT_TEXT:
        return as_text(findings);
    case TG_FORMAT_JSON:
        return as_json(findings);
    case TG_FORMAT_MARKDOWN:
        return as_markdown(findings);
    default:
        fail(TG_ERROR_ARGUMENT, "findings are rendered as text, JSON or Markdown");
    }
}

} // namespace tg
