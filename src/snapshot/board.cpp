// Each line is "VERB GUARD REST". A guard holds a lock on the byte at its own number for as long as it lives.
#include "snapshot/board.h"

#include <algorithm>
#include <charconv>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/process.h"
#include "snapshot/format.h"
#include "snapshot/store.h"

namespace tg::snapshot {
namespace {

constexpr int board_version = 1;

enum Verb : char { ready = 'o', runs = '+', waits = '-', ends = 'x' };

Path board_path(const Path &store, const Scope &scope) {
    Hasher hasher;
    for (const Strings *list : {&scope.domains, &scope.required, &scope.paths, &scope.ignore, &scope.watch})
        hasher.field(join(*list, "\n"));
    hasher.field(fmt::format("{} {}", scope.sha256, geteuid()));
    return store / fmt::format("guards-{}-{}.log", board_version, hasher.digest().hex());
}

struct flock lock_on(off_t start, off_t length) {
    struct flock lock {};
    lock.l_type = F_WRLCK;
    lock.l_start = start;
    lock.l_len = length;
    return lock;
}

std::string marker_of(int64_t guard) {
    return fmt::format("TRUEGREEN_GUARD_{}", guard);
}

} // namespace

Board::Board(const Path &store, const Scope &scope, Spans &spans)
    : path_(board_path(store, scope)), original_path_(path_.native() + ".json.gz"), spans_(spans),
      id_(static_cast<int64_t>(random_digest().low >> 2)) {
    prepare_store(store);
    // The last guard to leave deletes the file, and may do so just as we open it.
    for (struct stat info{}; info.st_nlink == 0;) {
        file_ = open_file(path_, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW, 0600);
        struct flock lock = lock_on(id_, 1);
        if (TEMP_FAILURE_RETRY(fcntl(file_.get(), F_OFD_SETLKW, &lock)) != 0 ||
            fstat(file_.get(), &info) != 0)
            fail_errno("lock", path_.native());
        if (info.st_uid != geteuid())
            fail(TG_ERROR_IO, "refusing to use {}: another user owns it", path_.native());
    }
    // Guards that crashed may have left one behind.
    if (struct flock all = lock_on(0, 0); fcntl(file_.get(), F_OFD_GETLK, &all) == 0 && all.l_type == F_UNLCK)
        unlink(original_path_.c_str());
    // What ended before now is no suspect.
    read();
}

Board::~Board() {
    if (struct flock all = lock_on(0, 0); fcntl(file_.get(), F_OFD_SETLK, &all) == 0) {
        unlink(original_path_.c_str());
        unlink(path_.c_str());
    }
    // Closing is not enough: a forked child may share the descriptor.
    struct flock release = lock_on(0, 0);
    release.l_type = F_UNLCK;
    fcntl(file_.get(), F_OFD_SETLK, &release);
}

std::string Board::marker() const {
    return marker_of(id_);
}

void Board::post(char verb, std::string_view rest) {
    write_all(file_.get(), fmt::format("{} {} {}\n", verb, id_, rest), path_.native());
}

SpanIds Board::post_ready() {
    post(ready, "");
    SpanIds ran = read();
    started_late_ = !ran.empty() ||
                    std::ranges::any_of(peers_, [](const auto &peer) { return !peer.second.open.empty(); });
    return ran;
}

void Board::post_running(const SpanIds &running) {
    for (const SpanId span : running)
        if (!posted_.contains(span))
            post(runs, fmt::format("{} {}", span, spans_[span].title));
    for (const SpanId span : posted_)
        if (!running.contains(span))
            post(waits, std::to_string(span));
    posted_ = running;
}

void Board::post_end(SpanId span) {
    post(ends, std::to_string(span));
}

void Board::share_original(const Snapshot &first) {
    if (started_late_ || peers_.empty() || std::exchange(has_shared_, true) ||
        access(original_path_.c_str(), F_OK) == 0)
        return;
    Snapshot shared = first;
    for (auto &[name, domain] : shared.domains)
        std::erase_if(domain.items, [](const Item &item) { return item.local; });
    replace_file(original_path_, encode(shared), 0600);
}

const Snapshot *Board::original() {
    if (started_late_ && !original_)
        if (const std::optional<std::string> bytes = read_file_if_present(original_path_, size_limit))
            original_ = decode(*bytes, original_path_.native());
    return original_ ? &*original_ : nullptr;
}

SpanIds Board::read() {
    ++readings_;
    SpanIds ran = running_;
    std::string text;
    lseek(file_.get(), offset_, SEEK_SET);
    read_chunks(file_.get(), path_.native(), [&](std::string_view chunk) { text += chunk; });
    text.resize(text.rfind('\n') + 1);
    offset_ += std::ssize(text);
    for (const std::string_view line : split(text, '\n'))
        take_line(line, ran);

    for (auto peer = peers_.begin(); peer != peers_.end();) {
        // Lines that a guard wrote just before it left are still to be read.
        struct stat info {};
        const bool is_gone =
            !is_alive(peer->first) && fstat(file_.get(), &info) == 0 && info.st_size == offset_;
        if (is_gone)
            for (const auto &[number, span] : peer->second.open)
                end_span(span);
        peer = is_gone ? peers_.erase(peer) : std::next(peer);
    }
    return ran;
}

void Board::take_line(std::string_view line, SpanIds &ran) {
    int64_t guard = 0;
    const char *number_end =
        line.size() < 4 ? line.end() : std::from_chars(line.begin() + 2, line.end(), guard).ptr;
    if (number_end == line.end())
        return;
    const std::string_view rest(number_end + 1, line.end());
    // A guard whose test started this process is not running beside it.
    if (line[0] == ready && guard != id_ && environment_value(marker_of(guard).c_str()).empty())
        peers_.emplace(guard, Peer{readings_});
    const auto found = peers_.find(guard);
    if (found == peers_.end())
        return;

    Peer &peer = found->second;
    const std::string_view number = rest.substr(0, rest.find(' '));
    auto open = peer.open.find(number);
    if (line[0] == runs) {
        if (open == peer.open.end()) {
            const Span span{.title = std::string(trim(rest.substr(number.size()))),
                            .known_since = peer.known_since};
            open = peer.open.emplace(number, spans_.add(span)).first;
        }
        running_.insert(open->second);
        ran.insert(open->second);
    } else if (line[0] == waits && open != peer.open.end()) {
        running_.erase(open->second);
    } else if (line[0] == ends && open != peer.open.end()) {
        end_span(open->second);
        peer.open.erase(open);
    }
}

void Board::end_span(SpanId span) {
    running_.erase(span);
    ended_.insert(span);
}

void Board::apply_ends() {
    for (const SpanId span : std::exchange(ended_, {}))
        spans_[span].has_ended = true;
}

bool Board::is_alive(int64_t guard) const {
    struct flock lock = lock_on(guard, 1);
    return fcntl(file_.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

} // namespace tg::snapshot
