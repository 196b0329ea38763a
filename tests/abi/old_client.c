/* test_abi.py builds this with the baseline's headers, and runs it against today's library. */
#include "main_calls.h"

int main(int argc, char **argv) {
    return argc == 3 && make_main_calls(argv[1], argv[2]) ? 0 : 1;
}
