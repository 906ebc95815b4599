/* A folder that nobody but this user, the system and its administrators can write to. */
#include "base/vector.h"
#include "base/windows/win32.h"

#include <sddl.h>
#include <wchar.h>

typedef union user {
    TOKEN_USER token;
    char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
} user;

static bool find_user(user *found)
{
    HANDLE token;
    DWORD bytes;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return false;
    const bool known = GetTokenInformation(token, TokenUser, found, sizeof *found, &bytes);
    CloseHandle(token);
    return known;
}

/* Full control for the user and the system, passed on to its files, and nothing from its parent. */
static PSECURITY_DESCRIPTOR private_security(PSID owner)
{
    PSECURITY_DESCRIPTOR security = NULL;
    char *name;
    if (!ConvertSidToStringSidA(owner, &name))
        return NULL;
    evi_text rules = {0};
    evi_text_printf(&rules, "D:P(A;OICI;FA;;;%s)(A;OICI;FA;;;SY)", name);
    if (!rules.failed)
        ConvertStringSecurityDescriptorToSecurityDescriptorA(rules.data, SDDL_REVISION_1, &security, NULL);
    evi_text_free(&rules);
    LocalFree(name);
    return security;
}

static void make_folder(const char *path, PSID owner)
{
    wchar_t *wide = evi_win32_path(path);
    const bool is_missing = wide && GetFileAttributesW(wide) == INVALID_FILE_ATTRIBUTES;
    SECURITY_ATTRIBUTES attributes = {sizeof attributes, is_missing ? private_security(owner) : NULL, FALSE};
    if (attributes.lpSecurityDescriptor) {
        for (wchar_t *slash = wcschr(wide + 3, L'\\'); slash; slash = wcschr(slash + 1, L'\\')) {
            *slash = L'\0';
            CreateDirectoryW(wide, &attributes);
            *slash = L'\\';
        }
        CreateDirectoryW(wide, &attributes);
        LocalFree(attributes.lpSecurityDescriptor);
    }
    free(wide);
}

static bool is_trusted(PSID someone, PSID self)
{
    static const WELL_KNOWN_SID_TYPE others[] = {WinLocalSystemSid, WinBuiltinAdministratorsSid,
                                                 WinCreatorOwnerSid, WinCreatorOwnerRightsSid};
    bool trusted = EqualSid(someone, self);
    for (size_t i = 0; i < EVI_COUNT(others); i++)
        trusted = trusted || IsWellKnownSid(someone, others[i]);
    return trusted;
}

static bool is_private(PSECURITY_DESCRIPTOR security, PSID self)
{
    const ACCESS_MASK changes = GENERIC_ALL | GENERIC_WRITE | FILE_ADD_FILE | FILE_ADD_SUBDIRECTORY |
                                FILE_DELETE_CHILD | WRITE_DAC | WRITE_OWNER;
    PSID owner;
    ACL *rules;
    BOOL has_rules, is_default;
    if (!GetSecurityDescriptorOwner(security, &owner, &is_default) || !owner || !is_trusted(owner, self) ||
        !GetSecurityDescriptorDacl(security, &has_rules, &rules, &is_default) || !has_rules || !rules)
        return false;
    for (DWORD i = 0; i < rules->AceCount; i++) {
        void *entry;
        if (!GetAce(rules, i, &entry))
            return false;
        ACCESS_ALLOWED_ACE *rule = entry;
        if (rule->Header.AceType != ACCESS_DENIED_ACE_TYPE && (rule->Mask & changes) &&
            (rule->Header.AceType != ACCESS_ALLOWED_ACE_TYPE || !is_trusted(&rule->SidStart, self)))
            return false;
    }
    return true;
}

bool evi_os_make_private_folder(const char *path)
{
    user self;
    if (!find_user(&self))
        return false;
    make_folder(path, self.token.User.Sid);
    PSECURITY_DESCRIPTOR security =
        evi_win32_security_of(path, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION);
    const bool usable = security && is_private(security, self.token.User.Sid);
    free(security);
    return usable;
}
