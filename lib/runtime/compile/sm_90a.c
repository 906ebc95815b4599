#include "runtime/compile/sm_90a.h"

#include <stdlib.h>
#include <string.h>

#define VERSION "\n.version "
#define TARGET "\n.target sm_90"
#define MARK "//sm_90a "
#define EARLY_EXIT "/*sm_90*/exit;"

bool evi_ptx_for_sm_90a(evi_text *edited, const char *ptx, int groups)
{
    const char *version = strstr(ptx, VERSION), *target = strstr(ptx, TARGET);
    const char *entry = target ? strstr(target, ".entry") : NULL, *body = entry ? strstr(entry, "\n{") : NULL;
    const char *early = body ? strstr(body, EARLY_EXIT) : NULL;
    if (!version || !early || strtol(version + strlen(VERSION), NULL, 10) < 8)
        return false;
    const char *rest = target + strlen(TARGET);
    evi_text_append(edited, ptx, (size_t)(rest - ptx));
    evi_text_add(edited, *rest == 'a' ? "" : "a");
    evi_text_append(edited, rest, (size_t)(body - rest));
    evi_text_printf(edited, "\n.minnctapersm %d", groups);
    evi_text_append(edited, body, (size_t)(early - body));
    rest = early + strlen(EARLY_EXIT);
    for (const char *mark; (mark = strstr(rest, MARK)); rest = mark + strlen(MARK))
        evi_text_append(edited, rest, (size_t)(mark - rest));
    evi_text_add(edited, rest);
    return true;
}
