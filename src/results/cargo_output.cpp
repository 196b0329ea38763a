#include "results/cargo_output.h"

#include <algorithm>

namespace tg {
namespace {

// Cargo ends an executable's name with a hash.
bool is_test_executable(std::string_view path) {
    return contains(path, "-") && (contains(path, "/deps/") || contains(path, "\\deps\\") ||
                                   contains(path, "/examples/") || path.starts_with("target/"));
}

} // namespace

void CargoReader::close_run() {
    if (run_ && run_->close(builder_, exited_, unnamed_)) {
        saw_failure_ = true;
        if (!exited_)
            ++unexplained_;
    }
    run_.reset();
    exited_ = false;
    output_.clear();
}

void CargoReader::leave_target() {
    if (std::exchange(awaits_run_, false))
        builder_.add_package({package_});
}

bool CargoReader::read_header(std::string_view line) {
    if (consume_blanks(line) == 0 && !line.starts_with("Running unittests ") &&
        !line.starts_with("Doc-tests "))
        return false;
    std::string id;
    const bool is_doc = consume(line, "Doc-tests ");
    if (is_doc && !contains(line, " ")) {
        id = targets_.id_of_doc_tests(line);
    } else if (!is_doc && consume(line, "Running ")) {
        std::string_view source;
        consume(line, "unittests ");
        if (consume(line, "`")) { // with --verbose, the whole command
            line = before(before(line, "`"), " ");
        } else if (consume_suffix(line, ")")) {
            source = trim(before(line, "("));
            line = after(line, "(");
        }
        if (!is_test_executable(line))
            return false;
        id = targets_.id_of_binary(source, line);
    } else {
        return false;
    }
    leave_target();
    package_ = std::move(id);
    awaits_run_ = true;
    in_doc_tests_ = is_doc;
    blamed_.reset();
    output_.clear();
    return true;
}

bool CargoReader::read_error(std::string_view line) {
    if (contains(line, "error: test failed, to rerun pass") || line.starts_with("error: doctest failed") ||
        line.starts_with("error: bench failed, to rerun pass")) {
        if (!run_ && unexplained_ > 0) {
            --unexplained_;
            blamed_ = package_;
        } else if (!run_) {
            builder_.recognise(Dialect::rust);
            builder_.add_problem(Problem::Kind::outside_test, package_,
                                 "the test binary failed, but no test in it did", output_.take());
        }
        return true;
    }
    if (blamed_ && line.starts_with("  process didn't exit successfully: ")) {
        if (!line.ends_with(": 101)"))
            builder_.add_problem(Problem::Kind::cut_short, *blamed_,
                                 "the test binary ended in a way that its failed tests do not explain",
                                 join_details(line));
        return true;
    }
    if (run_ || !(consume(line, "error: could not compile `") ||
                  consume(line, "error: failed to run custom build command for `")))
        return false;
    builder_.recognise(Dialect::rust);
    builder_.add_problem(Problem::Kind::build_failed, before(before(line, "`"), " "),
                         "the package did not build", output_.take());
    build_reported_ = true;
    return true;
}

bool CargoReader::read(std::string_view line) {
    if (run_ && !run_->in_captured_output()) {
        // Cargo's lines follow at once on a name that never got its verdict.
        const size_t header = std::min(line.find("     Running "), line.find("   Doc-tests "));
        const size_t start = std::min(header, line.find("error: test failed, to rerun pass"));
        const std::string_view cargo_line = start == not_found ? line : line.substr(start);
        if (read_header(cargo_line) || read_error(cargo_line)) {
            if (start != not_found && start > 0)
                run_->read(line.substr(0, start));
            exited_ = true;
            return true;
        }
    }
    if (const auto count = parse_libtest_start(line);
        count && (!run_ || (exited_ && !run_->in_captured_output()))) {
        close_run();
        if (!std::exchange(awaits_run_, false) && !in_doc_tests_)
            package_ = default_package_;
        run_.emplace(package_, *count);
        return true;
    }
    if (run_) {
        // A CI log can show Cargo's lines early, so the run stays open for its totals.
        const bool owned = busy();
        const bool ended =
            (owned || line.starts_with("test ") || run_->in_captured_output() || line == "failures:") &&
            run_->read(line);
        if (ended)
            close_run();
        return owned || ended;
    }
    if (read_header(line) || read_error(line))
        return true;
    if (line.starts_with("test result: FAILED. ") && !saw_failure_) {
        builder_.recognise(Dialect::rust);
        builder_.add_problem(Problem::Kind::incomplete, package_,
                             "a failed run's totals come without its tests");
        return true;
    }
    output_.append_line(line);
    return false;
}

bool CargoReader::read(JsonObject message) {
    const std::string_view reason = text_of(message["reason"]);
    if (reason == "compiler-artifact")
        targets_.add_artifact(message);
    else if (reason == "compiler-message")
        output_.append(text_of(message["message"]["rendered"]));
    else if (reason == "build-finished")
        build_failed_ = build_failed_ || !value_or_empty<bool>(message["success"]);
    else
        return reason == "build-script-executed";
    return true;
}

void CargoReader::finish() {
    if (build_failed_ && !build_reported_) {
        builder_.recognise(Dialect::rust);
        builder_.add_problem(Problem::Kind::build_failed, default_package_, "the build failed",
                             output_.take());
    }
    // Doc-tests always use libtest, unlike a target with its own harness.
    if (awaits_run_ && in_doc_tests_ && !run_ && output_.take().empty())
        builder_.add_problem(Problem::Kind::incomplete, package_, "the output stops before the doc-tests");
    close_run();
    leave_target();
    std::ranges::move(targets_.take(), std::back_inserter(builder_.report.cargo_targets));
}

} // namespace tg
