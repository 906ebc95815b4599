/* Gives each target the files of its corpus: the seeds, and every input that has ever broken it. */
#include "targets.h"

#include <glob.h>

static const char *corpus;

TEST(every_input_is_handled)
{
    for (const target *chosen = targets; chosen->name; chosen++) {
        glob_t files;
        require(glob(path_of("%s/%s/*", corpus, chosen->name).text, 0, NULL, &files) == 0);
        for (size_t i = 0; i < files.gl_pathc; i++) {
            size_t bytes;
            char *data = read_file(files.gl_pathv[i], &bytes);
            note_case("%s", files.gl_pathv[i]);
            chosen->run(data, bytes);
            chosen->run(data, bytes + 1); /* with its NUL, which picks the other schedule */
            free(data);
        }
        globfree(&files);
    }
}

int main(int argc, char **argv)
{
    corpus = argc > 1 ? argv[1] : "corpus";
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_input_is_handled)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
