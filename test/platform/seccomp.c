// Runs a program under a seccomp filter: seccomp ACTION[:CALL,CALL...] PROGRAM ARGS...
// The action applies to the named calls, by default sched_getattr and sched_setattr. All others are allowed.
// Built as a library, it lets one thread add a filter: see FilterThisThread.
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
  const char* name;
  unsigned value;
} Named;

static const Named kActions[] = {
    {"allow", SECCOMP_RET_ALLOW},
    {"refuse", SECCOMP_RET_ERRNO | EPERM},
    {"missing", SECCOMP_RET_ERRNO | ENOSYS},
    {"kill", SECCOMP_RET_KILL_PROCESS},
    {"kill-thread", SECCOMP_RET_KILL_THREAD},
    {"trap", SECCOMP_RET_TRAP},
    {NULL, 0},
};

// "fork" is a clone that starts a process.
static const Named kCalls[] = {
    {"sched_getattr", SYS_sched_getattr},
    {"sched_setattr", SYS_sched_setattr},
    {"clone3", SYS_clone3},
    {"fork", SYS_clone},
    {"wait4", SYS_wait4},
    {NULL, 0},
};

static unsigned Find(const Named* list, const char* name) {
  for (; list->name != NULL; list++) {
    if (strcmp(list->name, name) == 0) return list->value;
  }
  fprintf(stderr, "seccomp: unknown name \"%s\"\n", name);
  exit(2);
}

static void Filter(const char* text) {
  char action_name[32] = "", calls[128] = "sched_getattr,sched_setattr";
  sscanf(text, "%31[^:]:%127s", action_name, calls);
  const unsigned action = Find(kActions, action_name);
  struct sock_filter rules[160];
  struct sock_filter* next = rules;
#define ADD(rule) *next++ = (struct sock_filter)rule
  for (char *rest = calls, *name; (name = strsep(&rest, ",")) != NULL;) {
    const unsigned call = Find(kCalls, name);
    const int by_argument = call == SYS_clone;
    ADD(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)));
    ADD(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, by_argument ? 3 : 1));
    if (by_argument) ADD(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)));
    if (call == SYS_clone) ADD(BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, CLONE_THREAD, 1, 0));
    ADD(BPF_STMT(BPF_RET | BPF_K, action));
  }
  ADD(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const struct sock_fprog filter = {next - rules, rules};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) {
    perror("seccomp");
    exit(2);
  }
}

// Node calls this on each thread that loads the library with process.dlopen.
void* FilterThisThread(void* env, void* exports) __asm__("napi_register_module_v1");
void* FilterThisThread(void* env, void* exports) {
  Filter(getenv("THREAD_FILTER"));
  return exports;
}

int main(int argc, char** argv) {
  if (argc < 3) {
    fputs("usage: seccomp allow|refuse|missing|kill|kill-thread|trap[:CALL,...] PROGRAM ARGS...\n", stderr);
    return 2;
  }
  Filter(argv[1]);
  execvp(argv[2], argv + 2);
  perror(argv[2]);
  return 2;
}
