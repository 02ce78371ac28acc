/* A stand-in for NVIDIA's driver that fails on request. Its memory is the host's, and no kernel can run on it.
 *
 * MOCK_FAULT     the function that fails, with MOCK_ERROR, once it has been called MOCK_AFTER times
 * MOCK_VERSION   the CUDA version, MOCK_GPUS their number, and MOCK_CARD their architecture
 * MOCK_OWNER     the GPU that it gives as the owner of all device memory
 * MOCK_REFUSES   makes it refuse machine code
 * MOCK_LAUNCHES  a file that gets a line for each launch, and each query of or wait for a stream. Launches then
 *                succeed, and do nothing
 * MOCK_LOG       a file that gets a line for each failure and module, and for what is never freed
 */
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
static void* map_pages(size_t bytes) { return VirtualAlloc(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE); }
static void forbid_pages(void* address, size_t bytes) { VirtualFree(address, bytes, MEM_DECOMMIT); }
#else
#include <sys/mman.h>
static void* map_pages(size_t bytes) {
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
static void forbid_pages(void* address, size_t bytes) { mprotect(address, bytes, PROT_NONE); }
#endif

enum { OUT_OF_MEMORY = 2, NO_BINARY_FOR_GPU = 209, NOT_READY = 600, CONTEXT_IS_DESTROYED = 709, LAUNCH_FAILED = 719 };
enum { MULTIPROCESSORS = 16, MAJOR = 75, MINOR = 76, SHARED_BYTES = 97 };
static const size_t MEMORY_BYTES = (size_t)1 << 30;
static const uint32_t FATBIN_MAGIC = 0xBA55ED50;
static atomic_long calls, allocations;

/* The primary context. A reset makes its page-locked memory unreadable, so that a later use of it crashes. */
static atomic_ullong context_id = 1;
static atomic_int is_active;
static struct {
    void* address;
    size_t bytes;
} pinned[256];
static atomic_size_t pinned_count;

static int setting(const char* name, int usual) { return getenv(name) ? atoi(getenv(name)) : usual; }

/* Adds a line to the file that `variable` names, if it is set. */
static void append_line(const char* variable, const char* line) {
    FILE* file = getenv(variable) ? fopen(getenv(variable), "a") : NULL;
    if (file) fprintf(file, "%s\n", line), fclose(file);
}

static int noted(const char* line, int result) { return append_line("MOCK_LOG", line), result; }

static int outcome(const char* function) {
    const char* fault = getenv("MOCK_FAULT");
    const int fails = fault && strcmp(fault, function) == 0 && calls++ >= setting("MOCK_AFTER", 0);
    return fails ? noted("failed", setting("MOCK_ERROR", OUT_OF_MEMORY)) : 0;
}

__attribute__((destructor)) static void report_leaks(void) {
    if (allocations != 0) noted("leaked", 0);
}

static int allocate(void** address, size_t bytes, int result) {
    *address = result ? NULL : calloc(bytes, 1);
    allocations += *address != NULL;
    return *address || result ? result : OUT_OF_MEMORY;
}

static int release(void* address) {
    free(address);
    --allocations;
    return 0;
}

#define DOES_NOTHING(name) \
    int name(void) { return outcome(#name); }
#define GIVES(name, type, value) \
    int name(type* result) { return *result = value, outcome(#name); }

DOES_NOTHING(cuInit)
DOES_NOTHING(cuCtxPushCurrent_v2)
DOES_NOTHING(cuCtxPopCurrent_v2)
DOES_NOTHING(cuEventDestroy_v2)
DOES_NOTHING(cuEventRecord)
DOES_NOTHING(cuEventSynchronize)
DOES_NOTHING(cuFuncSetAttribute)
DOES_NOTHING(cuMemHostRegister_v2)
DOES_NOTHING(cuMemHostUnregister)
DOES_NOTHING(cuStreamDestroy_v2)
DOES_NOTHING(cuStreamWaitEvent)
GIVES(cuDriverGetVersion, int, setting("MOCK_VERSION", 12000))
GIVES(cuDeviceGetCount, int, setting("MOCK_GPUS", 1))
GIVES(cuDeviceGet, int, 0)
GIVES(cuDeviceTotalMem_v2, size_t, MEMORY_BYTES)
GIVES(cuStreamCreate, void*, &calls)
GIVES(cuEventCreate, void*, &calls)
GIVES(cuFuncGetAttribute, int, 0)
GIVES(cuOccupancyMaxActiveBlocksPerMultiprocessor, int, 1)

int cuDevicePrimaryCtxRetain(void** context) {
    *context = &calls;
    is_active = 1;
    return outcome(__func__);
}

int cuCtxGetId(void* context, unsigned long long* id) {
    return (void)context, *id = context_id, is_active ? 0 : CONTEXT_IS_DESTROYED;
}

int cuDevicePrimaryCtxReset_v2(void) {
    for (size_t at = 0; at < pinned_count; ++at) forbid_pages(pinned[at].address, pinned[at].bytes);
    is_active = 0;
    ++context_id;
    return 0;
}

int cuGetErrorString(int error, const char** text) { return *text = error ? "the mock says no" : "no error", 0; }
int cuDeviceGetName(char* name, int room) { return snprintf(name, (size_t)room, "Mock"), 0; }

int cuDeviceGetAttribute(int* value, int attribute) {
    const int card = setting("MOCK_CARD", 90);
    *value = attribute == MAJOR ? card / 10 : attribute == MINOR ? card % 10 : attribute == SHARED_BYTES ? 99 << 10 : 0;
    *value += attribute == MULTIPROCESSORS ? 8 : 0;
    return 0;
}

int cuModuleLoadData(void** module, const void* image) {
    const int is_machine_code = memcmp(image, &FATBIN_MAGIC, sizeof FATBIN_MAGIC) == 0;
    *module = &calls;
    if (is_machine_code && getenv("MOCK_REFUSES")) return NO_BINARY_FOR_GPU;
    return noted(is_machine_code ? "machine code" : "PTX", outcome(__func__));
}

/* A function's handle is its name, which is a constant of the caller's. */
int cuModuleGetFunction(const char** function, void* module, const char* name) {
    return (void)module, *function = name, outcome(__func__);
}

/* The configuration starts with the size of the grid. */
int cuLaunchKernelEx(const unsigned* grid, const char* function) {
    if (!getenv("MOCK_LAUNCHES")) return noted("failed", LAUNCH_FAILED);
    char line[100];
    snprintf(line, sizeof line, "%s %u %u", function, grid[0], grid[1]);
    append_line("MOCK_LAUNCHES", line);
    return 0;
}

#ifndef INCOMPLETE
int cuStreamSynchronize(void) { return append_line("MOCK_LAUNCHES", "wait"), outcome(__func__); }
#endif

int cuStreamQuery(void) { return append_line("MOCK_LAUNCHES", "query"), NOT_READY; }

int cuMemGetInfo_v2(size_t* free_bytes, size_t* all) { return *free_bytes = *all = MEMORY_BYTES, outcome(__func__); }

/* Only the first allocation is known to cuPointerGetAttributes. */
static _Atomic uintptr_t first_address;
static atomic_size_t first_bytes;

int cuMemAlloc_v2(void** address, size_t bytes) {
    const int result = allocate(address, bytes, outcome(__func__));
    if (!first_address) {
        first_address = (uintptr_t)*address;
        first_bytes = bytes;
    }
    return result;
}

int cuPointerGetAttributes(unsigned count, const int* attributes, void** values, uintptr_t address) {
    enum { MEMORY_TYPE = 2, DEVICE_ORDINAL = 9, RANGE_START = 11, RANGE_SIZE = 12, DEVICE_MEMORY = 2 };
    if (address - first_address >= first_bytes) return 0;
    for (unsigned at = 0; at < count; ++at) {
        if (attributes[at] == MEMORY_TYPE) *(int*)values[at] = DEVICE_MEMORY;
        if (attributes[at] == DEVICE_ORDINAL) *(int*)values[at] = setting("MOCK_OWNER", 0);
        if (attributes[at] == RANGE_START) *(uintptr_t*)values[at] = first_address;
        if (attributes[at] == RANGE_SIZE) *(size_t*)values[at] = first_bytes;
    }
    return 0;
}

int cuMemFree_v2(void* address) { return release(address); }

int cuMemHostAlloc(void** address, size_t bytes) {
    const int result = outcome(__func__);
    if (result || pinned_count == sizeof pinned / sizeof *pinned) return result ? result : OUT_OF_MEMORY;
    const size_t at = pinned_count++;
    *address = pinned[at].address = map_pages(bytes);
    pinned[at].bytes = bytes;
    ++allocations;
    return 0;
}

int cuMemFreeHost(void) {
    --allocations;
    return 0;
}

int cuMemHostGetDevicePointer_v2(void** on_device, void* on_host) { return *on_device = on_host, 0; }
int cuMemsetD8Async(void* to, unsigned char byte, size_t count) { return memset(to, byte, count), 0; }
int cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes) {
    return memcpy(to, from, bytes), outcome(__func__);
}
int cuMemcpyDtoDAsync_v2(void* to, const void* from, size_t bytes) { return memcpy(to, from, bytes), 0; }
int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes) {
    return memcpy(to, from, bytes), outcome(__func__);
}
