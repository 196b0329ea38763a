// Reads `cargo test`, and a Rust test binary's own output.
#pragma once

#include "results/json_line.h"
#include "results/libtest.h"
#include "results/reader.h"

namespace tg {

class CargoReader {
public:
    CargoReader(ReportBuilder &builder, const ReadSettings &settings)
        : builder_(builder), default_package_(settings.package), package_(settings.package),
          targets_(settings.package, settings.directory, settings.cancel) {}

    // Each says whether the input was Cargo's or libtest's.
    bool read(std::string_view line);
    bool read(JsonObject message);
    bool busy() const { return run_ && !exited_; }
    void finish();

private:
    bool read_header(std::string_view line);
    bool read_error(std::string_view line);
    void close_run();
    void leave_target();

    ReportBuilder &builder_;
    std::string default_package_;
    std::string package_; // of the latest header
    CargoTargets targets_;
    std::optional<LibtestRun> run_;
    bool exited_ = false;       // Cargo has spoken since the run began
    bool awaits_run_ = false;   // a target with its own harness never starts one
    bool in_doc_tests_ = false; // these can make several runs
    size_t unexplained_ = 0;    // failed runs that Cargo has not yet complained of
    size_t unnamed_ = 0;
    bool saw_failure_ = false;
    bool build_failed_ = false;
    bool build_reported_ = false;
    std::optional<std::string> blamed_; // the target that Cargo has just complained of, if its run ended well
    Detail output_;
};

} // namespace tg
