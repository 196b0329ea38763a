#include "base/files.h"

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"

namespace tg {
namespace {

// Keeps the signals that a failed write raises away from the host, in this thread only.
class WriteSignalsHeld {
public:
    WriteSignalsHeld() {
        sigemptyset(&held_);
        sigaddset(&held_, SIGPIPE);
        sigaddset(&held_, SIGXFSZ);
        pthread_sigmask(SIG_BLOCK, &held_, &previous_);
    }
    WriteSignalsHeld(const WriteSignalsHeld &) = delete;
    WriteSignalsHeld &operator=(const WriteSignalsHeld &) = delete;
    ~WriteSignalsHeld() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

    void discard_pending() const {
        const timespec no_wait{};
        sigtimedwait(&held_, nullptr, &no_wait);
    }

private:
    sigset_t held_{};
    sigset_t previous_{};
};

std::string read_limited(const Fd &file, const Path &path, size_t limit) {
    std::string bytes;
    read_chunks(file.get(), path.native(), [&](std::string_view chunk) {
        if (bytes.size() + chunk.size() > limit)
            fail(TG_ERROR_LIMIT, "{} is larger than the limit of {} bytes", path.native(), limit);
        bytes += chunk;
    });
    return bytes;
}

void write_replacement(const Fd &file, const Path &target,
                       const std::function<void(const ByteSink &)> &produce) {
    produce([&](std::string_view bytes) { write_all(file.get(), bytes, target.native()); });
    if (fsync(file.get()) != 0 && errno != EINVAL)
        fail_errno("write", target.native());
}

} // namespace

void Fd::close() {
    if (fd_ >= 0)
        ::close(std::exchange(fd_, -1));
}

Fd open_file(const Path &path, int flags, mode_t mode) {
    Fd file(static_cast<int>(TEMP_FAILURE_RETRY(open(path.c_str(), flags | O_CLOEXEC, mode))));
    if (!file)
        fail_errno("open", path.native());
    return file;
}

void read_chunks(int fd, std::string_view name, const ByteSink &sink) {
    constexpr size_t capacity = size_t{256} << 10;
    const auto buffer = std::make_unique_for_overwrite<char[]>(capacity);
    while (const ssize_t size = TEMP_FAILURE_RETRY(read(fd, buffer.get(), capacity))) {
        if (size < 0)
            fail_errno("read", name);
        sink({buffer.get(), static_cast<size_t>(size)});
    }
}

std::string read_file(const Path &path, size_t limit) {
    return read_limited(open_file(path, O_RDONLY), path, limit);
}

std::optional<std::string> read_file_if_present(const Path &path, size_t limit) {
    const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (file)
        return read_limited(file, path, limit);
    if (errno != ENOENT && errno != ENOTDIR)
        fail_errno("open", path.native());
    return std::nullopt;
}

void write_all(int fd, std::string_view bytes, std::string_view name) {
    const WriteSignalsHeld signals;
    while (!bytes.empty()) {
        const ssize_t written = TEMP_FAILURE_RETRY(write(fd, bytes.data(), bytes.size()));
        const int cause = errno;
        if (written >= 0) {
            bytes.remove_prefix(written);
        } else if (cause == EAGAIN) {
            pollfd writable{fd, POLLOUT, 0};
            poll(&writable, 1, -1);
        } else {
            signals.discard_pending();
            fail_errno("write", name, cause);
        }
    }
}

void replace_file(const Path &path, const std::function<void(const ByteSink &)> &produce, mode_t mode) {
    struct stat old {};
    const bool exists = stat(path.c_str(), &old) == 0;
    // A pipe or a device, such as /dev/stdout, is written to and never renamed over.
    if (exists && !S_ISREG(old.st_mode))
        return write_replacement(open_file(path, O_WRONLY), path, produce);

    const Path target = exists ? std::filesystem::canonical(path) : std::filesystem::absolute(path);
    const Path draft = fmt::format("{}.{}.tmp", target.native(), random_digest().hex().substr(0, 12));
    const Fd file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (!file)
        fail_errno("write", path.native());
    try {
        if (exists)
            fchmod(file.get(), old.st_mode & 0777);
        write_replacement(file, path, produce);
        if (rename(draft.c_str(), target.c_str()) != 0)
            fail_errno("replace", path.native());
    } catch (...) {
        unlink(draft.c_str());
        throw;
    }
    if (const Fd parent{open(target.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)})
        fsync(parent.get());
}

void replace_file(const Path &path, std::string_view bytes, mode_t mode) {
    replace_file(
        path, [&](const ByteSink &write) { write(bytes); }, mode);
}

void make_directories(const Path &path, mode_t mode) {
    std::error_code ignored;
    if (path.empty() || std::filesystem::is_directory(path, ignored))
        return;
    make_directories(path.parent_path(), mode);
    if (mkdir(path.c_str(), mode) != 0 && errno != EEXIST)
        fail_errno("create the directory", path.native());
}

TempDirectory::TempDirectory() {
    std::string name = std::filesystem::absolute(std::filesystem::temp_directory_path() / "truegreen-XXXXXX");
    if (mkdtemp(name.data()) == nullptr)
        fail_errno("create the directory", name);
    path_ = name;
}

TempDirectory::~TempDirectory() {
    try {
        std::filesystem::remove_all(path_);
    } catch (const std::exception &) {
        // Leftover scratch files are not worth a failure.
    }
}

FileLock::FileLock(Fd file, Mode mode, std::string_view name) : file_(std::move(file)) {
    if (TEMP_FAILURE_RETRY(flock(file_.get(), mode == Mode::shared ? LOCK_SH : LOCK_EX)) != 0)
        fail_errno("lock", name);
}

// Closing is not enough: a child that another thread forked may share the descriptor.
FileLock::~FileLock() {
    flock(file_.get(), LOCK_UN);
}

} // namespace tg
