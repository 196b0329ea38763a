// Reads Meson's testlog.json, and names the tests in it and in Meson's JUnit.
#pragma once

#include "results/builder.h"
#include "results/identity.h"
#include "results/json_line.h"
#include "results/reader.h"

namespace tg {

class MesonLogReader {
public:
    // `file` is the log's path, if it has one.
    MesonLogReader(ReportBuilder &builder, std::string package, Path file)
        : builder_(builder), package_(std::move(package)), file_(std::move(file)) {}

    // Says whether the object was a test's record.
    bool read(JsonObject record);
    // Says whether a line that is not JSON was meant to be a record, and reports it if so.
    bool read_damaged(std::string_view line);

private:
    void load_projects();

    ReportBuilder &builder_;
    std::string package_;
    Path file_;
    Strings projects_; // the main one, then the subprojects; empty if unknown
    bool saw_record_ = false;
};

} // namespace tg
