// What a contract gives the engine. A new contract is a file that fills in a Contract, and a line in
// contract.cpp.
#pragma once

#include <functional>
#include <memory>

#include <truegreen/contract.h>

#include "base/fields.h"
#include "base/options.h"
#include "contract/samples.h"

namespace tg::contract {

struct Operation {
    std::string name;
    Fields fields{};

    std::string session() const { return std::string(fields.text("session").value_or("")); }
};
using Sequence = std::vector<Operation>;

struct Cause {
    std::string kind;
    std::string words;
};

// The harness's fault rather than the store's: no sequence can be replayed on such a store.
inline const Cause store_not_empty{
    "store-not-empty",
    "The store held data before anything was written. The factory must give an empty one."};

struct Mismatch {
    Cause cause;
    std::string expected;
    std::string actual;
};

// What a correct store would hold. It sees every operation, with the answer or as a refusal.
class Model {
public:
    virtual ~Model() = default;
    virtual std::optional<Mismatch> observe(const Operation &operation, const Fields &answer) = 0;
    // Names what, in the store's state, excuses the refusal; empty if nothing does.
    virtual std::string_view refused(const Operation & /*operation*/) { return ""; }
};

// How a field is compared and simplified, and when its value is extreme.
enum class FieldKind { id, text, json, count, position, time, word, limit };

struct FieldSpec {
    std::string_view name;
    FieldKind kind;
    std::string_view waiver{}; // the option by which a store says that it does not keep this field
    bool often_null = false;   // whether null is its plainest value
};

// How an operation is spelled in the adapter protocol.
struct OperationSpec {
    std::string_view name;
    std::string_view answer{}; // the member of the reply that matters
    bool lists = false;        // whether that member is a list of objects
    std::string_view group{};  // the member of the request that holds the fields
    size_t ungrouped = 0;      // how many leading fields stay outside it
};

struct Case {
    std::string_view name;
    std::string_view promise;
    std::function<Sequence(Random &)> make{}; // empty for the two cases that the engine adds
};

// What concurrent callers do. Each value gives a write that can be told from every other.
struct Workload {
    tg_history_kind kind;
    Operation (*write)(const std::string &session, int64_t value);
    Operation (*read)(const std::string &session, int64_t limit);
    // The values in a write or an answer, in a form that is equal when they are.
    Strings (*values)(const Fields &fields, const Options &options);
    Operation (*bystander)(const std::string &session) = nullptr; // must change no value
};

struct Contract {
    std::string_view name;
    std::vector<OperationSpec> operations;
    std::vector<FieldSpec> fields;
    std::string_view write;       // the operation that stores something
    bool ensures_session = false; // whether ensure_session comes before a session's first write
    std::vector<Case> cases;
    Sequence (*random_sequence)(Random &);
    std::unique_ptr<Model> (*make_model)(const Options &);
    Workload workload;

    FieldKind kind_of(std::string_view field) const;
};

constexpr std::string_view random_case = "random-sequences";
constexpr std::string_view concurrent_case = "concurrent-callers";

Contract step_store();
Contract session_store();

// Null if there is none.
const Contract *find_contract(std::string_view name);
// Throws TG_ERROR_ARGUMENT if there is none.
const Contract &contract_named(std::string_view name);

} // namespace tg::contract
