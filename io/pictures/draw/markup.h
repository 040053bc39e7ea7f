/* Users' text in XML, HTML and JSON, where it must stay text, and the room that it takes. */
#ifndef BELLFIT_IO_PICTURES_DRAW_MARKUP_H
#define BELLFIT_IO_PICTURES_DRAW_MARKUP_H

#include <stdint.h>
#include <stdio.h>

/* Reads one character and moves past it. What XML cannot hold, as a faulty byte, becomes U+FFFD. */
uint32_t next_character(const char **text);

/* For an element's content or a quoted attribute. `length` may be SIZE_MAX. */
void put_escaped_part(FILE *out, const char *text, size_t length);
void put_escaped(FILE *out, const char *text);

/* With its quotes, and safe within a script element. */
void put_json_text(FILE *out, const char *text);

/* How many cells of a terminal it takes. */
int character_cells(uint32_t character);

/* In pixels. The reader's font is not known, so this errs on the wide side. */
double text_width(const char *text, double size);

/* The bytes that fit in the width. */
size_t text_fitting(const char *text, double size, double width);

/* The same, but at least one character, and up to a space if there is one. */
size_t text_first_line(const char *text, double size, double width);
size_t text_line_count(const char *text, double size, double width);

#endif
