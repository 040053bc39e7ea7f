/* The XML parts of a zip archive, read as events. Names come without their namespace prefix. */
#ifndef BELLFIT_IO_TABLES_WORKBOOK_PACKAGE_H
#define BELLFIT_IO_TABLES_WORKBOOK_PACKAGE_H

#include "io/tables/source/buffer.h"

#include <zip.h>

typedef struct {
    zip_t *archive;
    double size;
} package;

/* Borrows the bytes. */
bf_status package_open(package *opened, const byte_buffer *packed, bf_error *error);
void package_close(package *opened);
bool package_has(const package *opened, const char *part);

typedef struct {
    char text[512];
} part_name;

/* Names the part that a link in the part `source` leads to. The source "" is the archive itself. */
part_name package_resolve(const char *source, const char *target);

/* Names the part that holds the links of the part `source`. */
part_name package_links_of(const char *source);

typedef struct {
    bf_status (*start)(void *context, const char *name, const char **attributes, bf_error *error);
    /* `text` is what came since the latest tag. May be NULL. */
    bf_status (*end)(void *context, const char *name, const char *text, bf_error *error);
    void *context;
} xml_listener;

bf_status package_parse(const package *opened, const char *part, xml_listener listener,
                        bf_error *error);

/* "" if it is absent. */
const char *xml_attribute(const char **attributes, const char *name);
bool xml_is_true(const char **attributes, const char *name);

#endif
