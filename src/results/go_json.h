// Reads the events of `go test -json` and test2json.
#pragma once

#include <map>

#include "results/go_run.h"
#include "results/json_line.h"

namespace tg {

class GoJsonReader {
public:
    GoJsonReader(ReportBuilder &builder, std::string package)
        : builder_(builder), package_(std::move(package)) {}

    // Says whether the object was an event.
    bool read(JsonObject object);
    // Says whether a line that is not JSON was meant to be an event, and reports it if so.
    bool read_damaged(std::string_view line);
    // Whether a package has begun and not ended.
    bool busy() const { return !streams_.empty(); }
    void finish();

private:
    struct Event {
        std::string_view action, package, test, output, import_path, failed_build;
        double elapsed = 0;
        bool has_time = false;
    };
    struct Stream {
        GoRun run;
        std::optional<GoPackageLine> last_line;
        bool started = false;
        bool is_framed = false;   // its events come with the lines that they stand for
        size_t failure_lines = 0; // that await their events
        // When a binary dies, test2json gives its failure the name of the last test to print.
        std::optional<Subtest> unframed_failure;
    };
    struct Build {
        Detail output;
        bool failed = false;
        bool reported = false;
    };
    using Streams = std::map<std::string, Stream, std::less<>>;

    Stream &stream_of(std::string_view package);
    void read_output(Stream &stream, const Event &event);
    void read_result(Stream &stream, const Event &event);
    void read_package_event(const Event &event);
    void close(GoEnd end);

    ReportBuilder &builder_;
    std::string package_;
    Streams streams_;
    Streams::iterator current_ = streams_.end();
    std::map<std::string, Build> builds_;
    TextMap<bool> ended_;
    bool saw_event_ = false;
};

} // namespace tg
