#include "base/error.h"
#include "base/json.h"
#include "workspace/fingerprint_state.h"

namespace tg {
namespace {

// One thing that a fingerprint is made of.
struct Input {
    std::string kind;
    std::string name;
    std::string value;
};

// The inputs of the workspace's fingerprint, under the empty name, and of each package's.
using Explanation = std::map<std::string, std::vector<Input>>;

Json inputs_json(const std::vector<Input> &inputs) {
    Json array = Json::array();
    for (const Input &input : inputs) {
        Json object = Json::object();
        object.set("kind", input.kind).set("name", input.name).set("value", input.value);
        array.push(std::move(object));
    }
    return array;
}

std::string render_json(const std::map<std::string, Digest> &digests, const Explanation &explanation) {
    Json packages = Json::object();
    for (const auto &[name, digest] : digests)
        if (!name.empty())
            packages.set(name, digest.hex());
    Json document = Json::object();
    document.set("workspace", digests.at("").hex()).set("packages", std::move(packages));
    if (!explanation.empty()) {
        Json package_inputs = Json::object();
        for (const auto &[name, inputs] : explanation)
            if (!name.empty())
                package_inputs.set(name, inputs_json(inputs));
        Json inputs = Json::object();
        inputs.set("workspace", inputs_json(explanation.at(""))).set("packages", std::move(package_inputs));
        document.set("inputs", std::move(inputs));
    }
    return document.dump() + "\n";
}

std::string render_text(const std::map<std::string, Digest> &digests, const Explanation &explanation) {
    std::string text;
    for (const auto &[name, digest] : digests) {
        text += fmt::format("{}  {}\n", digest.hex(), name.empty() ? "workspace" : printable(name));
        if (const auto found = explanation.find(name); found != explanation.end())
            for (const Input &input : found->second)
                text += fmt::format("    {:<10}  {}  {}\n", input.kind, printable(input.name),
                                    printable(input.value));
    }
    return text;
}

} // namespace

std::string Fingerprints::render(tg_format format, bool explain, const std::string &selection) const {
    if (format != TG_FORMAT_TEXT && format != TG_FORMAT_JSON)
        fail(TG_ERROR_ARGUMENT, "fingerprints are rendered as text or JSON");

    const auto inputs_of = [&](const std::string &package) {
        const GoBuild *build = state_->own_build(package);
        if (build == nullptr && !package.empty())
            return std::vector<Input>{
                {"fallback", "workspace", "Go could not tell what this package is made of"}};
        std::vector<Input> inputs;
        const auto add_files = [&](std::string_view role, const FileSet &files) {
            for (const FileState &file : files.files()) {
                const std::string hash = file.content.hex();
                inputs.push_back({std::string(role), state_->display(file.path),
                                  file.kind == FileState::Kind::file
                                      ? hash
                                      : fmt::format("{} ({})", hash, kind_name(file.kind))});
            }
        };
        for (const auto &[name, value] : state_->variant_of(build))
            inputs.push_back({"variant", name, value});
        if (!selection.empty())
            inputs.push_back({"variant", "selection", selection});
        for (const State::Part &part : state_->inputs)
            add_files(part.role, part.files);
        if (build == nullptr) {
            add_files("file", state_->tree);
            for (const State::Part &part : state_->executed)
                add_files(part.role, part.files);
            return inputs;
        }

        const GoBuild::Package &own = build->packages().at(package);
        inputs.push_back({"go.mod", "go", own.listed.language});
        if (!own.listed.godebug.empty())
            inputs.push_back({"go.mod", "godebug", own.listed.godebug});
        add_files("file", own.library);
        add_files("file", own.tests);
        for (const std::string &name : build->dependencies(package)) {
            const GoBuild::Package &imported = build->packages().at(name);
            const std::string &module = imported.listed.cached_module;
            inputs.push_back({"import", name, module.empty() ? imported.library.digest().hex() : module});
        }
        return inputs;
    };

    Strings names = go_packages();
    names.emplace_back();
    std::map<std::string, Digest> digests;
    Explanation explanation;
    for (const std::string &name : names) {
        digests[name] = of(name, selection);
        if (explain)
            explanation[name] = inputs_of(name);
    }
    return format == TG_FORMAT_JSON ? render_json(digests, explanation) : render_text(digests, explanation);
}

} // namespace tg
