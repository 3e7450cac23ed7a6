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
            if (has_in_name(own, name)) return announce(own, version), all[at];
        }
    }
    return require(1, "the search for the device"), (cl_device_id)0;
}

static void run(const char *name) {
    cl_device_id device = find(name);
    cl_int status;
    cl_context context = clCreateContext(0, 1, &device, 0, 0, &status);
    DO(status);
{%- if is_source_text %}
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){ module }, &module_size, &status);
{%- else %}
    cl_program program = clCreateProgramWithIL(context, module, module_size, &status);
{%- endif %}
    DO(status);
    DO(clBuildProgram(program, 1, &device, "", 0, 0));
    cl_kernel kernel = clCreateKernel(program, "{{ entry_point }}", &status);
    DO(status);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof cells, cells, &status);
    DO(status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    DO(status);
    DO(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    if (clEnqueueNDRangeKernel(queue, kernel, 1, 0, &(size_t){ ROWS }, &(size_t){ ROWS }, 0, 0, 0)) abort();
    if (clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof cells, cells, 0, 0, 0)) abort();
}
