/* Fits a GP to a file, and writes the report. The file may be delimited text, gzip or xlsx.
 *
 * Usage: report_from_file DATA REPORT.html */
#include <bellfit_io.h>

int main(int argc, char **argv) {
    bf_io_reader *reader = NULL;
    const bf_table *rows = NULL;
    bf_model *model = NULL;
    char *html = NULL;
    bf_error error;
    if (argc != 3) {
        fputs("Usage: report_from_file DATA REPORT.html\n", stderr);
        return 2;
    }

    bool is_done =
        bf_io_reader_open(argv[1], NULL, NULL, &reader, &error) == BF_OK &&
        bf_io_reader_read_all(reader, NULL, &rows, &error) == BF_OK &&
        bf_fit(rows, NULL, &model, &error) == BF_OK &&
        bf_io_report((const bf_model *[]){model}, NULL, 1, rows, NULL, &html, &error) == BF_OK &&
        bf_io_save_text(html, argv[2], &error) == BF_OK;
    if (is_done) {
        printf("Fitted %zu rows of %s\n", bf_table_row_count(rows),
               bf_model_column(model, "target"));
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    bf_free(html);
    bf_model_free(model);
    bf_io_reader_free(reader);
    return is_done ? 0 : 1;
}
