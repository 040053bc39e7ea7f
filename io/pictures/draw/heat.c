/* Heat maps: a few cells as rectangles, and many as an embedded PNG image. */
#include "io/pictures/draw/canvas.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

enum {
    MOST_RECTANGLES = 1000,
    SHADES = 255, /* after them comes the blank */
    STOPS = 7,
    STRIP_PARTS = 48
};

/* Each changes steadily in lightness, from either end or from the middle, so that it survives
 * colour blindness and grey print. The first follows viridis, by Smith, van der Walt and Firing. */
static const uint32_t COLORMAPS[][STOPS] = {
    [COLORMAP_SEQUENTIAL] = {0x440154, 0x443983, 0x31688E, 0x21918C, 0x35B779, 0x90D743, 0xFDE725},
    [COLORMAP_SD] = {0xFFF6E8, 0xFDDDB4, 0xFBB877, 0xF28C42, 0xD6601C, 0xA33F0E, 0x632607},
    [COLORMAP_DIVERGING] = {0x0B4478, 0x3D86C0, 0xA3C9E4, 0xF4F4F2, 0xF6BE94, 0xDB7430, 0x8C3400}};

static uint32_t color_at(colormap colors, double share) {
    double place = fmax(0, fmin(1, share)) * (STOPS - 1);
    size_t stop = bf_min((size_t)place, STOPS - 2);
    uint32_t color = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double from = COLORMAPS[colors][stop] >> shift & 0xFF;
        double to = COLORMAPS[colors][stop + 1] >> shift & 0xFF;
        color |= (uint32_t)lround(from + (place - (double)stop) * (to - from)) << shift;
    }
    return color;
}

static void put_rectangle(FILE *out, box place, uint32_t color) {
    fprintf(out, "<path fill=\"#%06x\" d=\"M%.2f %.2fh%.2fv%.2fh%.2fz\"/>", color, place.left,
            place.top, place.width, place.height, -place.width);
}

void put_color_strip(FILE *out, colormap colors, box place) {
    double step = place.width / STRIP_PARTS;
    fputs("<g shape-rendering=\"crispEdges\">", out);
    for (int k = 0; k < STRIP_PARTS; k++) {
        put_rectangle(out, (box){place.left + k * step, place.top, step + 0.3, place.height},
                      color_at(colors, (k + 0.5) / STRIP_PARTS));
    }
    fputs("</g>\n", out);
}

static void put_rectangles(FILE *out, const heat_map *heat, double width, double height) {
    box cell = {0, 0, width / (double)heat->columns + 0.3, height / (double)heat->rows + 0.3};
    fputs("<g shape-rendering=\"crispEdges\">", out);
    for (size_t row = 0; row < heat->rows; row++) {
        for (size_t column = 0; column < heat->columns; column++) {
            double share = axis_share(&heat->key, heat->values[row * heat->columns + column]);
            cell.left = width * (double)column / (double)heat->columns;
            cell.top = height * (1 - (double)(row + 1) / (double)heat->rows);
            if (!isnan(share)) {
                put_rectangle(out, cell, color_at(heat->colors, share));
            }
        }
    }
    fputs("</g>\n", out);
}

static unsigned char *add_number(unsigned char *at, uint32_t number, int bytes) {
    for (int shift = 8 * (bytes - 1); shift >= 0; shift -= 8) {
        *at++ = (unsigned char)(number >> shift);
    }
    return at;
}

/* The content is in place already, after room for the length and the type. */
static unsigned char *close_chunk(unsigned char *start, const char type[4], size_t size) {
    memcpy(add_number(start, (uint32_t)size, 4), type, 4);
    return add_number(start + 8 + size, (uint32_t)crc32(0, start + 4, (uInt)size + 4), 4);
}

/* Up to the pixels: 8 bits each, from a palette. */
static unsigned char *add_preamble(unsigned char *at, const heat_map *heat) {
    at = add_number(add_number(at, 0x89504E47, 4), 0x0D0A1A0A, 4);
    unsigned char *content = add_number(at + 8, (uint32_t)heat->columns, 4);
    add_number(add_number(content, (uint32_t)heat->rows, 4), 0x0803, 2);
    at = close_chunk(at, "IHDR", 13);
    for (size_t shade = 0; shade <= SHADES; shade++) {
        add_number(at + 8 + 3 * shade, color_at(heat->colors, ((double)shade + 0.5) / SHADES), 3);
    }
    at = close_chunk(at, "PLTE", 3 * (size_t)(SHADES + 1));
    memset(at + 8, 0xFF, SHADES);
    return close_chunk(at, "tRNS", SHADES + 1);
}

static void put_base64(FILE *out, const unsigned char *bytes, size_t size) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < size; i += 3) {
        uint32_t group = (uint32_t)bytes[i] << 16 | (uint32_t)bytes[i + 1] << 8 | bytes[i + 2];
        for (size_t k = 0; k < 4; k++) {
            putc(i + k <= size ? DIGITS[group >> (18 - 6 * k) & 63] : '=', out);
        }
    }
}

static bf_status put_image(const canvas *paper, const heat_map *heat, double width, double height) {
    size_t stride = heat->columns + 1; /* each row starts with its filter, which is none */
    uLongf size = compressBound(stride * heat->rows);
    unsigned char *pixels = NULL;
    unsigned char *file = NULL;
    BF_TRY(BF_NEW(paper->arena, pixels, stride * heat->rows, paper->error));
    BF_TRY(BF_NEW(paper->arena, file, size + 2048, paper->error));
    for (size_t i = 0; i < heat->columns * heat->rows; i++) {
        double share = axis_share(&heat->key, heat->values[i]);
        pixels[(heat->rows - 1 - i / heat->columns) * stride + 1 + i % heat->columns] =
            isnan(share) ? SHADES : (unsigned char)fmax(0, fmin(SHADES - 1, share * SHADES));
    }
    unsigned char *at = add_preamble(file, heat);
    if (compress(at + 8, &size, pixels, stride * heat->rows) != Z_OK) {
        return BF_FAIL_MEMORY(paper->error);
    }
    at = close_chunk(close_chunk(at, "IDAT", size), "IEND", 0);
    fprintf(paper->out,
            "<image width=\"%.1f\" height=\"%.1f\" preserveAspectRatio=\"none\" "
            "xlink:href=\"data:image/png;base64,",
            width, height);
    put_base64(paper->out, file, (size_t)(at - file));
    fputs("\"/>\n", paper->out);
    return BF_OK;
}

/* Covers each run of faded cells in a row with one rectangle. */
static void put_veil(FILE *out, const heat_map *heat, double width, double height) {
    fprintf(out, "<path class=\"veil\" transform=\"scale(%.5f %.5f)\" d=\"",
            width / (double)heat->columns, height / (double)heat->rows);
    for (size_t row = 0; row < heat->rows; row++) {
        const bool *is_faded = heat->is_faded + row * heat->columns;
        for (size_t column = 0, run = 0; column <= heat->columns; column++) {
            bool goes_on = column < heat->columns && is_faded[column];
            if (!goes_on && run > 0) {
                fprintf(out, "M%zu %zuh%zuv1h-%zuz", column - run, heat->rows - 1 - row, run, run);
            }
            run = goes_on ? run + 1 : 0;
        }
    }
    fputs("\"/>\n", out);
}

bf_status put_heat(const canvas *paper, const heat_map *heat, double width, double height) {
    if (heat->columns * heat->rows > MOST_RECTANGLES) {
        BF_TRY(put_image(paper, heat, width, height));
    } else {
        put_rectangles(paper->out, heat, width, height);
    }
    if (heat->is_faded != NULL) {
        put_veil(paper->out, heat, width, height);
    }
    return BF_OK;
}
