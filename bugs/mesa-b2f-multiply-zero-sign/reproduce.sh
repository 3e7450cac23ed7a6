#!/bin/sh
# Mesa RADV on navi31: OpSelect(x, 1.0, 0.0) * OpConvertSToF(y) gives +0 instead of -0 for x = false, 32-bit y = -1
# Exits with 1 if the fault is there, with 0 if the result is shown to be right, and otherwise with 125.
set -u

right() { echo "right: $*" && exit 0; }
wrong() { echo "wrong: $*" && exit 1; }
cannot_tell() { echo "cannot tell: $*" >&2 && exit 125; }

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
base64 -d >0-source.spv <<'END-OF-FILE'
AwIjBwAEAQAAAAAANQAAAAAAAAARAAIAAQAAABEAAgByEQAACwAGAAEAAABHTFNMLnN0ZC40NTAAAAAADgADAAAAAAABAAAADwAIAAUAAAAVAAAAbWFpbgAA
AAASAAAAHwAAADAAAAAQAAYAFQAAABEAAAAQAAAAAQAAAAEAAAAQAAQAFQAAAG0RAAAQAAAAEAAEABUAAABtEQAAIAAAABAABAAVAAAAbREAAEAAAAAFAAMA
BgAAAGYwAABHAAMADQAAACoAAABHAAQAEgAAAAsAAAAcAAAASAAFAB0AAAAAAAAAIwAAAAAAAABIAAUAGwAAAAAAAAAjAAAAAAAAAEgABQAbAAAAAQAAACMA
AAAEAAAARwAEABwAAAAGAAAACAAAAEcAAwAdAAAAAgAAAEcABAAfAAAAIgAAAAAAAABHAAQAHwAAACEAAAAAAAAASAAFAC4AAAAAAAAAIwAAAAAAAABIAAUA
LAAAAAAAAAAjAAAAAAAAAEgABQAsAAAAAQAAACMAAAAEAAAARwAEAC0AAAAGAAAACAAAAEcAAwAuAAAAAgAAAEcABAAwAAAAIgAAAAAAAABHAAQAMAAAACEA
AAADAAAAFgADAAIAAAAgAAAAFAACAAMAAAAVAAQABAAAACAAAAAAAAAAIQAFAAUAAAACAAAAAwAAAAQAAAArAAQAAgAAAAkAAAAAAIA/KwAEAAIAAAAKAAAA
AAAAABcABAAQAAAABAAAAAMAAAAgAAQAEQAAAAEAAAAQAAAAOwAEABEAAAASAAAAAQAAABMAAgATAAAAIQADABQAAAATAAAAKwAEAAQAAAAZAAAABAAAAB4A
BAAbAAAABAAAAAQAAAAdAAMAHAAAABsAAAAeAAMAHQAAABwAAAAgAAQAHgAAAAwAAAAdAAAAOwAEAB4AAAAfAAAADAAAACsABAAEAAAAIAAAAAEAAAAgAAQA
IgAAAAwAAAAEAAAAKwAEAAQAAAAjAAAAAAAAACsABAAEAAAAJgAAAAIAAAAeAAQALAAAAAIAAAAEAAAAHQADAC0AAAAsAAAAHgADAC4AAAAtAAAAIAAEAC8A
AAAMAAAALgAAADsABAAvAAAAMAAAAAwAAAArAAQABAAAADEAAAADAAAAIAAEADMAAAAMAAAAAgAAADYABQACAAAABgAAAAIAAAAFAAAANwADAAMAAAAHAAAA
NwADAAQAAAAIAAAA+AACAA4AAACpAAYAAgAAAAsAAAAHAAAACQAAAAoAAABvAAQAAgAAAAwAAAAIAAAAhQAFAAIAAAANAAAACwAAAAwAAAD+AAIADQAAADgA
AQA2AAUAEwAAABUAAAAAAAAAFAAAAPgAAgAWAAAAPQAEABAAAAAXAAAAEgAAAFEABQAEAAAAGAAAABcAAAAAAAAAhAAFAAQAAAAaAAAAGAAAABkAAACAAAUA
BAAAACEAAAAaAAAAIAAAAEEABwAiAAAAJAAAAB8AAAAjAAAAIQAAACMAAAA9AAQABAAAACUAAAAkAAAAgAAFAAQAAAAnAAAAGgAAACYAAABBAAcAIgAAACgA
AAAfAAAAIwAAACcAAAAjAAAAPQAEAAQAAAApAAAAKAAAAKsABQADAAAAKgAAACUAAAAjAAAAOQAGAAIAAAArAAAABgAAACoAAAApAAAAgAAFAAQAAAAyAAAA
GgAAADEAAABBAAcAMwAAADQAAAAwAAAAIwAAADIAAAAjAAAAPgADADQAAAArAAAA/QABADgAAQA=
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
;; NIR for navi31, with per-invocation inputs
shader: MESA_SHADER_COMPUTE
source_blake3: {0x6b32b200, 0x073f52cb, 0x8ec16726, 0x0c785655, 0x7d16bafb, 0xeb856c41, 0xd1d70abb, 0x63ffe4c7}
workgroup_size: 16, 1, 1
num_ssbos: 2
system_values_read: 0x00000000'00000000'00008400'00000000
api_subgroup_size: 64
max_subgroup_size: 32
min_subgroup_size: 32
bit_sizes_float: 0x20
bit_sizes_int: 0x21
separate_shader: true
flrp_lowered: true
writes_memory: true
decl_var ssbo INTERP_MODE_NONE restrict readonly block #0 (~0, 0, 0)
decl_var ssbo INTERP_MODE_NONE restrict writeonly block#2 #1 (~0, 0, 3)
decl_function main () (entrypoint)

impl main {
    con block b0:       // preds:
    con 32     %0 = @load_scalar_arg_amd (base=1, arg_upper_bound_u32_amd=0, arg_num_lsb_zero=0)
    div 32     %1 = @load_vector_arg_amd (base=2, arg_upper_bound_u32_amd=15, arg_num_lsb_zero=0)
    con 32     %2 = load_const (0x00000004)
    con 32     %3 = ishl %0, %2 (0x4)
    div 32     %4 = iadd %3, %1
    con 32     %5 = @load_scalar_arg_amd (base=0, arg_upper_bound_u32_amd=0, arg_num_lsb_zero=2)
    con 32     %6 = load_const (0xffff8000 = -32768 = 4294934528)
    con 64     %7 = pack_64_2x32_split %5, %6 (0xffff8000)
    con 32     %8 = load_const (0x00000000)
    con 32x4   %9 = @load_global_amd (%7, %8 (0x0)) (base=0, access=readonly|reorderable|smem-amd, align_mul=4, align_offset=0)
    con 32    %10 = load_const (0x00000005)
    div 32    %11 = ishl %4, %10 (0x5)
    con 32    %12 = load_const (0x00000008)
    div 32    %13 = iadd %11, %12 (0x8)
    div 32    %14 = @load_ssbo (%9, %13) (access=readonly|reorderable, align_mul=32, align_offset=8, offset_shift=0)
    con 32    %15 = load_const (0x00000010 = 16)
    div 32    %16 = iadd %11, %15 (0x10)
    div 32    %17 = @load_ssbo (%9, %16) (access=readonly|reorderable, align_mul=32, align_offset=16, offset_shift=0)
    div 32    %18 = i2f32 %17 // preserve:sz
    div 1     %19 = ine %14, %8 (0x0)
    div 32    %20 = b2f32 %19 // preserve:sz
    div 32    %21 = fmul %20, %18 // exact, preserve:sz
    con 32x4  %22 = @load_global_amd (%7, %8 (0x0)) (base=48, access=readonly|reorderable|smem-amd, align_mul=4, align_offset=0)
    con 32    %23 = load_const (0x00000018 = 24)
    div 32    %24 = iadd %11, %23 (0x18)
                    @store_ssbo (%21, %22, %24) (wrmask=x, access=writeonly, align_mul=32, align_offset=24, offset_shift=0)
                    // succs: b1
    block b1:
}


;; Assembly
BB0:
	s_mov_b32 s2, s1                                            ; be820001
	s_movk_i32 s1, 0x8000                                       ; b0018000
	s_clause 0x1                                                ; bf850001
	s_load_b128 s[4:7], s[0:1], null                            ; f4080100 f8000000
	s_load_b128 s[8:11], s[0:1], 0x30                           ; f4080200 f8000030
	v_lshl_add_u32 v0, s2, 4, v0                                ; d6460000 04010802
	s_delay_alu instid0(VALU_DEP_1)                             ; bf870001
	v_lshlrev_b32_e32 v0, 5, v0                                 ; 30000085
	s_waitcnt lgkmcnt(0)                                        ; bf89fc07
	s_clause 0x1                                                ; bf850001
	buffer_load_b32 v1, v0, s[4:7], 0 offen offset:8            ; e0500008 80410100
	buffer_load_b32 v2, v0, s[4:7], 0 offen offset:16           ; e0500010 80410200
	s_waitcnt vmcnt(1)                                          ; bf8907f7
	v_cmp_ne_i32_e32 vcc_lo, 0, v1                              ; 7c8a0280
	s_waitcnt vmcnt(0)                                          ; bf8903f7
	v_cvt_f32_i32_e32 v2, v2                                    ; 7e040b02
	s_delay_alu instid0(VALU_DEP_1)                             ; bf870001
	v_cndmask_b32_e32 v2, 0, v2, vcc_lo                         ; 02040480
	buffer_store_b32 v2, v0, s[8:11], 0 offen offset:24         ; e0680018 80420200
	s_endpgm                                                    ; bfb00000

;; NIR for navi31, with uniform inputs
shader: MESA_SHADER_COMPUTE
source_blake3: {0x6a148762, 0xf11d9a77, 0x4612a4dd, 0xd2221b6c, 0xff12aa3e, 0x38ecb8ae, 0xc93e821c, 0x6a369d13}
workgroup_size: 16, 1, 1
num_ssbos: 2
system_values_read: 0x00000000'00000000'00008000'00000000
api_subgroup_size: 64
max_subgroup_size: 32
min_subgroup_size: 32
bit_sizes_float: 0x20
bit_sizes_int: 0x21
separate_shader: true
flrp_lowered: true
writes_memory: true
decl_var ssbo INTERP_MODE_NONE restrict readonly block #0 (~0, 0, 0)
decl_var ssbo INTERP_MODE_NONE restrict writeonly block#2 #1 (~0, 0, 3)
decl_function main () (entrypoint)

impl main {
    con block b0:       // preds:
    con 32     %0 = @load_scalar_arg_amd (base=1, arg_upper_bound_u32_amd=0, arg_num_lsb_zero=0)
    con 32     %1 = @load_scalar_arg_amd (base=0, arg_upper_bound_u32_amd=0, arg_num_lsb_zero=2)
    con 32     %2 = load_const (0xffff8000 = -32768 = 4294934528)
    con 64     %3 = pack_64_2x32_split %1, %2 (0xffff8000)
    con 32     %4 = load_const (0x00000000)
    con 32x4   %5 = @load_global_amd (%3, %4 (0x0)) (base=0, access=readonly|reorderable|smem-amd, align_mul=4, align_offset=0)
    con 32     %6 = load_const (0xffffbfff = -16385 = 4294950911)
    con 32     %7 = iand %5.y, %6 (0xffffbfff)
    con 32x4   %8 = vec4 %5.x, %7, %5.z, %5.w
    con 32     %9 = load_const (0x00000005)
    con 32    %10 = ishl %0, %9 (0x5)
    con 32    %11 = load_const (0x00000008)
    con 32    %12 = iadd.nuw %10, %11 (0x8)
    con 32    %13 = @load_ssbo (%8, %12) (access=readonly|reorderable|speculatable|smem-amd, align_mul=32, align_offset=8, offset_shift=0)
    con 32    %14 = load_const (0x00000010 = 16)
    con 32    %15 = iadd.nuw %10, %14 (0x10)
    con 32    %16 = @load_ssbo (%8, %15) (access=readonly|reorderable|speculatable|smem-amd, align_mul=32, align_offset=16, offset_shift=0)
    con 32    %17 = i2f32 %16 // preserve:sz
    con 1     %18 = ine %13, %4 (0x0)
    con 32    %19 = b2f32 %18 // preserve:sz
    con 32    %20 = fmul %19, %17 // exact, preserve:sz
    con 32x4  %21 = @load_global_amd (%3, %4 (0x0)) (base=48, access=readonly|reorderable|smem-amd, align_mul=4, align_offset=0)
    con 32    %22 = load_const (0x00000018 = 24)
    con 32    %23 = iadd.nuw %10, %22 (0x18)
                    @store_ssbo (%20, %21, %23) (wrmask=x, access=writeonly, align_mul=32, align_offset=24, offset_shift=0)
                    // succs: b1
    block b1:
}


;; Assembly
BB0:
	s_mov_b32 s2, s1                                            ; be820001
	s_movk_i32 s1, 0x8000                                       ; b0018000
	s_load_b128 s[4:7], s[0:1], null                            ; f4080100 f8000000
	s_lshl_b32 s2, s2, 5                                        ; 84028502
	s_waitcnt lgkmcnt(0)                                        ; bf89fc07
	s_bitset0_b32 s5, 14                                        ; be85108e
	s_buffer_load_b32 s3, s[4:7], s2 offset:0x8                 ; f42000c2 04000008
	s_load_b128 s[8:11], s[0:1], 0x30                           ; f4080200 f8000030
	s_buffer_load_b32 s4, s[4:7], s2 offset:0x10                ; f4200102 04000010
	s_waitcnt lgkmcnt(0)                                        ; bf89fc07
	s_cmp_lg_i32 s3, 0                                          ; bf018003
	v_cvt_f32_i32_e32 v0, s4                                    ; 7e000a04
	s_mul_i32 s5, 1.0, src_scc                                  ; 9605fdf2
	s_delay_alu instid0(VALU_DEP_1) | instid1(SALU_CYCLE_1)     ; bf870481
	v_mul_f32_e32 v0, s5, v0                                    ; 10000005
	buffer_store_b32 v0, off, s[8:11], s2 offset:24             ; e0680018 02020080
	s_endpgm                                                    ; bfb00000

END-OF-FILE

# DEVICE is part of a device's name. VK_ICD_FILENAMES or OCL_ICD_VENDORS chooses a driver.
[ -n "${DEVICE+set}${VK_ICD_FILENAMES-}${VK_DRIVER_FILES-}${OCL_ICD_VENDORS-}" ] || export DRIVER_VERSION=26.2.6 || exit 125
"${CC:-cc}" radv.c ${LDFLAGS:-} -l:libvulkan.so.1 -o radv || exit 125
./radv navi31 0-source.spv -o 1-radv.s || exit 125

code() { sed -n 's/ *;.*//; /^\t[a-z]*_/p' "$1"; }
code 1-radv.s | tee code.txt

code recorded-1-radv.s | cmp -s - code.txt && wrong "this is the code that gives the forbidden result"

# What other versions wrote. Canonball has evaluated each.
case $(sed -n 's/;.*//; /^\(define\|[[:space:]]\)/p' code.txt | tr -s ' \t\n' ' ' | sed 's/^ //; s/ $//') in
's_mov_b32 s0, s3 s_movk_i32 s3, 0x8000 s_clause 0x1 s_load_b128 s[4:7], s[2:3], null s_load_b128 s[8:11], s[2:3], 0x30 v_bfe_u32 v0, v0, 0, 10 v_lshl_add_u32 v0, s0, 4, v0 v_lshlrev_b32_e32 v0, 5, v0 s_waitcnt lgkmcnt(0) s_clause 0x1 buffer_load_b32 v1, v0, s[4:7], 0 offen offset:8 buffer_load_b32 v2, v0, s[4:7], 0 offen offset:16 s_waitcnt vmcnt(1) v_cmp_ne_i32_e32 vcc, 0, v1 v_cndmask_b32_e64 v1, 0, 1.0, vcc s_waitcnt vmcnt(0) v_cvt_f32_i32_e32 v2, v2 v_mul_f32_e32 v1, v1, v2 buffer_store_b32 v1, v0, s[8:11], 0 offen offset:24 s_endpgm s_mov_b32 s0, s3 s_movk_i32 s3, 0x8000 s_load_b128 s[4:7], s[2:3], null s_lshl_b32 s0, s0, 5 s_waitcnt lgkmcnt(0) s_clause 0x1 s_buffer_load_b32 s1, s[4:7], s0 offset:0x8 s_buffer_load_b32 s4, s[4:7], s0 offset:0x10 s_load_b128 s[8:11], s[2:3], 0x30 s_waitcnt lgkmcnt(0) s_cmp_lg_i32 s1, 0 s_mul_i32 s1, 1.0, src_scc v_cvt_f32_i32_e32 v0, s4 v_mul_f32_e32 v0, s1, v0 buffer_store_b32 v0, off, s[8:11], s0 offset:24 s_endpgm')
    right "this code is known to give permitted results" ;;
's_mov_b32 s0, s3 s_movk_i32 s3, 0x8000 s_clause 0x1 s_load_b128 s[4:7], s[2:3], null s_load_b128 s[8:11], s[2:3], 0x30 v_lshl_add_u32 v0, s0, 4, v0 s_delay_alu instid0(VALU_DEP_1) v_lshlrev_b32_e32 v0, 5, v0 s_waitcnt lgkmcnt(0) s_clause 0x1 buffer_load_b32 v1, v0, s[4:7], 0 offen offset:8 buffer_load_b32 v2, v0, s[4:7], 0 offen offset:16 s_waitcnt vmcnt(1) v_cmp_ne_i32_e32 vcc_lo, 0, v1 s_waitcnt vmcnt(0) v_cvt_f32_i32_e32 v2, v2 v_cndmask_b32_e64 v3, 0, 1.0, vcc_lo s_delay_alu instid0(VALU_DEP_1) v_mul_f32_e32 v3, v3, v2 buffer_store_b32 v3, v0, s[8:11], 0 offen offset:24 s_nop 0 s_sendmsg sendmsg(MSG_DEALLOC_VGPRS) s_endpgm s_mov_b32 s0, s3 s_movk_i32 s3, 0x8000 s_load_b128 s[4:7], s[2:3], null s_lshl_b32 s0, s0, 5 s_waitcnt lgkmcnt(0) s_clause 0x1 s_buffer_load_b32 s1, s[4:7], s0 offset:0x8 s_buffer_load_b32 s4, s[4:7], s0 offset:0x10 s_load_b128 s[8:11], s[2:3], 0x30 s_waitcnt lgkmcnt(0) s_cmp_lg_i32 s1, 0 v_cvt_f32_i32_e32 v0, s4 s_mul_i32 s5, 1.0, src_scc s_delay_alu instid0(VALU_DEP_1) | instid1(SALU_CYCLE_1) v_mul_f32_e32 v0, s5, v0 buffer_store_b32 v0, off, s[8:11], s0 offset:24 s_nop 0 s_sendmsg sendmsg(MSG_DEALLOC_VGPRS) s_endpgm')
    right "this code is known to give permitted results" ;;
esac
cannot_tell "the output has changed, and these tools cannot show whether it is right; canonball retest can"
