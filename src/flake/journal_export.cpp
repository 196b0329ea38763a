#include "base/error.h"
#include "base/text.h"
#include "flake/journal.h"
#include "flake/journal_file.h"

namespace tg {

// Merged rows are counted out again, so that a consumer who counts lines is right.
JournalTotals Journal::export_lines(const ByteSink &sink, bool with_details, Cancel *cancel) const {
    const JournalView view(directory_);
    RowWriter writer([&](std::string_view bytes) {
        checkpoint(cancel);
        sink(bytes);
    });
    JournalTotals totals;
    totals.malformed = scan_rows(view.rows(), cancel, [&](Row row) {
        if (row.origin.empty())
            row.origin = view.origin();
        if (!with_details)
            row.detail = {};
        for (int64_t i = 0; i < row.times; ++i)
            writer.add(row.nth(i));
        totals.observations += row.times;
    });
    writer.flush();
    return totals;
}

JournalTotals Journal::export_file(const Path &file, bool with_details, Cancel *cancel) const {
    std::error_code missing;
    if (file.empty() ||
        std::filesystem::equivalent(std::filesystem::absolute(file).parent_path(), directory_, missing))
        fail(TG_ERROR_ARGUMENT, "cannot export to '{}': name a file outside the journal's directory",
             file.native());
    JournalTotals totals;
    const auto produce = [&](const ByteSink &sink) { totals = export_lines(sink, with_details, cancel); };
    replace_file(file, produce, 0600);
    return totals;
}

JournalTotals Journal::export_to(int fd, tg_format format, bool with_details, Cancel *cancel) const {
    const auto write = [fd](std::string_view bytes) { write_all(fd, bytes, "the export"); };
    if (format == TG_FORMAT_TEXT)
        return export_lines(write, with_details, cancel);
    if (format != TG_FORMAT_JSON)
        fail(TG_ERROR_ARGUMENT, "a journal exports as text, which is JSON lines, or as one JSON document");
    std::string_view before = R"({"observations":[)";
    const auto write_items = [&](std::string_view lines) {
        std::string items;
        for (const std::string_view line : split(lines.substr(0, lines.size() - 1), '\n'))
            items.append(std::exchange(before, ",\n")).append(line);
        write(items);
    };
    const JournalTotals totals = export_lines(write_items, with_details, cancel);
    write(fmt::format("{}]}}\n", totals.observations == 0 ? before : ""));
    return totals;
}

} // namespace tg
