// The journal's files, and the protocol that makes an append all or nothing.
#pragma once

#include <span>

#include "base/files.h"
#include "flake/journal_header.h"
#include "flake/line_reader.h"
#include "flake/row_decoder.h"
#include "flake/row_writer.h"

namespace tg {

uint64_t file_size(int fd, std::string_view name);

// Visits each row that is evidence, and returns how many lines were malformed.
template <typename Visit>
uint64_t scan_rows(const Extent &extent, Cancel *cancel, Visit &&visit) {
    LineReader lines(extent, cancel);
    RowDecoder decoder;
    uint64_t malformed = 0;
    while (const std::optional<std::string_view> line = lines.next()) {
        const Row *row = decoder.decode(*line);
        if (row == nullptr)
            malformed += line->empty() ? 0 : 1;
        else if (row->outcome != TG_OUTCOME_SKIP)
            visit(*row);
    }
    return malformed;
}

// The rows that were acknowledged at one moment. They stay readable with no lock held: writers only add
// after them, or put a new file in this one's place.
class JournalView {
public:
    // Creates nothing. A journal that does not exist is empty.
    explicit JournalView(const Path &directory);

    Extent rows() const { return {file_.get(), path_.native(), begin_, end_}; }
    const std::string &origin() const { return header_.origin; }

private:
    friend class JournalWriter;
    JournalView(Path path, Fd file);
    void locate_rows();

    Path path_;
    Fd file_;
    JournalHeader header_;
    bool header_is_intact_ = false;
    uint64_t begin_ = 0;
    uint64_t end_ = 0;
};

// Holds the journal's lock. What is added counts only once it is committed: otherwise this undoes it, or
// the next writer does if this process dies.
class JournalWriter {
public:
    explicit JournalWriter(const Path &directory);
    JournalWriter(const JournalWriter &) = delete;
    JournalWriter &operator=(const JournalWriter &) = delete;
    ~JournalWriter();

    const JournalView &committed() const { return view_; }
    bool has_receipt(std::span<const Digest> receipts) const;
    DigestIndex receipts() const;

    void add(const Row &row) { rows_.add(row); }
    void discard();
    // True when it is now this caller's turn to compact.
    bool commit(std::span<const Digest> receipts);

    // Puts other rows in place of all the committed ones, atomically.
    void replace(const std::function<void(RowWriter &)> &produce);
    void compact_after_growing(uint64_t factor);

private:
    Path receipts_path() const;
    void begin();
    void append(std::string_view bytes);
    void write_header(const JournalHeader &header);
    void replace_bytes(const std::function<void(const ByteSink &)> &produce);

    FileLock lock_;
    JournalView view_;
    Fd receipts_;
    RowWriter rows_;
    uint64_t appended_ = 0;
};

} // namespace tg
