/* host DEVICE FILE runs the module on one input, on the device that has DEVICE in its name. It exits
   with 1 unless the result is permitted, and with 125 if it cannot run. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each invocation has a row of cells: which function to call, its arguments and its result, a lane in each. */
enum { ROWS = 16, RESULT = 4, ROW = RESULT + 3 };
static const uint64_t arguments[] = { 0x4, 0x0, 0x1, 0x0, };
static uint64_t cells[ROWS * ROW];

static _Alignas(8) char module[1 << 22];
static size_t module_size;

static void require(int status, const char *call) {
    if (status == 0) return;
    fprintf(stderr, "%s fails with %d\n", call, status);
    exit(125);
}
#define DO(...) require(__VA_ARGS__, #__VA_ARGS__)

/* Names the device and its driver, which must have the version in DRIVER_VERSION if that is set. */
static void announce(const char *device, const char *driver) {
    const char *version = getenv("DRIVER_VERSION");
    fprintf(stderr, "%s, %s\n", device, driver);
    if (!version || strstr(driver, version)) return;
    fprintf(stderr, "the driver that showed this is %s; set DEVICE or VK_ICD_FILENAMES to try another\n", version);
    exit(125);
}

#define CL_TARGET_OPENCL_VERSION 210
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

static cl_device_id find(const char *name) {
    cl_platform_id platforms[16];
    cl_device_id all[64];
    cl_uint platform_count, count;
    DO(clGetPlatformIDs(16, platforms, &platform_count));
    for (cl_uint platform = 0; platform < platform_count && platform < 16; platform++) {
        if (clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_ALL, 64, all, &count)) continue;
        for (cl_uint at = 0; at < count && at < 64; at++) {
            char own[1024], version[1024];
            DO(clGetDeviceInfo(all[at], CL_DEVICE_NAME, sizeof own, own, 0));
            DO(clGetDeviceInfo(all[at], CL_DRIVER_VERSION, sizeof version, version, 0));
            if (strstr(own, name)) return announce(own, version), all[at];
        }
    }
    return require(1, "the search for the device"), (cl_device_id)0;
}

static void run(const char *name) {
    cl_device_id device = find(name);
    cl_int status;
    cl_context context = clCreateContext(0, 1, &device, 0, 0, &status);
    DO(status);
    cl_program program = clCreateProgramWithIL(context, module, module_size, &status);
    DO(status);
    DO(clBuildProgram(program, 1, &device, "", 0, 0));
    cl_kernel kernel = clCreateKernel(program, "run", &status);
    DO(status);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof cells, cells, &status);
    DO(status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    DO(status);
    DO(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    if (clEnqueueNDRangeKernel(queue, kernel, 1, 0, &(size_t){ ROWS }, &(size_t){ ROWS }, 0, 0, 0)) abort();
    if (clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof cells, cells, 0, 0, 0)) abort();
}

/* For each lane, the bits that the specification permits. */
static const struct { int lane; uint64_t first, last, step; } permitted[] = {
    { 0, 0x8000000000000000, 0x8000000000000000, 1 },
    { 1, 0x3ff0000000000000, 0x3ff0000000000000, 1 },
    { 2, 0x8000000000000000, 0x8000000000000000, 1 },
};

static int is_wrong(int lane, uint64_t bits) {
    int is_permitted = 0;
    for (size_t at = 0; at < sizeof permitted / sizeof *permitted; at++)
        is_permitted |= permitted[at].lane == lane && permitted[at].first <= bits && bits <= permitted[at].last
            && (bits - permitted[at].first) % permitted[at].step == 0;
    printf("lane %d: 0x%016llx, %s\n", lane, (unsigned long long)bits, is_permitted ? "permitted" : "WRONG");
    return !is_permitted;
}

static const uint64_t MASK = UINT64_MAX >> (64 - 64), FILLINGS[] = { 0xa5a5a5a5a5a5a5a5, 0x5a5a5a5a5a5a5a5a };
static uint64_t results[2][ROW - RESULT];

int main(int count, char **words) {
    FILE *file = count == 3 ? fopen(words[2], "rb") : 0;
    require(!file, "fopen");
    module_size = fread(module, 1, sizeof module - 1, file);

    /* Twice, since only two fillings tell a result that was never written from any bits. */
    for (int pass = 0; pass < 2; pass++) {
        for (int cell = 0; cell < ROWS * ROW; cell++)
            cells[cell] = cell % ROW < RESULT ? arguments[cell % ROW] : FILLINGS[pass];
        run(words[1]);
        if (memcmp(cells, arguments, sizeof arguments)) fputs("the buffer is damaged\n", stderr), abort();
        for (int lane = 0; lane < ROW - RESULT; lane++) results[pass][lane] = cells[RESULT + lane] & MASK;
    }

    int failed = 0;
    for (int lane = 0; lane < ROW - RESULT; lane++) {
        int is_unwritten = results[0][lane] == (FILLINGS[0] & MASK) && results[1][lane] == (FILLINGS[1] & MASK);
        if (is_unwritten) printf("lane %d: never written\n", lane);
        failed |= is_unwritten || is_wrong(lane, results[0][lane]);
    }
    return failed;
}