/* A report as one page that needs no other file. The scripts in page/ build it from page_data(). */
#include "report/page_data.h"
#include "report/render.h"

#include <stdlib.h>
#include <string.h>

#define FILE_BYTES(path) ".incbin \"" path "\"\n"
#define PAGE_FILE(name) FILE_BYTES(PAGE_DIR "/" name)
#define EMBED(name, files)                                                                         \
    __asm__(".pushsection .rodata\n" #name ":\n" files ".byte 0\n.popsection");                    \
    extern const char name[] __attribute__((visibility("hidden")))

/* clang-format off */
EMBED(page_style, PAGE_FILE("page.css"));
EMBED(page_charts, FILE_BYTES(CHART_JS));
EMBED(page_script, PAGE_FILE("elements.js") PAGE_FILE("values.js") PAGE_FILE("rows.js")
                   PAGE_FILE("table.js") PAGE_FILE("series.js") PAGE_FILE("flames.js")
                   PAGE_FILE("timeline.js") PAGE_FILE("layout.js") PAGE_FILE("graph.js")
                   PAGE_FILE("listing.js") PAGE_FILE("findings.js") PAGE_FILE("frame.js")
                   PAGE_FILE("report.js"));
/* clang-format on */

enum {
    LONGEST_TITLE = 200,
    LONGEST_PLAIN_TEXT = 50000
};

static void put_escaped(const char *text, size_t most_bytes, FILE *out) {
    const char *end = NULL;
    g_utf8_validate_len(text, strnlen(text, most_bytes), &end);
    g_autofree char *escaped = g_markup_escape_text(text, end - text);
    fprintf(out, "%s%s", escaped, *end ? "…" : "");
}

/* For viewers that run no scripts, as many CI servers' do. */
static void put_plain_text(const report *self, FILE *out) {
    char *text = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&text, &length);
    report_render_text(self, (report_text_style){.rows = REPORT_DEFAULT_ROWS}, memory);
    fclose(memory);
    fputs("<pre id=\"plain\">", out);
    put_escaped(text, LONGEST_PLAIN_TEXT, out);
    fputs(
        "</pre>\n<p id=\"unscripted\">Allow scripts to see the charts and the whole tables.</p>\n",
        out);
    free(text);
}

/* Lets this script run, and none that a name might smuggle in. */
static void put_permission(const char *script, FILE *out) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize length = sizeof digest;
    g_checksum_update(checksum, (const guchar *)script, -1);
    g_checksum_get_digest(checksum, digest, &length);
    g_autofree char *hash = g_base64_encode(digest, length);
    fprintf(out, " 'sha256-%s'", hash);
}

void report_render_html(const report *self, FILE *out) {
    bool has_series = false;
    g_autofree char *data = page_data(self, &has_series);
    const char *scripts[] = {page_charts, page_script, NULL};
    const char **needed = has_series ? scripts : scripts + 1;

    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta name=\"generator\" content=\"inquest " INQUEST_VERSION "\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "img-src data:; style-src 'unsafe-inline'; script-src",
          out);
    for (const char **script = needed; *script; script++)
        put_permission(*script, out);
    fputs("\">\n<link rel=\"icon\" href=\"data:,\">\n<title>", out);
    put_escaped(self->title, LONGEST_TITLE, out);
    fprintf(out, "</title>\n<style>\n%s</style>\n</head>\n<body>\n", page_style);
    put_plain_text(self, out);
    fprintf(out, "<script id=\"data\" type=\"application/json\">%s</script>\n", data);
    for (const char **script = needed; *script; script++)
        fprintf(out, "<script>%s</script>\n", *script);
    fputs("</body>\n</html>\n", out);
}
