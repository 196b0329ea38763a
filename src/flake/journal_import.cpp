#include <algorithm>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"
#include "flake/compaction.h"

namespace tg {
namespace {

// A pipe is drained before the lock is taken, since its writer may be slow or may need the lock itself.
Fd open_seekable(const Path &path, Cancel *cancel) {
    Fd file = open_file(path, O_RDONLY);
    struct stat status {};
    if (fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode))
        return file;
    const Path spool_path = std::filesystem::temp_directory_path();
    Fd spool = open_file(TempDirectory().path() / "import", O_RDWR | O_CREAT | O_EXCL, 0600);
    size_t line_size = 0;
    read_chunks(file.get(), path.native(), [&](std::string_view chunk) {
        checkpoint(cancel);
        line_size = contains(chunk, "\n") ? 0 : line_size + chunk.size();
        if (line_size > longest_line)
            fail(TG_ERROR_LIMIT, "{} has a line longer than the limit of {} bytes", path.native(),
                 longest_line);
        write_all(spool.get(), chunk, spool_path.native());
    });
    return spool;
}

// How many observations of each kind the journal holds from each origin. An origin's counts only grow, so
// whatever an export has beyond them is new, however either side has compacted since.
class Holdings {
public:
    Holdings(const Extent &rows, Cancel *cancel) {
        scan_rows(rows, cancel, [&](const Row &row) { counts_[kind_of(row)] += row.times; });
    }

    // How many of the row's observations are held already. Each held one answers for one only.
    int64_t match(const Row &row) {
        int64_t *held = counts_.find(kind_of(row));
        const int64_t matched = held != nullptr ? std::min(*held, row.times) : 0;
        if (held != nullptr)
            *held -= matched;
        return matched;
    }

private:
    // Compaction may forget a pass's tree.
    static Digest kind_of(const Row &row) {
        return digest_of({row.origin, row.package, row.test, row.fingerprint, verdict_word(row.outcome),
                          row.source, row.passed() ? "" : row.tree});
    }

    DigestMap<int64_t> counts_;
};

class Import {
public:
    Import(const Path &file, const Path &directory, Cancel *cancel)
        : file_(file), directory_(directory), cancel_(cancel) {}

    void read_line(std::string_view line) {
        ++line_number_;
        consume(line, "\xef\xbb\xbf");
        line = line.starts_with('{') && line.ends_with('}') ? line : trim(line);
        if (line.empty())
            return;
        if (const Row *row = decoder_.decode(line)) {
            take(*row, line);
        } else if (const auto header = JournalHeader::decode(line, file_.native())) {
            file_origin_ = header->origin;
        } else if (totals_.malformed++ == 0) {
            const bool is_utf16 = line.starts_with("\xff\xfe") || line.starts_with("\xfe\xff");
            first_fault_ = fmt::format("line {}: {}", line_number_,
                                       is_utf16 ? "it is UTF-16; save the file as UTF-8" : decoder_.fault());
        }
    }

    JournalTotals finish() {
        if (totals_.malformed > 0 && !writer_ && totals_.skips == 0)
            fail(TG_ERROR_FORMAT, "{} holds no observation as a JSON line ({})", file_.native(),
                 first_fault_);
        if (writer_ && totals_.observations > 0)
            commit_and_tidy(*writer_, {&receipt_, 1}, cancel_);
        return totals_;
    }

private:
    void take(const Row &row, std::string_view line) {
        if (row.outcome == TG_OUTCOME_SKIP) {
            ++totals_.skips;
            return;
        }
        if (!writer_)
            receipts_ = writer_.emplace(directory_).receipts();
        add_what_is_new(*writer_, row);
        // Each line's receipt covers the file up to it, so a file that has grown adds only its new lines.
        receipt_ = digest_of({bytes_of(receipt_), file_origin_, line});
        if (receipts_.find(receipt_)) {
            writer_->discard();
            totals_.duplicates += std::exchange(totals_.observations, 0);
        }
    }

    void add_what_is_new(JournalWriter &writer, Row row) {
        if (row.origin.empty())
            row.origin = file_origin_;
        if (!row.origin.empty()) {
            if (row.origin == writer.committed().origin())
                row.origin = {};
            if (!holdings_)
                holdings_.emplace(writer.committed().rows(), cancel_);
            const int64_t held = holdings_->match(row);
            totals_.duplicates += held;
            if (held == row.times)
                return;
            row.duration_us -= row.duration_us / row.times * held;
            row.times -= held;
        }
        writer.add(row);
        totals_.observations += row.times;
    }

    const Path &file_;
    const Path &directory_;
    Cancel *cancel_;
    RowDecoder decoder_;
    std::optional<JournalWriter> writer_;
    std::optional<Holdings> holdings_;
    DigestIndex receipts_;
    Digest receipt_;
    std::string file_origin_; // if the file is itself a journal
    uint64_t line_number_ = 0;
    std::string first_fault_;
    JournalTotals totals_;
};

} // namespace

JournalTotals Journal::import_file(const Path &file, Cancel *cancel) {
    const Fd input = open_seekable(file, cancel);
    LineReader lines({input.get(), file.native(), 0, file_size(input.get(), file.native())}, cancel);
    Import importer(file, directory_, cancel);
    while (const std::optional<std::string_view> line = lines.next())
        importer.read_line(*line);
    return importer.finish();
}

} // namespace tg
