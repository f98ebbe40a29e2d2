#include "support/projects.h"

#include "bisect_project.h"

const char *new_project(words files) {
    const char *project = scratch_path("project");
    g_mkdir_with_parents(project, 0777);
    for (; files && *files; files += 2)
        write_project_file(project, files[0], files[1]);
    return project;
}

words in_project(const char *project, words command) {
    return concat_words(WORDS("env", "-C", project, text_of("XDG_CACHE_HOME=%s.cache", project)),
                        command);
}

outcome run_in(const char *project, const char *shell_line) {
    return run_words(in_project(project, WORDS("sh", "-c", shell_line)));
}

json_t *bisect_build_with(const char *project, int status, words options) {
    outcome result = run_words(
        in_project(project, concat_words(WORDS(INQUEST, "bisect", "build", "--json"), options)));
    assert_status(result, status);
    g_test_message("%s", result.out);
    return outcome_json(result);
}

json_t *finding_of_kind(const json_t *report, const char *kind) {
    size_t i = 0;
    json_t *finding = NULL;
    json_array_foreach(json_object_get(report, "findings"), i, finding) {
        if (g_str_equal(member_text(finding, "kind"), kind))
            return finding;
    }
    g_error("no finding of kind %s in %s", kind, json_dumps(report, JSON_INDENT(1)));
}
