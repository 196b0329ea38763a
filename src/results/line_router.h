// Gives each line of a stream to the reader whose format it is in.
#pragma once

#include "results/cargo_output.h"
#include "results/go_json.h"
#include "results/go_text.h"
#include "results/meson_log.h"
#include "results/tap.h"

namespace tg {

class LineRouter {
public:
    LineRouter(ReportBuilder &builder, const ReadSettings &settings, const Path &file)
        : go_json_(builder, settings.package), go_text_(builder, settings.package), cargo_(builder, settings),
          meson_(builder, settings.package, file), tap_(builder, settings.package) {}

    // Says whether the line meant anything.
    bool read(std::string_view line);
    // Whether a test is running, so that what looks like another format is only its output.
    bool busy() const { return go_text_.busy() || cargo_.busy() || tap_.busy(); }
    // `cut_line` is the last line, if it had no ending and meant nothing.
    void finish(std::string_view cut_line);

private:
    bool read_json(std::string_view line);

    JsonLineParser parser_;
    GoJsonReader go_json_;
    GoTextReader go_text_;
    CargoReader cargo_;
    MesonLogReader meson_;
    TapReader tap_;
};

} // namespace tg
