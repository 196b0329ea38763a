#include "snapshot/report.h"

#include <algorithm>

#include "base/error.h"
#include "base/text_diff.h"

namespace tg::snapshot {
namespace {

constexpr std::string_view kind_prefix = "state-";

// Says what differs in the part that is never shown. A file's is its content's hash, then "+" and its
// xattrs'.
std::string hidden_difference(const Change &change) {
    if (!change.before || !change.after || change.before->digest == change.after->digest ||
        change.before->unreadable || change.after->unreadable)
        return "";
    if (change.domain != "files")
        return " (value differs)";
    const bool is_content = split(change.before->digest, '+')[0] != split(change.after->digest, '+')[0];
    return is_content ? " (content differs)" : " (xattrs differ)";
}

std::string content_diff(const Change &change) {
    const auto is_kept = [](const std::optional<Item> &item) { return !item || item->content; };
    if (!is_kept(change.before) || !is_kept(change.after))
        return "";
    const auto content = [](const std::optional<Item> &item) {
        return item ? std::string_view(*item->content) : "";
    };
    const std::string hunks = unified_hunks(content(change.before), content(change.after));
    return hunks.empty()
               ? ""
               : fmt::format("--- before{0}\n+++ after{0}\n{1}", printable(change.item().name), hunks);
}

std::string range(size_t lines_before, bool has_line) {
    return has_line ? std::to_string(lines_before + 1) : fmt::format("{},0", lines_before);
}

// The hunks of one domain's findings under one header, each with its message, and then the files' contents.
class DomainDiff {
public:
    void add(const Finding &finding) {
        const std::vector<std::string_view> lines = split(finding.diff, '\n');
        if (items_.empty())
            items_ = fmt::format("{}\n{}\n", lines[0], lines[1]);
        const bool has_old = !contains(lines[2], "-0,0");
        const bool has_new = !contains(lines[2], "+0,0");
        items_ += fmt::format(
            "@@ -{} +{} @@ {}{}\n", range(old_lines_, has_old), range(new_lines_, has_new),
            printable(finding.message),
            finding.accepted.empty() ? "" : fmt::format(" (accepted: {})", printable(finding.accepted)));
        old_lines_ += has_old;
        new_lines_ += has_new;
        for (size_t i = 3; i + 1 < lines.size(); ++i)
            (i < size_t{3} + has_old + has_new ? items_ : contents_) += printable(lines[i]) + "\n";
    }

    std::string text() const { return items_ + contents_; }

private:
    std::string items_;
    std::string contents_;
    size_t old_lines_ = 0;
    size_t new_lines_ = 0;
};

} // namespace

Finding describe(const Change &change, std::string_view blame) {
    std::string diff = fmt::format("--- before/{0}\n+++ after/{0}\n@@ -{1} +{2} @@\n", change.domain,
                                   range(0, change.before.has_value()), range(0, change.after.has_value()));
    if (change.before)
        diff +=
            fmt::format("-{}: {}\n", printable(change.before->subject()), printable(change.before->value));
    if (change.after)
        diff += fmt::format("+{}: {}{}\n", printable(change.after->subject()), printable(change.after->value),
                            hidden_difference(change));
    const char *verb = !change.before ? "added" : !change.after ? "removed" : "changed";
    return {.kind = std::string(kind_prefix) + change.domain,
            .subject = change.item().subject(),
            .message = blame.empty() ? verb : fmt::format("{} {}", verb, blame),
            .diff = diff + content_diff(change)};
}

void conclude_with_report(Findings &findings, const Options &options, bool judged) {
    const auto is_change = [](const Finding &finding) { return finding.kind.starts_with(kind_prefix); };
    findings.counters.emplace(findings.counters.begin(), "changed",
                              std::ranges::count_if(findings.items, is_change));
    conclude(findings, options, judged);

    std::map<std::string, DomainDiff> diffs;
    Findings rest{findings.verdict, {}, findings.counters, findings.report_only};
    for (const Finding &finding : findings.items) {
        if (is_change(finding))
            diffs[finding.kind].add(finding);
        else
            rest.add(finding);
    }
    std::string report;
    for (const auto &[kind, diff] : diffs)
        report += diff.text();
    findings.fields.emplace_back("report", report + render(rest, TG_FORMAT_TEXT));
}

} // namespace tg::snapshot
