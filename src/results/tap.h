// Reads the Test Anything Protocol, alone or as `prove -v` shows it.
#pragma once

#include "results/builder.h"
#include "results/detail.h"
#include "results/tap_lines.h"

namespace tg {

class TapReader {
public:
    TapReader(ReportBuilder &builder, std::string package)
        : builder_(builder), default_package_(package), package_(std::move(package)) {}

    // Says whether the line was TAP.
    bool read(std::string_view line);
    // Whether a YAML block is open, in which any line can appear.
    bool busy() const { return yaml_indent_.has_value(); }
    void finish() { close_stream(); }

private:
    struct Entry {
        TapPoint point;
        std::string detail{};
        std::vector<Subtest> subtests{}; // named from beneath this point
    };
    // The stream itself, or a subtest whose parent's point is still to come.
    struct Level {
        size_t indent = 0;
        std::optional<size_t> plan{};
        std::vector<Entry> entries{};
    };

    bool read_yaml(std::string_view text, size_t indent);
    bool read_point(std::string_view text, size_t indent);
    void read_plan(size_t count, size_t indent);
    bool read_harness(std::string_view line);
    Level *level_at(size_t indent);
    void adopt_subtests(Entry &parent, size_t indent);
    Entry *latest();
    void keep_detail();
    bool is_believable() const;
    void check_plan();
    void close_stream();

    ReportBuilder &builder_;
    std::string default_package_;
    std::string package_;
    std::vector<Level> levels_{1};
    std::optional<size_t> yaml_indent_;
    bool after_point_ = false;
    bool declared_ = false;    // by a version line
    bool closed_plan_ = false; // the plan came after the points
    bool numbered_ = false;
    bool bailed_out_ = false;
    bool saw_other_text_ = false; // before the first point
    bool in_other_text_ = false;  // since the last point or plan
    bool plan_may_lead_ = false;  // what came before the plan may be noise, and its points still to come
    bool saw_failure_ = false;
    bool stream_failed_ = false;
    bool after_summary_ = false;
    Detail detail_;
    TextMap<size_t> occurrences_;
};

} // namespace tg
