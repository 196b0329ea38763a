#include "flake/journal_file.h"

#include <algorithm>
#include <charconv>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "base/walk.h"

namespace tg {
namespace {

constexpr std::string_view rows_name = "journal.jsonl";
constexpr std::string_view receipts_name = "journal.receipts";
constexpr std::string_view lock_name = "journal.lock";
constexpr mode_t private_file = 0600;
constexpr uint64_t smallest_compaction = uint64_t{4} << 20;

Fd open_if_present(const Path &path) {
    Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file && errno != ENOENT)
        fail_errno("open", path.native());
    return file;
}

Fd open_for_update(const Path &path) {
    return open_file(path, O_RDWR | O_CREAT, private_file);
}

Fd create_lock(const Path &directory) {
    make_directories(directory, 0700);
    return open_for_update(directory / lock_name);
}

void write_at(const Fd &file, uint64_t offset, std::string_view bytes, const Path &path) {
    if (lseek(file.get(), static_cast<off_t>(offset), SEEK_SET) < 0)
        fail_errno("write", path.native());
    write_all(file.get(), bytes, path.native());
}

void shorten(const Fd &file, uint64_t size, const Path &path) {
    if (file_size(file.get(), path.native()) > size && ftruncate(file.get(), static_cast<off_t>(size)) != 0)
        fail_errno("shorten", path.native());
}

// What to write first at `offset`, so that a torn line before it cannot swallow the next.
std::string_view line_break_before(const Fd &file, uint64_t offset) {
    char last = '\n';
    const bool is_torn =
        offset > 0 && (pread(file.get(), &last, 1, static_cast<off_t>(offset - 1)) != 1 || last != '\n');
    return is_torn ? "\n" : "";
}

// Under the lock, any draft is what a killed compaction left.
void remove_drafts(const Path &directory) {
    std::error_code ignored;
    for (const DirectoryEntry &entry : entries_of(directory))
        if (entry.name.ends_with(".tmp") && entry.name.starts_with(rows_name))
            std::filesystem::remove(directory / entry.name, ignored);
}

} // namespace

uint64_t file_size(int fd, std::string_view name) {
    struct stat status {};
    if (fstat(fd, &status) != 0)
        fail_errno("read", name);
    return status.st_size;
}

JournalView::JournalView(const Path &directory) : path_(directory / rows_name) {
    // A writer makes the lock before the rows, so looking for the rows first leaves no gap.
    if (!open_if_present(path_))
        return;
    const Path lock_path = directory / lock_name;
    std::optional<FileLock> lock;
    if (Fd file = open_if_present(lock_path))
        lock.emplace(std::move(file), FileLock::Mode::shared, lock_path.native());
    file_ = open_file(path_, O_RDONLY);
    locate_rows();
}

JournalView::JournalView(Path path, Fd file) : path_(std::move(path)), file_(std::move(file)) {
    locate_rows();
}

void JournalView::locate_rows() {
    begin_ = 0;
    end_ = file_size(file_.get(), path_.native());
    constexpr uint64_t longest_header = 1024;
    LineReader lines({file_.get(), path_.native(), 0, std::min(end_, longest_header)}, nullptr);
    const std::optional<JournalHeader> header =
        JournalHeader::decode(lines.next().value_or(""), path_.native());
    if (!header)
        return;
    header_ = *header;
    begin_ = lines.position();
    // With another length, something else has rewritten the file, and its offsets mean nothing.
    header_is_intact_ = begin_ == header_.encode().size();
    if (!header_is_intact_ || header_.undo_rows < begin_)
        header_.undo_rows = header_.undo_receipts = 0;
    if (header_.undo_rows != 0)
        end_ = std::min(end_, header_.undo_rows);
}

JournalWriter::JournalWriter(const Path &directory)
    : lock_(create_lock(directory), FileLock::Mode::exclusive, (directory / lock_name).native()),
      view_(directory / rows_name, open_for_update(directory / rows_name)),
      receipts_(open_for_update(receipts_path())), rows_([this](std::string_view bytes) { append(bytes); }) {
    if (view_.header_is_intact_) {
        discard();
        return;
    }
    if (view_.header_.origin.empty())
        view_.header_ = {random_digest().hex(), smallest_compaction};
    if (view_.end_ == 0) {
        // Receipts for rows that are gone would refuse those rows for ever.
        shorten(receipts_, 0, receipts_path());
        try {
            write_header(view_.header_);
        } catch (const Error &) {
            shorten(view_.file_, 0, view_.path_);
            throw;
        }
        view_.locate_rows();
        return;
    }
    replace_bytes([&](const ByteSink &write) {
        if (lseek(view_.file_.get(), static_cast<off_t>(view_.begin_), SEEK_SET) < 0)
            fail_errno("read", view_.path_.native());
        read_chunks(view_.file_.get(), view_.path_.native(), write);
    });
}

JournalWriter::~JournalWriter() {
    try {
        discard();
    } catch (const std::exception &) {
        // The header still says what to undo: readers stop there, and the next writer tries again.
    }
}

Path JournalWriter::receipts_path() const {
    return view_.path_.parent_path() / receipts_name;
}

bool JournalWriter::has_receipt(std::span<const Digest> receipts) const {
    if (receipts.empty())
        return false;
    const std::string held = read_file(receipts_path());
    return std::ranges::any_of(receipts, [&](const Digest &receipt) {
        const std::string hex = receipt.hex();
        return memmem(held.data(), held.size(), hex.data(), hex.size()) != nullptr;
    });
}

DigestIndex JournalWriter::receipts() const {
    DigestIndex index;
    const std::string held = read_file(receipts_path());
    for (const std::string_view line : split(held, '\n')) {
        if (line.size() != 32)
            continue;
        Digest digest;
        std::from_chars(line.data(), line.data() + 16, digest.high, 16);
        std::from_chars(line.data() + 16, line.data() + 32, digest.low, 16);
        index.insert(digest);
    }
    return index;
}

void JournalWriter::discard() {
    rows_.discard();
    appended_ = 0;
    JournalHeader header = view_.header_;
    if (header.undo_rows == 0)
        return;
    shorten(view_.file_, std::exchange(header.undo_rows, 0), view_.path_);
    shorten(receipts_, std::exchange(header.undo_receipts, 0), receipts_path());
    write_header(header);
}

bool JournalWriter::commit(std::span<const Digest> receipts) {
    rows_.flush();
    begin();
    JournalHeader header = view_.header_;
    if (!receipts.empty()) {
        std::string lines(line_break_before(receipts_, header.undo_receipts));
        for (const Digest &receipt : receipts)
            lines += receipt.hex() + "\n";
        write_at(receipts_, header.undo_receipts, lines, receipts_path());
    }
    const uint64_t size = view_.end_ + appended_;
    const bool is_past_threshold = size >= header.compact_at;
    // A bulk load is left as it came. It has doubled the journal, so this can put off only a few turns.
    const bool is_bulk = appended_ > view_.end_;
    // The threshold moves before the compaction, so that one which fails or dies waits for a doubling too.
    if (is_past_threshold)
        header.compact_at = size * 2;
    header.undo_rows = header.undo_receipts = 0;
    write_header(header);
    view_.end_ = size;
    appended_ = 0;
    return is_past_threshold && !is_bulk;
}

void JournalWriter::replace(const std::function<void(RowWriter &)> &produce) {
    const uint64_t old_size = view_.end_;
    replace_bytes([&](const ByteSink &write) {
        RowWriter rows(write);
        produce(rows);
        rows.flush();
    });
    compact_after_growing(view_.end_ < old_size / 2 ? 2 : 4);
}

void JournalWriter::compact_after_growing(uint64_t factor) {
    JournalHeader header = view_.header_;
    header.compact_at = std::max(smallest_compaction, view_.end_ * factor);
    write_header(header);
}

void JournalWriter::begin() {
    JournalHeader header = view_.header_;
    if (header.undo_rows != 0)
        return;
    header.undo_rows = view_.end_;
    header.undo_receipts = file_size(receipts_.get(), receipts_name);
    write_header(header);
}

void JournalWriter::append(std::string_view bytes) {
    begin();
    const std::string_view opening = appended_ == 0 ? line_break_before(view_.file_, view_.end_) : "";
    for (const std::string_view piece : {opening, bytes}) {
        if (!piece.empty())
            write_at(view_.file_, view_.end_ + appended_, piece, view_.path_);
        appended_ += piece.size();
    }
}

void JournalWriter::write_header(const JournalHeader &header) {
    write_at(view_.file_, 0, header.encode(), view_.path_);
    view_.header_ = header;
}

void JournalWriter::replace_bytes(const std::function<void(const ByteSink &)> &produce) {
    remove_drafts(view_.path_.parent_path());
    const auto with_header = [&](const ByteSink &write) {
        write(view_.header_.encode());
        produce(write);
    };
    replace_file(view_.path_, with_header, private_file);
    view_.file_ = open_for_update(view_.path_);
    view_.locate_rows();
}

} // namespace tg
