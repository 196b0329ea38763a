/* Prints a letter for each history in a file: y if it is linearizable. linearizability.py gives the format.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <truegreen/contract.h>

int main(void) {
    struct stat file;
    if (fstat(0, &file) != 0)
        return 2;
    const int64_t *at = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, 0, 0);
    if (at == MAP_FAILED)
        return 2;
    const size_t words = (size_t)file.st_size / sizeof *at;
    for (const int64_t *end = at + words; at < end;) {
        const tg_history_kind kind = (tg_history_kind)*at++;
        const size_t count = (size_t)*at++;
        tg_history_call *calls = calloc(count, sizeof *calls);
        for (size_t i = 0; calls && i < count; at += 5 + at[4], ++i)
            calls[i] =
                (tg_history_call){at[0], at[1], at[2], at + 5, (size_t)at[4], (size_t)at[3], at[2] >= 0};
        tg_findings *findings = NULL;
        const tg_status status = tg_history_check(&findings, kind, calls, count, sizeof *calls, NULL);
        free(calls);
        if (status != TG_OK)
            return 2;
        putchar(tg_findings_verdict(findings) == TG_VERDICT_GREEN ? 'y' : 'n');
        tg_findings_free(findings);
    }
    return 0;
}
