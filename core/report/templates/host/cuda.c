/* The driver API, declared here so that no toolkit is needed. */
int cuInit(unsigned), cuDriverGetVersion(int *), cuDeviceGet(int *, int), cuDeviceGetName(char *, int, int);
int cuDevicePrimaryCtxRetain(void **, int), cuCtxSetCurrent(void *), cuCtxSynchronize(void);
int cuModuleLoadData(void **, const void *), cuModuleGetFunction(void **, void *, const char *);
int cuMemAlloc_v2(uint64_t *, size_t);
int cuMemcpyHtoD_v2(uint64_t, const void *, size_t), cuMemcpyDtoH_v2(void *, uint64_t, size_t);
int cuLaunchKernel(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **);

static void run(const char *name) {
    int device, version, ordinal = 0;
    char own[256], driver[96], line[4096], *library = 0;
    DO(cuInit(0));
    do {
        DO(cuDeviceGet(&device, ordinal++));
        DO(cuDeviceGetName(own, sizeof own, device));
    } while (!has_in_name(own, name));
    DO(cuDriverGetVersion(&version));
    /* The driver's build is in the name of its library. */
    FILE *maps = fopen("/proc/self/maps", "r");
    while (maps && !library && fgets(line, sizeof line, maps)) library = strstr(line, "libcuda.so.");
    snprintf(driver, sizeof driver, "CUDA %d.%d %.40s", version / 1000, version % 1000 / 10, library ? strtok(library, "\n") : "");
    announce(own, driver);

    void *context, *loaded, *kernel;
    uint64_t buffer;
    DO(cuDevicePrimaryCtxRetain(&context, device));
    DO(cuCtxSetCurrent(context));
    DO(cuModuleLoadData(&loaded, module));
    DO(cuModuleGetFunction(&kernel, loaded, "{{ entry_point }}"));
    DO(cuMemAlloc_v2(&buffer, sizeof cells));
    DO(cuMemcpyHtoD_v2(buffer, cells, sizeof cells));
    if (cuLaunchKernel(kernel, 1, 1, 1, ROWS, 1, 1, 0, 0, &(void *){ &buffer }, 0) || cuCtxSynchronize()) abort();
    DO(cuMemcpyDtoH_v2(cells, buffer, sizeof cells));
}
