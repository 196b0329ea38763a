#include "capi/journal.h"

#include "capi/facade.h"
#include "capi/quarantine.h"
#include "flake/render.h"
#include "workspace/workspace.h"

using namespace tg::capi;

namespace {

tg::Batch batch_of(const tg_observation *observations, size_t count, size_t stride) {
    return {count, [=](size_t index) {
                const tg_observation given = record_at(observations, index, stride);
                // C may store any number there, which C++ must not load as the enum.
                std::underlying_type_t<tg_outcome> outcome = 0;
                std::memcpy(&outcome, &given.outcome, sizeof outcome);
                return tg::Observation{view(given.package),
                                       view(given.test),
                                       view(given.fingerprint),
                                       outcome <= TG_OUTCOME_SKIP ? given.outcome : TG_OUTCOME_UNKNOWN,
                                       view(given.source),
                                       view(given.detail),
                                       view(given.tree),
                                       given.unix_time,
                                       given.seconds};
            }};
}

// Stores what `work` did, or zeros if it fails or there is no journal.
template <typename Work>
tg_status count_work(const tg_journal *journal, tg_journal_totals *out, size_t stride, tg_error **error,
                     Work &&work) {
    tg::JournalTotals done;
    const tg_status status = guard(error, [&] {
        if (journal != nullptr)
            done = work();
    });
    fill(1, 0, out, 1, stride, [&](size_t) {
        return tg_journal_totals{done.observations, done.duplicates, done.skips, done.aged_out,
                                 done.malformed};
    });
    return status;
}

} // namespace

tg_status tg_journal_open(tg_journal **journal, const tg_options *options, tg_error **error) {
    return guard(error, [&] {
        required(journal, "journal") = nullptr;
        const tg::Workspace workspace = tg::open_workspace(options_of(options));
        if (!workspace.options.flag("no-cache"))
            *journal = new tg_journal{tg::Journal(workspace.cache_directory())};
    });
}

void tg_journal_free(tg_journal *journal) {
    delete journal;
}

tg_status tg_journal_record(tg_journal *journal, const tg_observation *observations, size_t count,
                            size_t stride, tg_error **error) {
    return guard(error, [&] {
        if (journal != nullptr)
            journal->value.record(batch_of(observations, count, stride));
    });
}

tg_status tg_journal_import(tg_journal *journal, tg_str path, tg_cancel *cancel, tg_journal_totals *totals,
                            size_t stride, tg_error **error) {
    return count_work(journal, totals, stride, error,
                      [&] { return journal->value.import_file(system_text(path), cancel_of(cancel)); });
}

tg_status tg_journal_export(const tg_journal *journal, const tg_options *options, tg_str path,
                            tg_cancel *cancel, tg_journal_totals *totals, size_t stride, tg_error **error) {
    return count_work(journal, totals, stride, error, [&] {
        return journal->value.export_file(system_text(path), options_of(options).flag("details"),
                                          cancel_of(cancel));
    });
}

tg_status tg_journal_export_fd(const tg_journal *journal, const tg_options *options, int fd, tg_format format,
                               tg_cancel *cancel, tg_journal_totals *totals, size_t stride,
                               tg_error **error) {
    return count_work(journal, totals, stride, error, [&] {
        return journal->value.export_to(fd, format, options_of(options).flag("details"), cancel_of(cancel));
    });
}

tg_status tg_journal_compact(tg_journal *journal, tg_cancel *cancel, tg_journal_totals *totals, size_t stride,
                             tg_error **error) {
    return count_work(journal, totals, stride, error,
                      [&] { return journal->value.compact(tg::unix_now(), cancel_of(cancel)); });
}

tg_status tg_journal_load(const tg_journal *journal, tg_cancel *cancel, tg_observations **observations,
                          tg_error **error) {
    return create(observations, error, [&] {
        return journal != nullptr ? journal->value.load(cancel_of(cancel)) : tg::LoadedJournal();
    });
}

size_t tg_observations_count(const tg_observations *observations) {
    return observations != nullptr ? observations->value.size() : 0;
}

size_t tg_observations_get(const tg_observations *observations, size_t first, tg_observation *out,
                           size_t count, size_t stride) {
    return fill(tg_observations_count(observations), first, out, count, stride, [&](size_t index) {
        const tg::Observation one = observations->value.at(index);
        return tg_observation{borrow(one.package), borrow(one.test),   borrow(one.fingerprint),
                              borrow(one.source),  borrow(one.detail), borrow(one.tree),
                              one.unix_time,       one.seconds,        one.outcome};
    });
}

uint64_t tg_observations_malformed_lines(const tg_observations *observations) {
    return observations != nullptr ? observations->value.malformed : 0;
}

void tg_observations_free(tg_observations *observations) {
    delete observations;
}

tg_status tg_journal_detect(const tg_journal *journal, tg_flakes **flakes, tg_error **error) {
    return tg_journal_detect_cancellable(journal, nullptr, flakes, error);
}

tg_status tg_journal_detect_cancellable(const tg_journal *journal, tg_cancel *cancel, tg_flakes **flakes,
                                        tg_error **error) {
    return create(flakes, error, [&] {
        return journal != nullptr ? journal->value.detect(cancel_of(cancel)) : tg::Flakes();
    });
}

tg_status tg_flakes_detect(tg_flakes **flakes, const tg_observation *observations, size_t count,
                           size_t stride, tg_error **error) {
    return create(flakes, error,
                  [&] { return tg::detect_flakes(batch_of(observations, count, stride), tg::unix_now()); });
}

size_t tg_flakes_count(const tg_flakes *flakes) {
    return flakes != nullptr ? flakes->value.tests.size() : 0;
}

size_t tg_flakes_get(const tg_flakes *flakes, size_t first, tg_flake *out, size_t count, size_t stride) {
    return fill(tg_flakes_count(flakes), first, out, count, stride, [&](size_t index) {
        const tg::Flake &flake = flakes->value.tests[index];
        return tg_flake{borrow(flake.package), borrow(flake.test), flake.evidence.size(),
                        flake.passes,          flake.fails,        flake.suspected};
    });
}

size_t tg_flakes_evidence(const tg_flakes *flakes, size_t flake, size_t first, tg_evidence *out, size_t count,
                          size_t stride) {
    if (flake >= tg_flakes_count(flakes))
        return 0;
    const auto evidence = flakes->value.tests[flake].evidence;
    return fill(evidence.size(), first, out, count, stride, [&](size_t index) {
        const tg::Evidence &one = *evidence[index];
        return tg_evidence{borrow(one.fingerprint), borrow(one.detail), one.sources.data(),
                           one.sources.size(),      one.passes,         one.fails,
                           one.first_unix,          one.last_unix,      one.suspected};
    });
}

uint64_t tg_flakes_malformed_lines(const tg_flakes *flakes) {
    return flakes != nullptr ? flakes->value.malformed : 0;
}

tg_status tg_flakes_render(const tg_flakes *flakes, const tg_quarantine *quarantine, tg_format format,
                           tg_text **text, tg_error **error) {
    return create(text, error, [&] {
        const tg::Quarantine none;
        return tg::render(required(flakes, "flakes").value, quarantine != nullptr ? quarantine->value : none,
                          format, tg::unix_now());
    });
}

void tg_flakes_free(tg_flakes *flakes) {
    delete flakes;
}
