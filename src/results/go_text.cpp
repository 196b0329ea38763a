#include "results/go_text.h"

#include <algorithm>

namespace tg {

bool GoTextReader::busy() const {
    return run_->has_tests() && !run_->concluded() && (!pending_ || pending_->end == GoEnd::passed);
}

void GoTextReader::close(const GoPackageLine &package, bool bare) {
    run_->close(package, builder_, bare);
    run_.emplace();
    current_.clear();
    verbose_ = false;
    saw_package_ = true;
    saw_failure_ = saw_failure_ || package.end != GoEnd::passed;
}

void GoTextReader::close_if_pending() {
    if (const auto package = std::exchange(pending_, std::nullopt))
        close(*package);
}

// "=== RUN   TestA", perhaps after output that had no newline.
bool GoTextReader::read_marker(std::string_view line) {
    const size_t at = line.starts_with("=== ") ? 0 : line.rfind("=== ");
    if (at == not_found || is_blank(line[0]))
        return false;
    line.remove_prefix(at + 4);
    const std::string_view verb = consume_word(line);
    const std::string_view name = consume_word(line);
    if (verb == "ATTR" || verb == "ARTIFACTS")
        return run_->has_tests();
    if (!line.empty() || !std::ranges::all_of(go_top_level(name), is_word_byte))
        return false;
    if (verb == "RUN" && !name.empty()) {
        if (go_top_level(name) == name)
            close_if_pending();
        else if (!run_->is_open(go_top_level(name)) && run_->in_flight())
            return false;
        run_->start(name);
        verbose_ = true;
    } else if (verb == "PAUSE" || verb == "CONT") {
        run_->set_paused(name, verb == "PAUSE");
    } else if (verb != "NAME") {
        return false;
    }
    if (run_->is_open(name))
        pending_.reset();
    current_ = verb == "PAUSE" ? std::string_view() : name;
    return true;
}

bool GoTextReader::read_result(std::string_view line) {
    const auto result = parse_go_result(line);
    if (!result)
        return false;
    const std::string_view top_level = go_top_level(result->name);
    const bool is_subtest = top_level != result->name;
    const bool indented = !result->prefix.empty() && is_blank(result->prefix[0]);
    if (run_->is_open(result->name)) {
        if (indented && !(is_subtest && trim(result->prefix).empty()))
            return false;
        pending_.reset();
    } else if (is_subtest) {
        if (verbose_ || !run_->just_ended(top_level) || !is_failure(result->outcome))
            return false;
    } else if (indented) {
        return false;
    } else if (!verbose_ || !run_->just_ended(top_level)) {
        // With no RUN line, only failures are believed: without -v, Go prints nothing else.
        const bool is_benchmark = top_level.starts_with("Benchmark");
        if ((!is_failure(result->outcome) && !is_benchmark) || (run_->in_flight() && !pending_))
            return false;
        close_if_pending();
        run_->start(result->name);
    }
    run_->end(result->name, result->outcome, result->seconds);
    if (!is_subtest)
        current_.clear();
    return true;
}

bool GoTextReader::read_package(std::string_view line) {
    auto package = parse_go_package(line);
    if (!package)
        return false;
    close_if_pending();
    if (package->end == GoEnd::build_failed) {
        // It ran none of the tests seen so far.
        GoRun unbuilt;
        unbuilt.output({}, build_errors_.take());
        unbuilt.close(*package, builder_);
        saw_failure_ = true;
    } else if (run_->in_flight()) {
        pending_ = std::move(package);
    } else {
        close(*package);
    }
    return true;
}

bool GoTextReader::read(std::string_view line) {
    consume(line, "\x16"); // the frame that -test.v=test2json adds
    if (read_marker(line) || read_result(line) || read_package(line))
        return true;
    if ((line == "PASS" || line == "FAIL") && !run_->in_flight()) {
        run_->conclude(line == "PASS");
        current_.clear();
        return run_->has_tests();
    }
    if (!busy() && contains(line, ".go:"))
        build_errors_.append_line(line);
    if (!pending_ || busy())
        run_->output(current_, buffer_.assign(line).append("\n"));
    return busy();
}

bool GoTextReader::read_beside_json(std::string_view line) {
    if (contains(line, ".go:"))
        build_errors_.append_line(line);
    return read_package(line);
}

void GoTextReader::finish(std::string_view cut_line) {
    close_if_pending();
    const auto was_cut = [&](std::string_view start) {
        return !cut_line.empty() && (start.starts_with(cut_line) || cut_line.starts_with(start));
    };
    const bool cut = was_cut("=== RUN ") || was_cut("ok  \t") || was_cut("?   \t") || was_cut("--- FAIL: ") ||
                     (was_cut("FAIL\t") && cut_line != "FAIL");
    if (run_->has_tests()) {
        // Under `go test`, a package's own line must follow.
        close({package_, saw_package_ || cut ? GoEnd::never : run_->conclusion(), false}, true);
    } else if (saw_package_ && cut) {
        builder_.add_problem(Problem::Kind::incomplete, package_, "the output stops in the middle of a line");
    } else if (saw_package_ && !saw_failure_ && run_->concluded() && run_->conclusion() == GoEnd::failed) {
        builder_.add_problem(Problem::Kind::outside_test, package_,
                             "the run failed, but none of its packages did");
    }
}

} // namespace tg
