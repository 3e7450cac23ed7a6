#!/bin/sh
# Mesa RADV on polaris10: -1.0 - -1.7014135e38 gives 1.7014135e38 instead of 1.7014133e38 (with RoundingModeRTZ)
# Exits with 1 if the fault is there, with 0 if the result is shown to be right, and otherwise with 125.
set -u

right() { echo "right: $*" && exit 0; }
wrong() { echo "wrong: $*" && exit 1; }
cannot_tell() { echo "cannot tell: $*" >&2 && exit 125; }

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
base64 -d >0-source.spv <<'END-OF-FILE'
AwIjBwAEAQAAAAAAIQAAAAAAAAARAAIAAQAAABEAAgB0EQAACwAGAAEAAABHTFNMLnN0ZC40NTAAAAAADgADAAAAAAABAAAADwAHAAUAAAAQAAAAbWFpbgAA
AAANAAAAGwAAABAABgAQAAAAEQAAABAAAAABAAAAAQAAABAABAAQAAAAbxEAACAAAAAFAAMABAAAAGYwAABHAAQADQAAAAsAAAAcAAAASAAFABkAAAAAAAAA
IwAAAAAAAABIAAUAFwAAAAAAAAAjAAAAAAAAAEgABQAXAAAAAQAAACMAAAAEAAAARwAEABgAAAAGAAAACAAAAEcAAwAZAAAAAgAAAEcABAAbAAAAIgAAAAAA
AABHAAQAGwAAACEAAAADAAAAFgADAAIAAAAgAAAAIQADAAMAAAACAAAAKwAEAAIAAAAFAAAAAACAvysABAACAAAABgAAAAgAAP8VAAQACgAAACAAAAAAAAAA
FwAEAAsAAAAKAAAAAwAAACAABAAMAAAAAQAAAAsAAAA7AAQADAAAAA0AAAABAAAAEwACAA4AAAAhAAMADwAAAA4AAAArAAQACgAAABQAAAACAAAAHgAEABcA
AAACAAAACgAAAB0AAwAYAAAAFwAAAB4AAwAZAAAAGAAAACAABAAaAAAADAAAABkAAAA7AAQAGgAAABsAAAAMAAAAKwAEAAoAAAAcAAAAAQAAACAABAAeAAAA
DAAAAAIAAAArAAQACgAAAB8AAAAAAAAANgAFAAIAAAAEAAAAAgAAAAMAAAD4AAIACAAAAIMABQACAAAABwAAAAUAAAAGAAAA/gACAAcAAAA4AAEANgAFAA4A
AAAQAAAAAAAAAA8AAAD4AAIAEQAAAD0ABAALAAAAEgAAAA0AAABRAAUACgAAABMAAAASAAAAAAAAAIQABQAKAAAAFQAAABMAAAAUAAAAOQAEAAIAAAAWAAAA
BAAAAIAABQAKAAAAHQAAABUAAAAcAAAAQQAHAB4AAAAgAAAAGwAAAB8AAAAdAAAAHwAAAD4AAwAgAAAAFgAAAP0AAQA4AAEA
END-OF-FILE
cat >radv.c <<'END-OF-FILE'
/* radv FAMILY SHADER -o LISTING

   Has Mesa's RADV compile a shader for a family of AMD's GPUs, with no card, and writes its NIR and its
   assembly. VK_ICD_FILENAMES chooses a build of RADV. Exits with 125 if it cannot run. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
enum { VIEWS = 5, MOST = 64 };

static uint32_t words[1 << 20];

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

static VkPhysicalDevice find(char **arguments) {
    const char *family = arguments[1];
    VkApplicationInfo application = { TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_2 };
    VkInstance instance;
    if (!getenv("LD_PRELOAD")) setenv("RADV_FORCE_FAMILY", family, 1);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    DO(vkCreateInstance(&(VkInstanceCreateInfo){ TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application }, 0, &instance));
    VkPhysicalDevice all[MOST];
    uint32_t count = MOST;
    if (vkEnumeratePhysicalDevices(instance, &count, all) < 0) count = 0;
    for (uint32_t at = 0; at < count; at++) {
        VkPhysicalDeviceDriverProperties driver = { TYPE(PHYSICAL_DEVICE_DRIVER_PROPERTIES) };
        VkPhysicalDeviceProperties2 device = { TYPE(PHYSICAL_DEVICE_PROPERTIES_2), .pNext = &driver };
        vkGetPhysicalDeviceProperties2(all[at], &device);
        const char *own = strstr(device.properties.deviceName, "(RADV ");
        if (own && strncasecmp(own + 6, family, strlen(family)) == 0)
            return announce(device.properties.deviceName, driver.driverInfo), all[at];
    }
    /* Newer builds ignore RADV_FORCE_FAMILY, and need Mesa's shim (Debian: mesa-drm-shim) from the start. */
    if (!getenv("LD_PRELOAD")) {
        setenv("LD_PRELOAD", "libamdgpu_noop_drm_shim.so", 1);
        setenv("AMDGPU_GPU_ID", family, 1);
        unsetenv("RADV_FORCE_FAMILY");
        execv(arguments[0], arguments);
    }
    return require(1, "the search for RADV"), all[0];
}

static VkDevice open_device(VkPhysicalDevice physical) {
    /* Every feature that the device has. Older headers lack VK_KHR_shader_float_controls2. */
    struct { VkStructureType type; void *next; VkBool32 enabled; } controls2 = { 1000528000, 0, 0 };
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR executables = { TYPE(PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR), .pNext = &controls2 };
    VkPhysicalDeviceVulkan12Features features12 = { TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), .pNext = &executables };
    VkPhysicalDeviceVulkan11Features features11 = { TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), .pNext = &features12 };
    VkPhysicalDeviceFeatures2 features = { TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &features11 };
    vkGetPhysicalDeviceFeatures2(physical, &features);
    features.features.robustBufferAccess = 0;
    if (!controls2.enabled) executables.pNext = 0;
    const char *extensions[] = { "VK_KHR_pipeline_executable_properties", "VK_KHR_shader_float_controls2" };
    VkDeviceQueueCreateInfo queues = { TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1, .pQueuePriorities = &(float){ 1 } };
    VkDevice device;
    DO(vkCreateDevice(physical, &(VkDeviceCreateInfo){ TYPE(DEVICE_CREATE_INFO), .pNext = &features, .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queues, .enabledExtensionCount = 1 + controls2.enabled, .ppEnabledExtensionNames = extensions }, 0, &device));
    return device;
}

static VkPipeline compile(VkDevice device, size_t size) {
    VkDescriptorSetLayoutBinding bindings[VIEWS];
    for (uint32_t at = 0; at < VIEWS; at++)
        bindings[at] = (VkDescriptorSetLayoutBinding){ at, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, 0 };
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkShaderModule shader;
    VkPipeline pipeline;
    DO(vkCreateDescriptorSetLayout(device, &(VkDescriptorSetLayoutCreateInfo){ TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = VIEWS, .pBindings = bindings }, 0, &set_layout));
    DO(vkCreatePipelineLayout(device, &(VkPipelineLayoutCreateInfo){ TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1, .pSetLayouts = &set_layout }, 0, &layout));
    DO(vkCreateShaderModule(device, &(VkShaderModuleCreateInfo){ TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = size, .pCode = words }, 0, &shader));
    DO(vkCreateComputePipelines(device, 0, 1, &(VkComputePipelineCreateInfo){ TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = layout,
        .flags = VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR,
        .stage = { TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = shader, .pName = "main" } }, 0, &pipeline));
    return pipeline;
}

static const char *text(VkDevice device, VkPipeline pipeline, const char *name) {
    PFN_vkGetPipelineExecutableInternalRepresentationsKHR get =
        (PFN_vkGetPipelineExecutableInternalRepresentationsKHR)vkGetDeviceProcAddr(device, "vkGetPipelineExecutableInternalRepresentationsKHR");
    VkPipelineExecutableInfoKHR info = { TYPE(PIPELINE_EXECUTABLE_INFO_KHR), .pipeline = pipeline };
    VkPipelineExecutableInternalRepresentationKHR forms[MOST] = { 0 };
    uint32_t count = MOST;
    DO(get(device, &info, &count, forms));
    for (uint32_t at = 0; at < count; at++) forms[at].pData = calloc(forms[at].dataSize + 1, 1);
    DO(get(device, &info, &count, forms));
    for (uint32_t at = 0; at < count; at++)
        if (strncmp(forms[at].name, name, strlen(name)) == 0) return forms[at].pData;
    return "";
}

int main(int count, char **arguments) {
    require(count != 5, "radv FAMILY SHADER -o LISTING");
    FILE *in = fopen(arguments[2], "rb"), *out = fopen(arguments[4], "w");
    require(!in || !out, "opening the files");
    size_t size = fread(words, 1, sizeof words, in);
    VkDevice device = open_device(find(arguments));
    for (int uniform = 0; uniform < 2; uniform++) {
        /* For uniform inputs, `OpDecorate %id BuiltIn GlobalInvocationId` becomes WorkgroupId. */
        for (size_t at = 5; uniform && at + 3 < size / 4 && words[at] >> 16; at += words[at] >> 16)
            if (words[at] == (4 << 16 | 71) && words[at + 2] == 11 && words[at + 3] == 28) words[at + 3] = 26;
        VkPipeline pipeline = compile(device, size);
        fprintf(out, ";; NIR for %s, with %s inputs\n%s\n;; Assembly\n%s\n", arguments[1], uniform ? "uniform" : "per-invocation",
            text(device, pipeline, "NIR"), text(device, pipeline, "Assembly"));
    }
    return fclose(out) ? 125 : 0;
}
END-OF-FILE
cat >recorded-1-radv.s <<'END-OF-FILE'
;; NIR for polaris10, with per-invocation inputs
shader: MESA_SHADER_COMPUTE
source_blake3: {0x22feda47, 0x419ef6fa, 0x0ec464c3, 0xc4b65415, 0x977605bc, 0xed9319ac, 0x08c13c74, 0xa5fd0a1a}
workgroup_size: 16, 1, 1
num_ssbos: 1
system_values_read: 0x00000000'00000000'00008400'00000000
float_controls_execution_mode: 0x00000400
api_subgroup_size: 64
max_subgroup_size: 64
min_subgroup_size: 64
bit_sizes_int: 0x20
separate_shader: true
flrp_lowered: true
writes_memory: true
decl_var ssbo INTERP_MODE_NONE restrict writeonly block #0 (~0, 0, 3)
decl_function main () (entrypoint)

impl main {
    con block b0:       // preds:
    con 32     %0 = @load_scalar_arg_amd (base=2, arg_upper_bound_u32_amd=0, arg_num_lsb_zero=0)
    div 32     %1 = @load_vector_arg_amd (base=4, arg_upper_bound_u32_amd=15, arg_num_lsb_zero=0)
    con 32     %2 = load_const (0x00000004)
    con 32     %3 = ishl %0, %2 (0x4)
    div 32     %4 = iadd %3, %1
    con 32     %5 = @load_scalar_arg_amd (base=1, arg_upper_bound_u32_amd=0, arg_num_lsb_zero=2)
    con 32     %6 = load_const (0x00000000)
    con 64     %7 = pack_64_2x32_split %5, %6 (0x0)
    con 32x4   %8 = @load_global_amd (%7, %6 (0x0)) (base=48, access=readonly|reorderable|smem-amd, align_mul=4, align_offset=0)
    con 32     %9 = load_const (0x7f000008 = 1.701413e+38 = 2130706440)
    div 32    %10 = ishl %4, %2 (0x4)
    con 32    %11 = load_const (0x00000008)
    div 32    %12 = iadd %10, %11 (0x8)
                    @store_ssbo (%9 (0x7f000008), %8, %12) (wrmask=x, access=writeonly, align_mul=16, align_offset=8, offset_shift=0)
                    // succs: b1
    block b1:
}


;; Assembly
BB0:
	s_mov_b32 s0, s3                                            ; be800003
	s_mov_b32 s3, 0                                             ; be830080
	s_load_dwordx4 s[4:7], s[2:3], 0x30                         ; c00a0101 00000030
	v_mov_b32_e32 v1, 0x7f000008                                ; 7e0202ff 7f000008
	s_lshl_b32 s0, s0, 4                                        ; 8e008400
	v_add_u32_e32 v0, vcc, s0, v0                               ; 32000000
	v_lshlrev_b32_e32 v0, 4, v0                                 ; 24000084
	s_waitcnt lgkmcnt(0)                                        ; bf8cc07f
	buffer_store_dword v1, v0, s[4:7], 0 offen offset:8         ; e0701008 80010100
	s_endpgm                                                    ; bf810000

;; NIR for polaris10, with uniform inputs
shader: MESA_SHADER_COMPUTE
source_blake3: {0x59b4777e, 0x725c326d, 0xc638f89c, 0xdcf61acc, 0xc443ae79, 0x8d2b395e, 0x062957fa, 0x09d1fd75}
workgroup_size: 16, 1, 1
num_ssbos: 1
system_values_read: 0x00000000'00000000'00008000'00000000
float_controls_execution_mode: 0x00000400
api_subgroup_size: 64
max_subgroup_size: 64
min_subgroup_size: 64
bit_sizes_int: 0x20
separate_shader: true
flrp_lowered: true
writes_memory: true
decl_var ssbo INTERP_MODE_NONE restrict writeonly block #0 (~0, 0, 3)
decl_function main () (entrypoint)

impl main {
    con block b0:       // preds:
    con 32     %0 = @load_scalar_arg_amd (base=2, arg_upper_bound_u32_amd=0, arg_num_lsb_zero=0)
    con 32     %1 = @load_scalar_arg_amd (base=1, arg_upper_bound_u32_amd=0, arg_num_lsb_zero=2)
    con 32     %2 = load_const (0x00000000)
    con 64     %3 = pack_64_2x32_split %1, %2 (0x0)
    con 32x4   %4 = @load_global_amd (%3, %2 (0x0)) (base=48, access=readonly|reorderable|smem-amd, align_mul=4, align_offset=0)
    con 32     %5 = load_const (0x7f000008 = 1.701413e+38 = 2130706440)
    con 32     %6 = load_const (0x00000004)
    con 32     %7 = ishl %0, %6 (0x4)
    con 32     %8 = load_const (0x00000008)
    con 32     %9 = iadd.nuw %7, %8 (0x8)
                    @store_ssbo (%5 (0x7f000008), %4, %9) (wrmask=x, access=writeonly, align_mul=16, align_offset=8, offset_shift=0)
                    // succs: b1
    block b1:
}


;; Assembly
BB0:
	s_mov_b32 s0, s3                                            ; be800003
	s_mov_b32 s3, 0                                             ; be830080
	s_load_dwordx4 s[4:7], s[2:3], 0x30                         ; c00a0101 00000030
	v_mov_b32_e32 v0, 0x7f000008                                ; 7e0002ff 7f000008
	s_lshl_b32 s0, s0, 4                                        ; 8e008400
	s_waitcnt lgkmcnt(0)                                        ; bf8cc07f
	buffer_store_dword v0, off, s[4:7], s0 offset:8             ; e0700008 00010080
	s_endpgm                                                    ; bf810000

END-OF-FILE

# DEVICE is part of a device's name. VK_ICD_FILENAMES or OCL_ICD_VENDORS chooses a driver.
[ -n "${DEVICE+set}${VK_ICD_FILENAMES-}${VK_DRIVER_FILES-}${OCL_ICD_VENDORS-}" ] || export DRIVER_VERSION=26.2.6 || exit 125
"${CC:-cc}" radv.c ${LDFLAGS:-} -l:libvulkan.so.1 -o radv || exit 125
./radv polaris10 0-source.spv -o 1-radv.s || exit 125

code() { sed -n 's/ *;.*//; /^\t[a-z]*_/p' "$1"; }
code 1-radv.s | tee code.txt

code recorded-1-radv.s | cmp -s - code.txt && wrong "this is the code that gives the forbidden result"

# What other versions wrote. Canonball has evaluated each.
case $(sed -n 's/;.*//; /^\(define\|[[:space:]]\)/p' code.txt | tr -s ' \t\n' ' ' | sed 's/^ //; s/ $//') in
's_mov_b32 s0, s3 s_mov_b32 s3, 0 s_load_dwordx4 s[4:7], s[2:3], 0x30 v_mad_u32_u24 v0, s0, 16, v0 v_lshlrev_b32_e32 v0, 4, v0 v_mov_b32_e32 v1, 0x7f000008 s_waitcnt lgkmcnt(0) buffer_store_dword v1, v0, s[4:7], 0 offen offset:8 glc s_endpgm s_mov_b32 s0, s3 s_mov_b32 s3, 0 s_load_dwordx4 s[4:7], s[2:3], 0x30 s_lshl_b32 s0, s0, 4 v_mov_b32_e32 v0, 0x7f000008 s_waitcnt lgkmcnt(0) buffer_store_dword v0, off, s[4:7], s0 offset:8 glc s_endpgm')
    wrong "this code is known to give the forbidden result" ;;
esac
cannot_tell "the output has changed, and these tools cannot show whether it is right; canonball retest can"
