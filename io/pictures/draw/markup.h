/* Users' text in XML, HTML and JSON, where it must stay text, and the room that it takes. */
#ifndef BELLFIT_IO_PICTURES_DRAW_MARKUP_H
#define BELLFIT_IO_PICTURES_DRAW_MARKUP_H

#include <stdint.h>
#include <stdio.h>

/* Reads one character and moves past it. A faulty byte or a control character becomes U+FFFD. */
uint32_t next_character(const char **text);

/* These write text as an element's content or a quoted attribute. `length` may be SIZE_MAX. */
void put_escaped_part(FILE *out, const char *text, size_t length);
void put_escaped(FILE *out, const char *text);

/* Writes a JSON string, with its quotes, that is safe within a script element. */
void put_json_text(FILE *out, const char *text);

/* Returns how many cells of a terminal a character takes. */
int character_cells(uint32_t character);

/* Estimates a text's width in pixels, at that size of font. The font is not known, so this errs on
 * the wide side. */
double text_width(const char *text, double size);

/* Returns how many bytes of the text fit in the width. */
size_t text_fitting(const char *text, double size, double width);

/* The same, but at least one character, and up to a space if there is one. */
size_t text_first_line(const char *text, double size, double width);

/* Counts the lines of the text, wrapped that way. */
size_t text_line_count(const char *text, double size, double width);

#endif
