/* Says in which inputs the function is held monotone. */
#include "explain/explain.h"

#include "spec/directions.h"

static double sign_of(const bf_member *member, size_t input) {
    return member->monotone != NULL ? member->monotone->signs[input] : 0;
}

void bf_put_directions(const bf_member *member, bf_summary *summary) {
    for (int sign = 1; sign >= -1; sign -= 2) {
        json_t *names = bf_summary_set(summary, bf_direction_name(sign), json_array());
        for (size_t d = 0; d < bf_own_count(member->inputs); d++) {
            if (sign_of(member, d) == sign) {
                bf_summary_put(summary, names, NULL, json_string(member->inputs->items[d].name));
            }
        }
    }
}

void bf_describe_directions(const bf_member *member, bf_summary *summary) {
    if (member->monotone == NULL) {
        return;
    }
    const char *joint = "held ";
    bf_summary_start_line(summary, "Monotone");
    for (size_t d = 0; d < bf_own_count(member->inputs); d++) {
        if (sign_of(member, d) != 0) {
            bf_text_add(&summary->text, "%s%s in %s", joint, bf_direction_name(sign_of(member, d)),
                        member->inputs->items[d].name);
            joint = ", ";
        }
    }
    bf_text_add(&summary->text, ", over the rows' range\n");
}
