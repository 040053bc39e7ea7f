/* Whole commands, with each allocation failing in turn. */
#include "tests/c/check.h"
#include "tests/c/failing_allocation.h"

#include "cli/session.h"

#include <dirent.h>
#include <unistd.h>
#include <zip.h>

static const char TABLE[] = "Title\nt;g;x;y\n13/01/2020;\xE9;1,5 kg;2\n14/01/2020;b;2,5 kg;3\n"
                            "15/01/2020;b;-99;4\n16/01/2020;\xE9;4 kg;3,5\nTotal;;;12,5\n";

static void write_gzip(const char *path) {
    gzFile file = gzopen(path, "wb");
    assert_true(gzputs(file, TABLE) > 0);
    assert_int_equal(gzclose(file), Z_OK);
}

static void write_workbook(const char *path) {
    static const char *const PARTS[][2] = {
        {"xl/workbook.xml", "<w><sheet name='One' id='a'/></w>"},
        {"xl/_rels/workbook.xml.rels",
         "<r><Relationship Id='a' Type='/worksheet' Target='one'/><Relationship Type='/styles' "
         "Target='styles'/><Relationship Type='/sharedStrings' Target='strings'/></r>"},
        {"xl/styles", "<s><cellXfs><xf numFmtId='14'/></cellXfs></s>"},
        {"xl/strings", "<s><si><t>t</t></si></s>"},
        {"xl/one", "<s><row><c t='s'><v>0</v></c></row><row><c><v>40000</v></c></row></s>"}};
    zip_t *archive = zip_open(path, ZIP_CREATE, NULL);
    for (size_t i = 0; i < BF_LENGTH(PARTS); i++) {
        zip_source_t *part = zip_source_buffer(archive, PARTS[i][1], strlen(PARTS[i][1]), 0);
        assert_true(zip_file_add(archive, PARTS[i][0], part, 0) >= 0);
    }
    assert_int_equal(zip_close(archive), 0);
}

static size_t count_files(void) {
    size_t count = 0;
    DIR *folder = opendir(".");
    CHECK(folder != NULL, "cannot list the folder");
    while (readdir(folder) != NULL) {
        count++;
    }
    closedir(folder);
    return count;
}

/* With its output and messages sent nowhere. */
static int run_silently(char **words, size_t fails_at) {
    int count = 0;
    FILE *shown[2] = {stdout, stderr};
    while (words[count] != NULL) {
        count++;
    }
    stdout = stderr = fopen("/dev/null", "w");
    allocations = 0;
    failing = fails_at;
    int status = run_command_line(count, words);
    failing = SIZE_MAX;
    fclose(stdout);
    stdout = shown[0];
    stderr = shown[1];
    return status;
}

enum {
    MOST_FAILURES = 2000 /* of one command; a report has six times as many allocations */
};

#define FAIL_EACH(...) fail_each((char *[]){__VA_ARGS__, "--threads", "1", NULL})

static void fail_each(char **words) {
    assert_int_equal(run_silently(words, SIZE_MAX), 0);
    size_t total = allocations;
    size_t files = count_files();
    assert_true(total > 30);
    for (size_t k = 0; k < total; k += 1 + total / MOST_FAILURES) {
        CHECK(run_silently(words, k) == 1, "%s: allocation %zu of %zu", words[0], k, total);
        assert_int_equal(count_files(), files);
    }
}

TEST(each_command_fails_cleanly) {
    char folder[] = "/tmp/bellfit-test-XXXXXX";
    assert_true(mkdtemp(folder) != NULL && chdir(folder) == 0);
    write_gzip("data.gz");
    write_workbook("data.xlsx");
    FAIL_EACH("fit", "data.gz", "--model", "linear", "--missing", "-99", "-o", "m.bf");
    FAIL_EACH("predict", "m.bf", "data.gz", "-o", "out.csv");
    FAIL_EACH("sample", "m.bf", "--at", "g=new,x=1", "--grid", "t=2020:2021:3");
    FAIL_EACH("update", "m.bf", "data.gz", "--type", "g=category");
    FAIL_EACH("report", "m.bf", "m.bf", "--data", "data.gz", "--at", "x=2", "-o", "out.csv");
    FAIL_EACH("plot", "map", "m.bf", "--grid", "x=0:1:40", "--grid", "t=2020:2021:40");
    FAIL_EACH("plot", "contours", "m.bf", "--along", "x,intercept");
    FAIL_EACH("suggest", "m.bf", "--explore", "--from", "data.gz", "--picture", "out.csv");
    FAIL_EACH("suggest", "--bounds", "x=0:1,g=a|b", "-o", "out.csv");
    FAIL_EACH("suggest", "--bounds", "x=0:1,g=a|b", "--runs", "1", "--append", "out.csv");
    FAIL_EACH("invert", "m.bf", "data.gz", "--solve", "x", "--picture", "out.csv");
    FAIL_EACH("inspect", "data.xlsx", "--rows", "1");
    FAIL_EACH("inspect", "data.gz", "--json");
    bf_model *model = NULL;
    OK(bf_model_load("m.bf", &model, &last_error));
    bf_model_free(model);
    assert_int_equal(unlink("data.gz") | unlink("data.xlsx") | unlink("m.bf") | unlink("out.csv") |
                         rmdir(folder),
                     0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_command_fails_cleanly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
