#include <algorithm>
#include <fcntl.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/json_string.h"
#include "flake/quarantine.h"

namespace tg {
namespace {

constexpr size_t largest_file = size_t{64} << 20;

std::string encode_object(const JsonMembers &members, std::string_view indent) {
    Strings lines;
    for (const auto &[key, value] : members)
        lines.push_back(fmt::format("{}  {}: {}", indent, json_string(key), value));
    return fmt::format("{{\n{}\n{}}}", join(lines, ",\n"), indent);
}

std::string encode_entry(const QuarantineEntry &entry) {
    JsonMembers members{{"package", json_string(entry.package)}, {"test", json_string(entry.test)}};
    const auto add_text = [&](const char *key, const std::string &text) {
        if (!text.empty())
            members.emplace_back(key, json_string(text));
    };
    add_text("note", entry.note);
    if (entry.added_unix != 0)
        members.emplace_back("addedUnix", std::to_string(entry.added_unix));
    add_text("owner", entry.owner);
    add_text("ticket", entry.ticket);
    // A whole day stays a date, which a reviewer can read.
    if (entry.expires_unix % 86400 != 0)
        members.emplace_back("expiresUnix", std::to_string(entry.expires_unix));
    else if (entry.expires_unix != 0)
        add_text("expires", format_date(entry.expires_unix));
    JsonMembers labels;
    for (const auto &[key, value] : entry.variant)
        labels.emplace_back(key, json_string(value));
    if (!labels.empty())
        members.emplace_back("variant", encode_object(labels, "      "));
    members.insert(members.end(), entry.unknown.begin(), entry.unknown.end());
    return "    " + encode_object(members, "    ");
}

} // namespace

Quarantine Quarantine::load(const Path &file) {
    const std::optional<std::string> text = read_file_if_present(file, largest_file);
    std::error_code ignored;
    if (!text && std::filesystem::is_symlink(file, ignored))
        fail(TG_ERROR_IO, "cannot read the quarantine {}: it is a link to nothing", file.native());
    return text ? parse(*text, file.native()) : Quarantine();
}

std::string Quarantine::encode() const {
    Strings tests(entries_.size());
    std::ranges::transform(entries_, tests.begin(), encode_entry);
    JsonMembers members{{"version", "1"},
                        {"tests", tests.empty() ? "[]" : fmt::format("[\n{}\n  ]", join(tests, ",\n"))}};
    members.insert(members.end(), unknown_.begin(), unknown_.end());
    return encode_object(members, "") + "\n";
}

void Quarantine::save(const Path &file) const {
    const std::string text = encode();
    if (text.size() > largest_file)
        fail(TG_ERROR_LIMIT, "{} would be larger than the limit of {} bytes", file.native(), largest_file);
    make_directories(file.parent_path());
    replace_file(file, text);
}

std::unique_ptr<FileLock> lock_quarantine(const Path &file) {
    const Path directory = std::filesystem::weakly_canonical(file).parent_path();
    make_directories(directory);
    return std::make_unique<FileLock>(open_file(directory, O_RDONLY | O_DIRECTORY), FileLock::Mode::exclusive,
                                      directory.native());
}

} // namespace tg
