#include "results/reader.h"

#include <algorithm>
#include <fcntl.h>
#include <set>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "results/pytest_events.h"
#include "results/stream_reader.h"

namespace tg {
namespace {

constexpr std::string_view standard_input = "/dev/stdin";

// The files read so far.
struct Seen {
    std::set<Digest> contents;
    std::set<off_t> sizes;
};

Digest hash_file(int fd, std::string_view name) {
    Hasher hasher;
    const off_t start = lseek(fd, 0, SEEK_CUR);
    read_chunks(fd, name, [&](std::string_view bytes) { hasher.bytes(bytes); });
    if (lseek(fd, start, SEEK_SET) < 0)
        fail_errno("read", name);
    return hasher.digest();
}

void read_report(const Path &path, const ReadSettings &settings, ReportBuilder &builder, Seen &seen) {
    const bool is_input = path == standard_input;
    const std::string name = is_input ? "standard input" : path.string();
    const Fd file = is_input ? Fd() : open_file(settings.directory / path, O_RDONLY);
    const Path located =
        is_input ? Path() : std::filesystem::absolute(settings.directory / path).lexically_normal();
    const int fd = is_input ? STDIN_FILENO : file.get();
    struct stat info {};
    if (fstat(fd, &info) != 0)
        fail_errno("read", name);
    if (S_ISREG(info.st_mode)) {
        Report &report = builder.report;
        report.modified_ns =
            std::max<int64_t>(report.modified_ns, info.st_mtim.tv_sec * 1'000'000'000 + info.st_mtim.tv_nsec);
        if (!is_input)
            report.files.push_back(located);
        if (!seen.sizes.insert(info.st_size).second && seen.contents.contains(hash_file(fd, name)))
            return;
    }

    const size_t recognitions = builder.recognitions;
    StreamReader stream(builder, settings, located);
    Hasher hasher;
    bool is_empty = true;
    read_chunks(fd, name, [&](std::string_view bytes) {
        checkpoint(settings.cancel, bytes.size());
        is_empty = is_empty && trim(bytes).empty();
        hasher.bytes(bytes);
        stream.feed(bytes);
    });
    stream.finish();
    if (is_empty)
        fail(TG_ERROR_FORMAT,
             "cannot read {}: it is empty, so the run may have ended before it wrote its report", name);
    if (!stream.refusal().empty())
        fail(TG_ERROR_LIMIT, "cannot read {}: {}", name, stream.refusal());
    if (builder.recognitions == recognitions)
        fail_unrecognised(name);
    seen.contents.insert(hasher.digest());
}

} // namespace

void fail_unrecognised(std::string_view name) {
    fail(TG_ERROR_FORMAT,
         "cannot read {}: it holds no test results in a known format "
         "(go test, JUnit XML, TAP, cargo test or Meson's testlog.json)",
         name);
}

struct ReportReader::State {
    explicit State(ReadSettings given) : settings(std::move(given)), stream(builder, settings) {}

    ReadSettings settings;
    ReportBuilder builder;
    StreamReader stream;
    Hasher hasher;
    bool is_fresh = true;
    std::optional<std::string> pytest_events;
};

ReportReader::ReportReader(ReadSettings settings) : state_(std::make_unique<State>(std::move(settings))) {}

ReportReader::~ReportReader() = default;

void ReportReader::feed(std::string_view bytes) {
    if (std::exchange(state_->is_fresh, false) && bytes.starts_with(pytest_events_start))
        state_->pytest_events.emplace();
    if (state_->pytest_events) {
        *state_->pytest_events += bytes;
        return;
    }
    state_->hasher.bytes(bytes);
    state_->stream.feed(bytes);
}

Report ReportReader::finish() {
    // The reader starts afresh, so that a second call is harmless.
    const auto state = std::exchange(state_, std::make_unique<State>(state_->settings));
    if (state->pytest_events)
        return read_pytest_events(*state->pytest_events).report;
    state->stream.finish();
    state->builder.report.content = state->hasher.digest();
    return std::move(state->builder.report);
}

Report read_reports(const std::vector<Path> &paths, const ReadSettings &settings) {
    ReportBuilder builder;
    Seen seen;
    for (const Path &path : paths)
        read_report(path, settings, builder, seen);
    Hasher all;
    for (const Digest &content : seen.contents)
        all.field(content);
    builder.report.content = seen.contents.size() == 1 ? *seen.contents.begin() : all.digest();
    return std::move(builder.report);
}

} // namespace tg
