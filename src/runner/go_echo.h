#pragma once

#include <memory>

#include "runner/launcher.h"

namespace tg {

// Shows the events of `go test -json` the way that the user's own flags would have shown the run.
class GoEcho {
public:
    enum class Style { failures, verbose, events };

    GoEcho(Launcher &launcher, Style style);
    ~GoEcho();

    void line(std::string_view line);
    // Shows what the lines so far have produced.
    void flush();
    void finish();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace tg
