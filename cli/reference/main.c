#include "cli/reference/reference.h"

#include <string.h>

int main(int count, char **words) {
    if (count != 2 || (strcmp(words[1], "man") != 0 && strcmp(words[1], "bash") != 0)) {
        fputs("Usage: bellfit_reference man|bash\n", stderr);
        return 2;
    }
    (strcmp(words[1], "man") == 0 ? print_man_page : print_completion)();
    return fflush(stdout) == 0 ? 0 : 1;
}
