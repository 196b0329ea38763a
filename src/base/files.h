#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <sys/types.h>
#include <utility>

namespace tg {

using Path = std::filesystem::path;
using ByteSink = std::function<void(std::string_view)>;

// Owns a file descriptor.
class Fd {
public:
    Fd() = default;
    explicit Fd(int fd) : fd_(fd) {}
    Fd(Fd &&other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
    Fd &operator=(Fd &&other) noexcept {
        std::swap(fd_, other.fd_);
        return *this;
    }
    ~Fd() { close(); }

    int get() const { return fd_; }
    explicit operator bool() const { return fd_ >= 0; }
    void close();

private:
    int fd_ = -1;
};

// Opens close-on-exec.
Fd open_file(const Path &path, int flags, mode_t mode = 0666);

// Reads to the end, piece by piece. `name` is for error messages.
void read_chunks(int fd, std::string_view name, const ByteSink &sink);

// Refuses a file larger than `limit` bytes.
std::string read_file(const Path &path, size_t limit = size_t{256} << 20);
std::optional<std::string> read_file_if_present(const Path &path, size_t limit = size_t{256} << 20);

// A closed pipe or a file size limit is an error here, never a signal.
void write_all(int fd, std::string_view bytes, std::string_view name);

// Readers see the old content or all of the new, after a crash too. An existing file keeps its mode,
// and a symlink keeps pointing at it.
void replace_file(const Path &path, const std::function<void(const ByteSink &)> &produce, mode_t mode = 0666);
void replace_file(const Path &path, std::string_view bytes, mode_t mode = 0666);

// Creates missing parents too, all with `mode`.
void make_directories(const Path &path, mode_t mode = 0777);

// A private scratch directory, removed with its contents.
class TempDirectory {
public:
    TempDirectory();
    TempDirectory(const TempDirectory &) = delete;
    TempDirectory &operator=(const TempDirectory &) = delete;
    ~TempDirectory();

    const Path &path() const { return path_; }

private:
    Path path_;
};

// Holds flock(2) on a file or directory. It excludes other threads as well as other processes.
class FileLock {
public:
    enum class Mode { shared, exclusive };
    FileLock(Fd file, Mode mode, std::string_view name);
    FileLock(const FileLock &) = delete;
    FileLock &operator=(const FileLock &) = delete;
    ~FileLock();

private:
    Fd file_;
};

} // namespace tg
