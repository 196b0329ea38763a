#include "workspace/go_list.h"

#include <simdjson.h>

#include "base/error.h"
#include "base/process.h"
#include "base/walk.h"

namespace tg {
namespace {

using Element = simdjson::dom::element;
using Settings = std::map<std::string, std::string>;

// Go skips the work behind the fields that are not asked for.
constexpr std::string_view plain_fields =
    "DefaultGODEBUG,DepOnly,Dir,Error,ForTest,ImportPath,Module,Standard";
constexpr std::string_view c_flag_fields = "CgoCFLAGS,CgoCPPFLAGS,CgoCXXFLAGS";

struct UnitFields {
    std::string_view files;
    std::string_view embed_patterns;
    std::string_view imports;
};
constexpr UnitFields library_fields{"CFiles,CXXFiles,CgoFiles,EmbedFiles,FFiles,GoFiles,HFiles,MFiles,SFiles,"
                                    "SwigCXXFiles,SwigFiles,SysoFiles",
                                    "EmbedPatterns", "Imports"};
constexpr UnitFields test_fields{"TestEmbedFiles,TestGoFiles,XTestEmbedFiles,XTestGoFiles",
                                 "TestEmbedPatterns,XTestEmbedPatterns", "TestImports,XTestImports"};

std::string fields_flag() {
    std::string flag = fmt::format("-json={},{}", plain_fields, c_flag_fields);
    for (const UnitFields &unit : {library_fields, test_fields})
        flag += fmt::format(",{},{},{}", unit.files, unit.embed_patterns, unit.imports);
    return flag;
}

std::string text_at(Element object, std::string_view pointer) {
    std::string_view text;
    return std::string(object.at_pointer(pointer).get(text) == simdjson::SUCCESS ? text : "");
}

bool has(Element object, std::string_view key) {
    return object[key].error() == simdjson::SUCCESS;
}

Strings texts_of(Element object, std::string_view keys) {
    Strings texts;
    for (const std::string_view key : split(keys, ','))
        if (simdjson::dom::array items; object[key].get(items) == simdjson::SUCCESS)
            for (const Element item : items)
                texts.push_back(text_at(item, ""));
    return texts;
}

// Go names a package that it compiles again, for a test or with a profile, "NAME [FOR]".
std::string plain_name(const std::string &name) {
    return name.substr(0, name.find(" ["));
}

bool is_recompiled(Element object) {
    return contains(text_at(object, "/ImportPath"), " [");
}

GoUnit read_unit(Element object, const UnitFields &fields) {
    GoUnit unit{texts_of(object, fields.files), texts_of(object, fields.embed_patterns), {}};
    for (const std::string &name : texts_of(object, fields.imports))
        if (name != "C")
            unit.imports.push_back(plain_name(name));
    return unit;
}

ListedPackage read_package(Element object, const std::string &module_cache) {
    ListedPackage package;
    package.is_matched = !has(object, "DepOnly") && !is_recompiled(object);
    package.is_standard = has(object, "Standard");
    package.has_error = has(object, "Error");
    if (package.is_standard && !package.is_matched)
        return package;
    package.directory = text_at(object, "/Dir");
    package.language = text_at(object, "/Module/GoVersion");
    package.has_cgo = has(object, "CgoFiles");
    package.c_flags = texts_of(object, c_flag_fields);
    package.test_sources = texts_of(object, "TestGoFiles,XTestGoFiles");
    package.library = read_unit(object, library_fields);
    package.tests = read_unit(object, test_fields);

    const std::string module =
        text_at(object, "/Module/Replace/Path").empty() ? "/Module" : "/Module/Replace";
    const std::string version = text_at(object, module + "/Version");
    if (!version.empty() && !module_cache.empty() && path_within(module_cache, package.directory))
        package.cached_module = text_at(object, module + "/Path") + "@" + version;
    return package;
}

// `go list -deps` names a package after all that it imports.
void add_package(std::map<std::string, ListedPackage> &packages, Element object,
                 const std::string &module_cache) {
    const std::string name = plain_name(text_at(object, "/ImportPath"));
    ListedPackage package = read_package(object, module_cache);
    const auto tested =
        name.ends_with(".test") ? packages.find(name.substr(0, name.rfind('.'))) : packages.end();
    const std::string for_test = text_at(object, "/ForTest");
    if (tested != packages.end() && tested->second.directory == package.directory)
        tested->second.godebug = text_at(object, "/DefaultGODEBUG");
    else if (!is_recompiled(object))
        packages.insert_or_assign(name, std::move(package));
    else if (name != for_test && name != for_test + "_test")
        packages.try_emplace(name, std::move(package));
}

std::optional<std::string> ask_go(const GoQuery &query, Strings arguments, const Strings &more,
                                  Cancel *cancel) {
    arguments.insert(arguments.begin(), query.program);
    arguments.insert(arguments.end(), more.begin(), more.end());
    try {
        // Go spells its paths as $PWD does, links and all.
        Command command{arguments, query.directory, query.environment};
        command.environment["PWD"] = query.directory;
        Captured answer = capture(command, cancel);
        if (answer.status.ok())
            return std::move(answer.output);
    } catch (const Error &) {
        checkpoint(cancel);
    }
    return std::nullopt;
}

Settings read_go_settings(const GoQuery &query, Cancel *cancel) {
    Strings names = go_variant_settings();
    names.insert(names.end(), {"GOFLAGS", "GOMOD", "GOMODCACHE", "GOWORK"});
    const std::string json = ask_go(query, {"env", "-json"}, names, cancel).value_or("");
    simdjson::dom::parser parser;
    Settings settings;
    if (Element object; parser.parse(json).get(object) == simdjson::SUCCESS)
        for (const std::string &name : names)
            settings[name] = text_at(object, "/" + name);
    return settings;
}

std::map<std::string, ListedPackage> read_packages(const std::string &json, const std::string &module_cache) {
    simdjson::dom::parser parser;
    simdjson::dom::document_stream stream;
    const simdjson::padded_string padded(json);
    if (parser.parse_many(padded, padded.size() + 1).get(stream) != simdjson::SUCCESS)
        return {};
    std::map<std::string, ListedPackage> packages;
    for (auto document : stream) {
        Element object;
        if (document.get(object) != simdjson::SUCCESS)
            return {};
        add_package(packages, object, module_cache);
    }
    return packages;
}

} // namespace

std::optional<GoListing> list_go_packages(const GoQuery &query, Cancel *cancel) {
    Settings settings = read_go_settings(query, cancel);
    if (!settings["GOMOD"].ends_with("go.mod") && !settings["GOWORK"].starts_with('/'))
        return std::nullopt;
    const GoFlags flags = parse_go_flags(settings["GOFLAGS"], query.flags);
    GoListing listing{
        go_variant(settings, flags, query.directory), {settings["GOMOD"], settings["GOWORK"]}, {}};

    Strings more = go_list_flags(flags);
    more.emplace_back("--");
    more.insert(more.end(), query.patterns.begin(), query.patterns.end());
    if (const auto json = ask_go(query, {"list", "-e", "-test", "-deps", fields_flag()}, more, cancel))
        listing.packages = read_packages(*json, settings["GOMODCACHE"]);
    return listing;
}

} // namespace tg
