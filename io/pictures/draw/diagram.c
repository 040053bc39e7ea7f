/* A graphical model: observed nodes are shaded, and fixed values have no circle. */
#include "io/pictures/draw/canvas.h"

#include <math.h>

enum {
    RADIUS = 19,
    COLUMN_STEP = 108,
    ROW_STEP = 88,
    PLATE_ROW = 2
};

typedef struct {
    double x;
    double y;
} spot;

static spot spot_of(size_t index, box place) {
    size_t row = index / 3;
    return (spot){place.left + place.width / 2 + COLUMN_STEP * ((double)(index % 3) - 1),
                  place.top + 36 + ROW_STEP * (double)row};
}

static void put_arrow(FILE *out, spot from, spot to) {
    double length = hypot(to.x - from.x, to.y - from.y);
    spot unit = {(to.x - from.x) / length, (to.y - from.y) / length};
    spot tip = {to.x - (RADIUS + 1) * unit.x, to.y - (RADIUS + 1) * unit.y};
    spot base = {tip.x - 9 * unit.x, tip.y - 9 * unit.y};
    fprintf(out, "<path stroke=\"currentColor\" stroke-width=\"1.3\" d=\"M%.1f %.1fL%.1f %.1f\"/>",
            from.x + RADIUS * unit.x, from.y + RADIUS * unit.y, base.x, base.y);
    fprintf(out, "<path d=\"M%.1f %.1fL%.1f %.1fL%.1f %.1fz\"/>\n", tip.x, tip.y,
            base.x - 4 * unit.y, base.y + 4 * unit.x, base.x + 4 * unit.y, base.y - 4 * unit.x);
}

/* The meaning goes where no arrow comes: above, below in the plate, and else up to the right. */
static void put_node(FILE *out, const diagram *graph, size_t index, box place) {
    static const char *const KINDS[] = {"fixed", "random", "observed"};
    const diagram_node *node = &graph->nodes[index];
    spot at = spot_of(index, place);
    fprintf(out, "<g class=\"node %s\">", KINDS[node->kind]);
    if (node->kind != NODE_FIXED) {
        fprintf(out,
                "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%d\" stroke=\"currentColor\" "
                "stroke-width=\"1.3\" fill-opacity=\"%g\"/>",
                at.x, at.y, RADIUS, node->kind == NODE_OBSERVED ? 0.25 : 0);
    }
    fprintf(out, "<text class=\"symbol\" x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\">%s</text>",
            at.x, at.y + 5, node->symbol);
    text_place text = {at.x, at.y - RADIUS - 5, ALIGN_MIDDLE, STYLE_MUTED, COLUMN_STEP - 12, 0};
    if (index / 3 == PLATE_ROW) {
        text.y = at.y + RADIUS + 15;
    } else if (index >= 3 && graph->nodes[index - 3].symbol != NULL) {
        text = (text_place){at.x + 8, at.y - RADIUS - 3, ALIGN_START, STYLE_MUTED, 66, 0};
    }
    put_label(out, text, node->meaning);
    fputs("</g>", out);
}

void put_diagram(FILE *out, const diagram *graph, box place) {
    spot corner = spot_of(3 * (size_t)PLATE_ROW, place);
    box plate = {corner.x - COLUMN_STEP / 2.0, corner.y - RADIUS - 14, 2 * COLUMN_STEP, 94};
    fprintf(out,
            "<rect class=\"axis plate\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" "
            "rx=\"8\"/>",
            plate.left, plate.top, plate.width, plate.height);
    put_label(out,
              (text_place){plate.left + plate.width - 8, plate.top + plate.height - 8, ALIGN_END,
                           STYLE_SMALL, plate.width, 0},
              graph->plate);
    for (size_t i = 0; i < BF_LENGTH(graph->nodes); i++) {
        if (graph->nodes[i].symbol == NULL) {
            continue;
        }
        put_node(out, graph, i, place);
        for (size_t child = 0; child < BF_LENGTH(graph->nodes); child++) {
            if ((graph->nodes[i].children >> child & 1) != 0) {
                put_arrow(out, spot_of(i, place), spot_of(child, place));
            }
        }
    }
}
