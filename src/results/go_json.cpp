#include "results/go_json.h"

#include <algorithm>

namespace tg {
namespace {

tg_outcome outcome_of(std::string_view action) {
    return action == "pass"   ? TG_OUTCOME_PASS
           : action == "fail" ? TG_OUTCOME_FAIL
           : action == "skip" ? TG_OUTCOME_SKIP
                              : TG_OUTCOME_UNKNOWN;
}

// Lines that only repeat an event.
bool is_framing(std::string_view output, std::string_view test) {
    const bool is_result = output.starts_with("--- ") && output.ends_with("s)\n");
    if (!is_result && !output.starts_with("=== "))
        return false;
    constexpr size_t name_column = 10;
    return output.size() > name_column && output.substr(name_column).starts_with(test);
}

// "example.com/a_test [example.com/a.test]" was built for the tests of example.com/a.
std::string_view package_of_build(std::string_view import_path) {
    if (consume_suffix(import_path, ".test]"))
        return after(import_path, " [");
    consume_suffix(import_path, ".test");
    return import_path;
}

} // namespace

GoJsonReader::Stream &GoJsonReader::stream_of(std::string_view package) {
    if (current_ == streams_.end() || current_->first != package)
        current_ = streams_.find(package);
    if (current_ == streams_.end())
        current_ = streams_.try_emplace(std::string(package)).first;
    Stream &stream = current_->second;
    // The stream goes on, so that failure was the test's own.
    if (stream.unframed_failure) {
        stream.run.end(stream.unframed_failure->name, TG_OUTCOME_FAIL, stream.unframed_failure->seconds);
        stream.unframed_failure.reset();
    }
    return stream;
}

void GoJsonReader::close(GoEnd end) {
    const std::string &name = current_->first;
    Stream &stream = current_->second;
    // Old versions of Go send no event for the end of a package that crashed.
    if (stream.last_line && stream.last_line->end != GoEnd::passed)
        end = end == GoEnd::build_failed ? end : stream.last_line->end;
    if (end == GoEnd::never && (stream.unframed_failure || stream.run.ended_in_panic()))
        end = GoEnd::failed;
    if (end == GoEnd::never && name.empty())
        end = stream.run.conclusion();
    const bool is_stray_output = !stream.started && !stream.run.has_tests() && ended_.contains(name);
    if (end != GoEnd::never || !is_stray_output)
        stream.run.close({name.empty() ? package_ : name, end, stream.last_line && stream.last_line->cached},
                         builder_);
    ended_[name] = true;
    streams_.erase(std::exchange(current_, streams_.end()));
}

void GoJsonReader::read_output(Stream &stream, const Event &event) {
    const std::string_view output = event.output;
    std::string_view unindented = output;
    consume_blanks(unindented);
    if (!event.test.empty() && consume(unindented, "--- FAIL: ") && unindented.starts_with(event.test))
        ++stream.failure_lines;
    if (!event.test.empty() && is_framing(output, event.test)) {
        stream.is_framed = true;
        return;
    }
    if (event.test.empty() && (output == "PASS\n" || output == "FAIL\n")) {
        stream.run.conclude(output == "PASS\n");
        return;
    }
    if (event.test.empty() || output.starts_with("FAIL\t")) {
        auto line = parse_go_package(output.substr(0, output.find('\n')));
        if (line && (line->name == event.package || event.package.empty())) {
            stream.last_line = std::move(line);
            return;
        }
    }
    if (!event.test.empty())
        stream.last_line.reset();
    stream.run.output(event.test, output);
}

void GoJsonReader::read_result(Stream &stream, const Event &event) {
    const tg_outcome outcome = outcome_of(event.action);
    GoRun &run = stream.run;
    if (is_failure(outcome) && stream.failure_lines > 0) {
        --stream.failure_lines;
    } else if (is_failure(outcome) && stream.is_framed) {
        stream.unframed_failure = {std::string(event.test), outcome, event.elapsed, {}};
        if (stream.last_line)
            close(GoEnd::failed);
        return;
    }
    // Events are not echoes, so a second result for a test is a second attempt.
    if (!run.is_open(event.test) && run.just_ended(event.test) && !event.test.starts_with("Fuzz"))
        run.start(event.test);
    run.end(event.test, outcome, event.elapsed);
}

void GoJsonReader::read_package_event(const Event &event) {
    Stream &stream = stream_of(event.package);
    if (event.action == "start") {
        if (stream.started || stream.run.has_tests())
            close(GoEnd::never);
        stream_of(event.package).started = true;
    } else if (!event.failed_build.empty()) {
        Build &build = builds_[std::string(event.failed_build)];
        build.reported = true;
        stream.run.output({}, build.output.take());
        close(GoEnd::build_failed);
    } else if (const tg_outcome outcome = outcome_of(event.action); outcome != TG_OUTCOME_UNKNOWN) {
        if (!is_failure(outcome) && stream.last_line)
            stream.last_line->end = GoEnd::passed;
        close(is_failure(outcome) ? GoEnd::failed : GoEnd::passed);
    }
}

bool GoJsonReader::read(JsonObject object) {
    Event event;
    for (const auto [key, value] : object) {
        if (key == "Time")
            event.has_time = true;
        else if (key == "Action")
            event.action = text_of(value);
        else if (key == "Package")
            event.package = text_of(value);
        else if (key == "Test")
            event.test = text_of(value);
        else if (key == "Output")
            event.output = text_of(value);
        else if (key == "Elapsed")
            event.elapsed = std::max(0.0, value_or_empty<double>(value));
        else if (key == "ImportPath")
            event.import_path = text_of(value);
        else if (key == "FailedBuild")
            event.failed_build = text_of(value);
    }
    const std::string_view action = event.action;
    // A program's own log may have an "Action" too. With no package, only test2json's opening is believed.
    const bool opens = (action == "start" && object.size() == (event.has_time ? 2U : 1U)) ||
                       (action == "run" && !event.test.empty());
    if (action.empty() ||
        (event.package.empty() && event.import_path.empty() && !opens && !streams_.contains("")))
        return false;

    if (!event.import_path.empty()) {
        Build &build = builds_[std::string(event.import_path)];
        build.output.append(event.output);
        build.failed = build.failed || action == "build-fail";
    } else if (action == "output") {
        read_output(stream_of(event.package), event);
    } else if (event.test.empty()) {
        read_package_event(event);
    } else if (action == "run") {
        stream_of(event.package).run.start(event.test);
    } else if (action == "pause" || action == "cont") {
        stream_of(event.package).run.set_paused(event.test, action == "pause");
    } else if (outcome_of(action) != TG_OUTCOME_UNKNOWN) {
        read_result(stream_of(event.package), event);
    }
    saw_event_ = true;
    builder_.report.has_timestamps = builder_.report.has_timestamps || event.has_time;
    return true;
}

bool GoJsonReader::read_damaged(std::string_view line) {
    const auto resembles = [&](std::string_view start) {
        return line.starts_with(start) || (line.size() > 1 && start.starts_with(line));
    };
    const bool is_event =
        resembles(R"({"Time":)") || resembles(R"({"Action":)") || resembles(R"({"ImportPath":)");
    if (saw_event_ ? !is_event && line != "{" : !is_event || !contains(line, R"("Action":)"))
        return false;
    builder_.recognise(Dialect::go);
    builder_.add_problem(Problem::Kind::incomplete, package_, "an event is cut off or damaged",
                         join_details(line));
    return true;
}

void GoJsonReader::finish() {
    while (!streams_.empty()) {
        current_ = streams_.begin();
        close(GoEnd::never);
    }
    for (auto &[import_path, build] : builds_) {
        if (!build.failed || build.reported)
            continue;
        builder_.recognise(Dialect::go);
        builder_.add_problem(Problem::Kind::build_failed, package_of_build(import_path),
                             "the package did not build", build.output.take());
    }
}

} // namespace tg
