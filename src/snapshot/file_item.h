// What is recorded of one file.
#pragma once

#include <sys/stat.h>

#include "snapshot/domains.h"

namespace tg::snapshot {

// Follows no link and triggers no automount. Returns zero or an errno.
int stat_entry(int directory, const char *name, struct statx &info);

// Whether an error of a call on a path means that the path has gone.
bool means_vanished(int code);
// Throws unless the error is a lasting property of the path, as a denied permission is.
Item unreadable_item(std::string path, const struct statx *info, int code);

// Tells whether stat data will show the next write. Make it before reading that data.
class Stamper {
public:
    Stamper();
    // Zero for a file changed within the current tick of the file clock, as a second write in that tick
    // would leave its times as they are.
    uint64_t stamp(const struct statx &info) const;

private:
    timespec start_{};
};

class FileReader {
public:
    explicit FileReader(const Context &context);

    // `name` is `path` as seen from `directory`. `earlier` is reused if its stamp still holds.
    // Nullopt if the file has vanished. Any thread.
    std::optional<Item> read(int directory, const char *name, const std::string &path,
                             const struct statx &info, const Item *earlier) const;

private:
    int read_content(int directory, const char *name, const struct statx &info, Item &item) const;

    const Context &context_;
    Patterns content_;
    Stamper stamper_;
};

} // namespace tg::snapshot
