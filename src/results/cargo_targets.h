// Names Cargo's test binaries as nextest does.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "base/files.h"

namespace simdjson::dom {
class object;
}

namespace tg {

// With `-p PACKAGE`, a binary is selected by `--lib`, `--doc`, or `--KIND NAME`.
struct CargoTarget {
    std::string id;      // the package of its tests: "my-crate", "my-crate::it", "my-crate::bin/tool"
    std::string package; // Cargo's package: "my-crate"
    std::string kind;    // "lib", "bin", "test", "example", "bench" or "doc"
    std::string name;
    bool guessed = false; // from the text alone, so that Cargo may spell the names otherwise
};

class CargoTargets {
public:
    // `package` serves where nothing names one.
    CargoTargets(std::string package, Path directory, Cancel *cancel)
        : package_(std::move(package)), directory_(std::move(directory)), cancel_(cancel) {}

    // Reads a "compiler-artifact" message.
    void add_artifact(const simdjson::dom::object &message);
    // The id for "Running SOURCE (EXECUTABLE)". Old versions of Cargo give no source.
    std::string id_of_binary(std::string_view source, std::string_view executable);
    // The id for "Doc-tests CRATE".
    std::string id_of_doc_tests(std::string_view crate);

    // Those that Cargo built for testing, and those that were asked about.
    std::vector<CargoTarget> take() { return std::move(listed_); }

private:
    struct Declared {
        CargoTarget target;
        std::string source;
    };

    std::string list(const CargoTarget &target);
    void load_metadata();
    const CargoTarget *find_declared(const std::string &crate, std::string_view source);
    CargoTarget guess(const std::string &crate, std::string_view source);

    std::string package_;
    Path directory_;
    Cancel *cancel_;
    std::map<std::string, std::string, std::less<>> ids_by_executable_;
    std::map<std::string, std::string> packages_by_library_;
    std::optional<std::multimap<std::string, Declared>> declared_; // by crate name
    std::vector<CargoTarget> listed_;
    std::set<std::string> listed_ids_;
    std::string last_package_;
};

} // namespace tg
