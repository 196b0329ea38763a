#include "snapshot/guard.h"

#include <algorithm>
#include <thread>

#include "base/error.h"
#include "snapshot/report.h"
#include "snapshot/store.h"
#include "snapshot/take.h"

namespace tg::snapshot {
namespace {

using namespace std::chrono_literals;

// For a test in another process whose guard started too late to judge a change that it may yet undo.
constexpr Duration time_for_others = 60s;

std::optional<Item> item_in(const Domain &domain, const std::string &name) {
    const Item *item = find_item(domain.items, name);
    return item != nullptr ? std::optional(*item) : std::nullopt;
}

} // namespace

Guard::Guard(const Options &options, Cancel *cancel)
    : workspace_(open_workspace(options)), scope_(make_scope(workspace_, Observer::guard_in_process)),
      board_(store_directory(workspace_.options), scope_, spans_),
      tracker_(make_context(workspace_, scope_, cancel, board_.marker()), true) {
    tracker_.use_token(nullptr);
    const SpanIds others = board_.post_ready();
    for (const std::string &name : scope_.domains)
        unseen_[name] = {others, 1};
}

void Guard::require_unfinished() const {
    if (is_finished_)
        fail(TG_ERROR_ARGUMENT, "the guard has finished");
}

void Guard::require_open(SpanId span) const {
    require_unfinished();
    if (!open_.contains(span))
        fail(TG_ERROR_ARGUMENT, "span {} has ended, or never began", span);
}

void Guard::supply(const std::string &name, Domain domain) {
    require_unfinished();
    tracker_.supply(name, std::move(domain));
    unseen_.try_emplace(name);
}

// A span waits while one within it runs.
SpanIds Guard::own_suspects() const {
    SpanIds suspects = running_;
    for (const SpanId span : running_)
        for (SpanId outer = spans_[span].parent; outer != 0; outer = spans_[outer].parent)
            suspects.erase(outer);
    return suspects;
}

SpanId Guard::begin(Span span) {
    require_unfinished();
    if (span.parent != 0)
        require_open(span.parent);
    for (std::string &pattern : span.modifies)
        pattern = anchor_pattern(pattern, workspace_.root);
    observe(Look::all);
    const SpanId id = spans_.add(std::move(span));
    open_.insert(id);
    running_.insert(id);
    board_.post_running(own_suspects());
    return id;
}

void Guard::hold(SpanId span) {
    require_open(span);
    observe(Look::all);
    running_.erase(span);
    board_.post_running(own_suspects());
}

void Guard::resume(SpanId span, SpanId parent) {
    require_open(span);
    if (parent != 0)
        require_open(parent);
    for (SpanId outer = parent; outer != 0; outer = spans_[outer].parent)
        if (outer == span)
            fail(TG_ERROR_ARGUMENT, "span {} cannot resume within itself", span);
    observe(Look::all);
    spans_[span].parent = parent;
    running_.insert(span);
    board_.post_running(own_suspects());
}

void Guard::observe(Look look) {
    SpanIds ran = board_.read();
    board_.apply_ends();
    const uint64_t reading = board_.readings();

    std::map<std::string, Changes> seen;
    for (const auto &[name, suspects] : unseen_) {
        const DomainSpec *spec = find_domain(name);
        if ((look == Look::settling && (spec == nullptr || !spec->settles)) ||
            (look == Look::closing && name != "files" && name != "packages") ||
            (look == Look::collected && tracker_.is_supplied(name)))
            continue;
        Changes changes;
        if (std::optional<Domain> failure = tracker_.look(name, changes)) {
            failures_.insert_or_assign(name, std::move(*failure));
            unjudged_spans_.insert(open_.begin(), open_.end());
        } else {
            seen.emplace(name, std::move(changes));
        }
    }

    // Whoever ran while we looked may also have made a change that only the next look will see.
    const SpanIds meanwhile = board_.read();
    board_.share_original(tracker_.first());
    ran.insert(meanwhile.begin(), meanwhile.end());
    ran.merge(own_suspects());
    for (auto &[name, suspects] : unseen_) {
        suspects.spans.insert(ran.begin(), ran.end());
        const auto changes = seen.find(name);
        if (changes == seen.end())
            continue;
        suspects.is_untimed = look == Look::closing;
        for (const Change &change : changes->second)
            record(change, suspects);
        suspects = {meanwhile, reading};
    }
}

void Guard::record(const Change &change, Suspects suspects) {
    // The walk keeps what an allowed item may lie beneath, ignored or not.
    if (change.domain == "files" && !scope_.watch.empty() &&
        Filter(scope_, "files").ignores(change.item().name))
        return;
    // A server may open its sockets long after it starts. They belong to whoever started it.
    const auto &holders = tracker_.context().memory.socket_holders;
    if (const auto holder = holders.find(change.item().name);
        change.domain == "sockets" && holder != holders.end())
        if (const Debt *start = ledger_.first_debt({"processes", holder->second}))
            suspects = start->suspects;
    ledger_.record(change, suspects);
}

void Guard::await(const std::function<bool()> &is_pending, Look look, Duration limit) {
    for (const Instant deadline = now() + limit; is_pending() && now() < deadline; observe(look))
        std::this_thread::sleep_for(25ms);
}

void Guard::settle(const std::function<std::vector<Ledger::Entry>()> &debts) {
    const auto may_settle = [](const Ledger::Entry &entry) {
        const DomainSpec *spec = find_domain(entry.first->first);
        return spec != nullptr && spec->settles;
    };
    await([&] { return std::ranges::any_of(debts(), may_settle); }, Look::settling,
          workspace_.options.duration("settle"));
}

void Guard::judge(const Ledger::Entry &entry, Findings &findings) {
    const auto &[domain, name] = *entry.first;
    Debt &debt = *entry.second;
    debt.is_judged = true;
    const Change change{domain, debt.before, item_in(tracker_.latest().domains.at(domain), name)};
    if (same_state(change.before, change.after) || !change.counts())
        return;
    // What the runner does to its own process, as an import does to the environment, ends with that process.
    const DomainSpec *spec = find_domain(domain);
    if (spec != nullptr &&
        spec->default_from.value_or(Observer::guard_in_process) == Observer::guard_in_process &&
        debt.suspects.spans.empty())
        return;
    // We may have first seen the item while another process's test had it changed.
    const auto is_foreign = [&](SpanId span) { return spans_[span].is_foreign(); };
    if (&debt == ledger_.first_debt(*entry.first) && std::ranges::any_of(debt.suspects.spans, is_foreign))
        if (const Snapshot *original = board_.original();
            original != nullptr && original->domains.contains(domain) &&
            same_state(item_in(original->domains.at(domain), name), change.after))
            return;
    findings.add(describe(change, ledger_.blame(debt)));
}

Findings Guard::end(SpanId span) {
    require_open(span);
    observe(Look::all);
    settle([&] { return ledger_.due_at_end_of(span); });

    Comparison result;
    for (const Ledger::Entry &entry : ledger_.due_at_end_of(span))
        judge(entry, result.findings);
    std::ranges::copy(result.findings.items, std::back_inserter(reported_));
    if (unjudged_spans_.erase(span) > 0)
        for (const auto &[name, domain] : failures_)
            check_presence(result, scope_, name, domain);

    spans_[span].has_ended = true;
    open_.erase(span);
    running_.erase(span);
    board_.post_running(own_suspects());
    board_.post_end(span);
    conclude_with_report(result.findings, workspace_.options, result.is_judged);
    return std::move(result.findings);
}

// Whether a test of another process may yet undo this debt and, if asked, its guard saw it arise.
bool Guard::is_anothers(const Ledger::Entry &entry, bool must_have_seen_it) const {
    const Debt &debt = *entry.second;
    // Guards share their built-in domains, but one's own domain is unknown to the others.
    if (must_have_seen_it && find_domain(entry.first->first) == nullptr)
        return false;
    return std::ranges::any_of(debt.owners, [&](SpanId owner) {
        const Span &span = spans_[owner];
        return span.is_foreign() && !span.has_ended &&
               (!must_have_seen_it || span.known_since <= debt.suspects.since_reading);
    });
}

Findings Guard::finish(Cancel *cancel) {
    require_unfinished();
    tracker_.use_token(cancel);
    is_finished_ = true;
    observe(Look::all);
    running_.clear();
    board_.post_running({});
    for (const SpanId span : std::exchange(open_, {})) {
        spans_[span].has_ended = true;
        board_.post_end(span);
    }
    const int64_t walks = tracker_.walks();
    tracker_.distrust();
    observe(Look::closing);
    settle([&] { return ledger_.unjudged(); });
    const auto must_wait = [&](const Ledger::Entry &entry) {
        return is_anothers(entry, false) && !is_anothers(entry, true);
    };
    await([&] { return std::ranges::any_of(ledger_.unjudged(), must_wait); }, Look::collected,
          time_for_others);

    Comparison result = compare(tracker_.first(), tracker_.latest());
    Findings &findings = result.findings;
    std::ranges::move(reported_, std::back_inserter(findings.items));
    for (const Ledger::Entry &entry : ledger_.unjudged()) {
        if (is_anothers(entry, true))
            findings.add(
                {"deferred", TG_SEVERITY_NOTE, entry.first->second,
                 "changed while a test of another process is still running, whose guard will judge it"});
        else
            judge(entry, findings);
    }
    // What changed while a directory above it could not be read.
    for (const Change &change : result.changes)
        if (ledger_.first_debt({change.domain, change.item().name}) == nullptr)
            findings.add(describe(
                change, ledger_.blame({.before = {}, .suspects = {.is_untimed = true}, .owners = {}})));
    for (const auto &[name, domain] : failures_)
        if (const Domain &first = tracker_.first().domains.at(name);
            first.status != domain.status && first.status != Domain::Status::failed)
            check_presence(result, scope_, name, domain);
    findings.counters.emplace_back("walks", walks);
    conclude_with_report(findings, workspace_.options, result.is_judged);
    return std::move(findings);
}

} // namespace tg::snapshot
