// A small library that is preloaded into MPICH's ranks, since otherwise they hang in MPI_Finalize
// when UCX carries their messages over TCP, as it does between pods.
//
// There, closing a connection waits for the other rank to confirm. But a rank that has closed its
// own connections goes on to a PMI barrier and stops answering. This keeps it answering.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <poll.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

// An older glibc has these in a library of their own, which only programs with UCX need to load.
#pragma weak dladdr
#pragma weak dlopen
#pragma weak dlsym

enum { kCloseAfterFlush = 1 };
static const char kBarrier[] = "cmd=barrier_in";

static void* closing_worker;
static unsigned (*progress)(void* worker);

// Does what UCX's own does, and notes the endpoint's worker, which is its first member.
void* ucp_disconnect_nb(void** endpoint) {
  // Python loads MPI privately, so UCX is looked for among the libraries of the caller.
  Dl_info caller = {.dli_fname = ""};
  dladdr(__builtin_return_address(0), &caller);
  void* libraries = dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  void* (*close_endpoint)(void*, unsigned) = dlsym(libraries, "ucp_ep_close_nb");
  progress = dlsym(libraries, "ucp_worker_progress");
  // Other libraries may destroy the worker before their next barrier.
  if (strstr(caller.dli_fname, "libmpich") != NULL) closing_worker = *endpoint;
  return close_endpoint(endpoint, kCloseAfterFlush);
}

ssize_t write(int fd, const void* data, size_t size) {
  const struct iovec part = {(void*)data, size};
  const ssize_t written = writev(fd, &part, 1);
  if (closing_worker != NULL && written >= (ssize_t)sizeof kBarrier &&
      memcmp(data, kBarrier, sizeof kBarrier - 1) == 0) {
    struct pollfd reply = {fd, POLLIN, 0};
    while (poll(&reply, 1, 1) <= 0) progress(closing_worker);
    closing_worker = NULL;
  }
  return written;
}
