// Fails the library's allocations, one after another. Each call must then report TG_ERROR_MEMORY, or still
// give the right result; the sanitisers catch what it leaks on the way out.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <new>
#include <string>

#include "main_calls.h"

namespace {

std::atomic<long> allocations;
std::atomic<long> first_failure = -1;
std::atomic<bool> stays_exhausted;

void *allocate(size_t size) noexcept {
    const long index = allocations++;
    const bool fails =
        first_failure >= 0 && (stays_exhausted ? index >= first_failure : index == first_failure);
    return fails ? nullptr : std::malloc(size);
}

// Returns how many attempts went wrong.
int sweep(const main_call &call, const std::string &directory, const std::string &cache) {
    int wrong = 0;
    long refused = 0;
    // Every one of the first allocations, then a sample.
    for (long index = 0;; index += 1 + index / 200) {
        std::filesystem::remove_all(cache);
        attempt result{directory.c_str(), cache.c_str(), TG_OK, ""};
        allocations = 0;
        first_failure = index;
        call.make(&result);
        first_failure = -1;
        const bool reached = allocations > index;
        if (reached && result.status == TG_ERROR_MEMORY) {
            ++refused;
        } else if (result.problem[0] != '\0') {
            std::printf("%s, allocation %ld: status %d: %s\n", call.name, index, result.status,
                        result.problem);
            ++wrong;
        }
        if (!reached) {
            std::printf("%s: %ld of %ld allocations gave TG_ERROR_MEMORY\n", call.name, refused, index);
            return wrong + (refused == 0 ? 1 : 0);
        }
    }
}

} // namespace

void *operator new(size_t size) {
    void *memory = allocate(size);
    return memory != nullptr ? memory : throw std::bad_alloc();
}
void *operator new(size_t size, const std::nothrow_t &) noexcept {
    return allocate(size);
}
void operator delete(void *memory) noexcept {
    std::free(memory);
}
void operator delete(void *memory, size_t) noexcept {
    std::free(memory);
}

int main() {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    std::string scratch = std::filesystem::temp_directory_path() / "truegreen-test-XXXXXX";
    if (mkdtemp(scratch.data()) == nullptr)
        return 1;
    std::filesystem::create_directory(scratch + "/work");
    // simdjson's once-only set-up aborts if it cannot allocate, so one undisturbed pass comes first.
    int wrong = make_main_calls((scratch + "/work").c_str(), (scratch + "/cache").c_str()) ? 0 : 1;
    for (const bool stays : {false, true}) {
        stays_exhausted = stays;
        for (const main_call *call = main_calls; call->name != nullptr; ++call)
            wrong += sweep(*call, scratch + "/work", scratch + "/cache");
    }
    std::filesystem::remove_all(scratch);
    return wrong == 0 ? 0 : 1;
}
