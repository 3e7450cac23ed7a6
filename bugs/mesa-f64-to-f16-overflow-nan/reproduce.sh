#!/bin/sh
# Mesa RADV on gfx1201: OpFConvert(x) gives NaN instead of +inf for double x = 1.7976931348623157e308
# Exits with 1 if the fault is there, with 0 if the result is shown to be right, and otherwise with 125.
set -u

right() { echo "right: $*" && exit 0; }
wrong() { echo "wrong: $*" && exit 1; }
cannot_tell() { echo "cannot tell: $*" >&2 && exit 125; }

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
base64 -d >0-source.spv <<'END-OF-FILE'
AwIjBwAEAQAAAAAAKwAAAAAAAAARAAIAAQAAABEAAgAJAAAAEQACAAoAAAARAAIAUREAABEAAgByEQAAEQACAHMRAAALAAYAAQAAAEdMU0wuc3RkLjQ1MAAA
AAAOAAMAAAAAAAEAAAAPAAgABQAAABAAAABtYWluAAAAAA0AAAAaAAAAJgAAABAABgAQAAAAEQAAABAAAAABAAAAAQAAABAABAAQAAAAbhEAABAAAAAQAAQA
EAAAAG0RAAAQAAAAEAAEABAAAABuEQAAIAAAABAABAAQAAAAbREAACAAAAAQAAQAEAAAAG4RAABAAAAAEAAEABAAAABtEQAAQAAAAAUAAwAFAAAAZjAAAEcA
BAANAAAACwAAABwAAABIAAUAGAAAAAAAAAAjAAAAAAAAAEgABQAWAAAAAAAAACMAAAAAAAAARwAEABcAAAAGAAAACAAAAEcAAwAYAAAAAgAAAEcABAAaAAAA
IgAAAAAAAABHAAQAGgAAACEAAAAEAAAASAAFACQAAAAAAAAAIwAAAAAAAABIAAUAIgAAAAAAAAAjAAAAAAAAAEgABQAiAAAAAQAAACMAAAAEAAAARwAEACMA
AAAGAAAACAAAAEcAAwAkAAAAAgAAAEcABAAmAAAAIgAAAAAAAABHAAQAJgAAACEAAAACAAAAFgADAAIAAAAQAAAAFgADAAMAAABAAAAAIQAEAAQAAAACAAAA
AwAAABUABAAKAAAAIAAAAAAAAAAXAAQACwAAAAoAAAADAAAAIAAEAAwAAAABAAAACwAAADsABAAMAAAADQAAAAEAAAATAAIADgAAACEAAwAPAAAADgAAACsA
BAAKAAAAFAAAAAMAAAAeAAMAFgAAAAMAAAAdAAMAFwAAABYAAAAeAAMAGAAAABcAAAAgAAQAGQAAAAwAAAAYAAAAOwAEABkAAAAaAAAADAAAACsABAAKAAAA
GwAAAAEAAAAgAAQAHQAAAAwAAAADAAAAKwAEAAoAAAAeAAAAAAAAAB4ABAAiAAAAAgAAAAoAAAAdAAMAIwAAACIAAAAeAAMAJAAAACMAAAAgAAQAJQAAAAwA
AAAkAAAAOwAEACUAAAAmAAAADAAAACsABAAKAAAAJwAAAAIAAAAgAAQAKQAAAAwAAAACAAAANgAFAAIAAAAFAAAAAgAAAAQAAAA3AAMAAwAAAAYAAAD4AAIA
CAAAAHMABAACAAAABwAAAAYAAAD+AAIABwAAADgAAQA2AAUADgAAABAAAAAAAAAADwAAAPgAAgARAAAAPQAEAAsAAAASAAAADQAAAFEABQAKAAAAEwAAABIA
AAAAAAAAhAAFAAoAAAAVAAAAEwAAABQAAACAAAUACgAAABwAAAAVAAAAGwAAAEEABwAdAAAAHwAAABoAAAAeAAAAHAAAAB4AAAA9AAQAAwAAACAAAAAfAAAA
OQAFAAIAAAAhAAAABQAAACAAAACAAAUACgAAACgAAAAVAAAAJwAAAEEABwApAAAAKgAAACYAAAAeAAAAKAAAAB4AAAA+AAMAKgAAACEAAAD9AAEAOAABAA==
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
;; NIR for gfx1201, with per-invocation inputs
shader: MESA_SHADER_COMPUTE
source_blake3: {0x7eb8a271, 0x4bb1c506, 0xf489487b, 0x6d075102, 0xcbc7b8bd, 0x9411315d, 0x5a1866b5, 0x51f4f4a9}
workgroup_size: 16, 1, 1
num_ssbos: 2
system_values_read: 0x00000000'00000000'00008400'00000000
float_controls_execution_mode: 0x000001c0
api_subgroup_size: 64
max_subgroup_size: 32
min_subgroup_size: 32
bit_sizes_float: 0x50
bit_sizes_int: 0x20
separate_shader: true
flrp_lowered: true
writes_memory: true
decl_var ssbo INTERP_MODE_NONE restrict readonly block #0 (~0, 0, 4)
decl_var ssbo INTERP_MODE_NONE restrict writeonly block#2 #1 (~0, 0, 2)
decl_function main () (entrypoint)

impl main {
    con block b0:       // preds:
    con 32     %0 = @load_ttmp_register_amd (base=9, arg_upper_bound_u32_amd=0, arg_num_lsb_zero=0)
    div 32     %1 = @load_vector_arg_amd (base=1, arg_upper_bound_u32_amd=15, arg_num_lsb_zero=0)
    con 32     %2 = load_const (0x00000004)
    con 32     %3 = ishl %0, %2 (0x4)
    div 32     %4 = iadd %3, %1
    con 32     %5 = @load_scalar_arg_amd (base=0, arg_upper_bound_u32_amd=0, arg_num_lsb_zero=2)
    con 32     %6 = load_const (0xffff8000 = -32768 = 4294934528)
    con 64     %7 = pack_64_2x32_split %5, %6 (0xffff8000)
    con 32     %8 = load_const (0x00000000)
    con 32x4   %9 = @load_global_amd (%7, %8 (0x0)) (base=64, access=readonly|reorderable|smem-amd, align_mul=4, align_offset=0)
    con 32    %10 = load_const (0x00000018 = 24)
    div 32    %11 = imul %4, %10 (0x18)
    con 32    %12 = load_const (0x00000008)
    div 32    %13 = iadd %11, %12 (0x8)
    div 64    %14 = @load_ssbo (%9, %13) (access=readonly|reorderable, align_mul=8, align_offset=0, offset_shift=0)
    div 32    %15 = f2f32 %14
    con 64    %16 = load_const (0x0000000000000000)
    con 64    %17 = load_const (0x000001ffffffffff = 2199023255551)
    div 64    %18 = iand %14, %17 (0x1ffffffffff)
    div 1     %19 = ine %18, %16 (0x0)
    div 32    %20 = b2i32 %19
    div 32    %21 = ior %15, %20
    con 64    %22 = load_const (0x0000020000000000 = 2199023255552)
    div 64    %23 = iand %14, %22 (0x20000000000)
    con 32    %24 = load_const (0xffffefff = -4097 = 4294963199)
    con 32    %25 = load_const (0xffffffff = -1 = 4294967295)
    con 64    %26 = load_const (0x0000000000000000)
    div 1     %27 = ine %23, %26 (0x0)
    div 32    %28 = bcsel %27, %25 (0xffffffff), %24 (0xffffefff)
    div 32    %29 = iand %21, %28
    div 16    %30 = f2f16 %29 // preserve:sz,inf,nan
    con 32x4  %31 = @load_global_amd (%7, %8 (0x0)) (base=32, access=readonly|reorderable|smem-amd, align_mul=4, align_offset=0)
    con 32    %32 = load_const (0x00000010 = 16)
    div 32    %33 = iadd %11, %32 (0x10)
                    @store_ssbo (%30, %31, %33) (wrmask=x, access=writeonly, align_mul=8, align_offset=0, offset_shift=0)
                    // succs: b1
    block b1:
}


;; Assembly
BB0:
	s_movk_i32 s1, 0x8000                                       ; b0018000
	s_clause 0x1                                                ; bf850001
	s_load_b128 s[4:7], s[0:1], 0x40                            ; f4004100 f8000040
	s_load_b128 s[0:3], s[0:1], 0x20                            ; f4004000 f8000020
	v_lshl_add_u32 v0, ttmp9, 4, v0                             ; d6460000 04010875
	s_delay_alu instid0(VALU_DEP_1)                             ; bf870001
	v_mul_lo_u32 v0, 24, v0                                     ; d72c0000 02020098
	s_wait_kmcnt 0x0                                            ; bfc70000
	buffer_load_b64 v[2:3], v0, s[4:7], null offen offset:8     ; c405407c 40800802 00000800
	s_mov_b64 s[4:5], 0                                         ; be840180
	s_wait_loadcnt 0x0                                          ; bfc00000
	v_and_b32_e32 v4, -1, v2                                    ; 360804c1
	v_and_b32_e32 v5, 0x1ff, v3                                 ; 360a06ff 000001ff
	v_cvt_f32_f64_e32 v1, v[2:3]                                ; 7e021f02
	v_cmp_ne_i64_e32 vcc_lo, s[4:5], v[4:5]                     ; 7caa0804
	v_and_b32_e32 v5, 0x200, v3                                 ; 360a06ff 00000200
	v_cndmask_b32_e64 v4, 0, 1, vcc_lo                          ; d5010004 01a90280
	s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1) ; bf8700a1
	v_or_b32_e32 v1, v1, v4                                     ; 38020901
	v_and_b32_e32 v4, 0, v2                                     ; 36080480
	v_cmp_ne_i64_e32 vcc_lo, s[4:5], v[4:5]                     ; 7caa0804
	s_wait_alu 0xfffd                                           ; bf88fffd
	v_cndmask_b32_e64 v5, 0xffffefff, -1, vcc_lo                ; d5010005 01a982ff ffffefff
	s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1) ; bf870091
	v_and_b32_e32 v1, v1, v5                                    ; 36020b01
	v_cvt_f16_f32_e32 v6.l, v1                                  ; 7e0c1501
	buffer_store_b16 v6, v0, s[0:3], null offen offset:16       ; c406407c 40800006 00001000
	s_endpgm                                                    ; bfb00000

;; NIR for gfx1201, with uniform inputs
shader: MESA_SHADER_COMPUTE
source_blake3: {0xba461aad, 0x978a9ff0, 0x184eadbd, 0xc86b2ef3, 0xb1f501de, 0x1a80cdbb, 0x87de0859, 0x2d658c13}
workgroup_size: 16, 1, 1
num_ssbos: 2
system_values_read: 0x00000000'00000000'00008000'00000000
float_controls_execution_mode: 0x000001c0
api_subgroup_size: 64
max_subgroup_size: 32
min_subgroup_size: 32
bit_sizes_float: 0x50
bit_sizes_int: 0x20
separate_shader: true
flrp_lowered: true
writes_memory: true
decl_var ssbo INTERP_MODE_NONE restrict readonly block #0 (~0, 0, 4)
decl_var ssbo INTERP_MODE_NONE restrict writeonly block#2 #1 (~0, 0, 2)
decl_function main () (entrypoint)

impl main {
    con block b0:       // preds:
    con 32     %0 = @load_ttmp_register_amd (base=9, arg_upper_bound_u32_amd=0, arg_num_lsb_zero=0)
    con 32     %1 = @load_scalar_arg_amd (base=0, arg_upper_bound_u32_amd=0, arg_num_lsb_zero=2)
    con 32     %2 = load_const (0xffff8000 = -32768 = 4294934528)
    con 64     %3 = pack_64_2x32_split %1, %2 (0xffff8000)
    con 32     %4 = load_const (0x00000000)
    con 32x4   %5 = @load_global_amd (%3, %4 (0x0)) (base=64, access=readonly|reorderable|smem-amd, align_mul=4, align_offset=0)
    con 32     %6 = load_const (0xffffbfff = -16385 = 4294950911)
    con 32     %7 = iand %5.y, %6 (0xffffbfff)
    con 32x4   %8 = vec4 %5.x, %7, %5.z, %5.w
    con 32     %9 = load_const (0x00000018 = 24)
    con 32    %10 = imul %0, %9 (0x18)
    con 32    %11 = load_const (0x00000008)
    con 32    %12 = iadd.nuw %10, %11 (0x8)
    con 64    %13 = @load_ssbo (%8, %12) (access=readonly|reorderable|speculatable|smem-amd, align_mul=8, align_offset=0, offset_shift=0)
    con 32    %14 = f2f32 %13
    con 64    %15 = load_const (0x0000000000000000)
    con 64    %16 = load_const (0x000001ffffffffff = 2199023255551)
    con 64    %17 = iand %13, %16 (0x1ffffffffff)
    con 1     %18 = ine %17, %15 (0x0)
    con 32    %19 = b2i32 %18
    con 32    %20 = ior %14, %19
    con 64    %21 = load_const (0x0000020000000000 = 2199023255552)
    con 64    %22 = iand %13, %21 (0x20000000000)
    con 32    %23 = load_const (0xffffefff = -4097 = 4294963199)
    con 32    %24 = load_const (0xffffffff = -1 = 4294967295)
    con 64    %25 = load_const (0x0000000000000000)
    con 1     %26 = ine %22, %25 (0x0)
    con 32    %27 = bcsel %26, %24 (0xffffffff), %23 (0xffffefff)
    con 32    %28 = iand %20, %27
    con 16    %29 = f2f16 %28 // preserve:sz,inf,nan
    con 32x4  %30 = @load_global_amd (%3, %4 (0x0)) (base=32, access=readonly|reorderable|smem-amd, align_mul=4, align_offset=0)
    con 32    %31 = load_const (0x00000010 = 16)
    con 32    %32 = iadd %10, %31 (0x10)
                    @store_ssbo (%29, %30, %32) (wrmask=x, access=writeonly, align_mul=8, align_offset=0, offset_shift=0)
                    // succs: b1
    block b1:
}


;; Assembly
BB0:
	s_movk_i32 s1, 0x8000                                       ; b0018000
	s_clause 0x1                                                ; bf850001
	s_load_b128 s[4:7], s[0:1], 0x40                            ; f4004100 f8000040
	s_load_b128 s[8:11], s[0:1], 0x20                           ; f4004200 f8000020
	s_mul_i32 s2, ttmp9, 24                                     ; 96029875
	s_wait_kmcnt 0x0                                            ; bfc70000
	s_bitset0_b32 s5, 14                                        ; be85108e
	s_buffer_load_b64 s[0:1], s[4:7], s2 offset:0x8             ; f4022002 04000008
	s_mov_b64 s[4:5], 0                                         ; be840180
	s_bfm_b64 s[6:7], 41, 0                                     ; 958680a9
	s_bfm_b64 s[12:13], 1, 41                                   ; 958ca981
	s_add_co_u32 s2, s2, 16                                     ; 80029002
	s_wait_kmcnt 0x0                                            ; bfc70000
	v_cvt_f32_f64_e32 v0, s[0:1]                                ; 7e001e00
	s_and_b64 s[6:7], s[0:1], s[6:7]                            ; 8b860600
	s_delay_alu instid0(SALU_CYCLE_1)                           ; bf870009
	s_cmp_lg_u64 s[6:7], s[4:5]                                 ; bf110406
	s_delay_alu instid0(VALU_DEP_1) | instid1(SALU_CYCLE_1)     ; bf870481
	v_or_b32_e32 v0, src_scc, v0                                ; 380000fd
	s_and_b64 s[0:1], s[0:1], s[12:13]                          ; 8b800c00
	s_wait_alu 0xfffe                                           ; bf88fffe
	s_cmp_lg_u64 s[0:1], s[4:5]                                 ; bf110400
	s_delay_alu instid0(SALU_CYCLE_1) | instskip(NEXT) | instid1(SALU_CYCLE_1) ; bf870499
	s_cselect_b32 s3, -1, 0xffffefff                            ; 9803ffc1 ffffefff
	v_and_b32_e32 v0, s3, v0                                    ; 36000003
	s_delay_alu instid0(VALU_DEP_1)                             ; bf870001
	v_cvt_f16_f32_e32 v1.l, v0                                  ; 7e021500
	buffer_store_b16 v1, off, s[8:11], s2                       ; c4064002 00801001 00000000
	s_endpgm                                                    ; bfb00000

END-OF-FILE

# DEVICE is part of a device's name. VK_ICD_FILENAMES or OCL_ICD_VENDORS chooses a driver.
[ -n "${DEVICE+set}${VK_ICD_FILENAMES-}${VK_DRIVER_FILES-}${OCL_ICD_VENDORS-}" ] || export DRIVER_VERSION=26.2.6 || exit 125
"${CC:-cc}" radv.c ${LDFLAGS:-} -l:libvulkan.so.1 -o radv || exit 125
./radv gfx1201 0-source.spv -o 1-radv.s || exit 125

code() { sed -n 's/ *;.*//; /^\t[a-z]*_/p' "$1"; }
code 1-radv.s | tee code.txt

code recorded-1-radv.s | cmp -s - code.txt && wrong "this is the code that gives the forbidden result"
cannot_tell "the output has changed, and these tools cannot show whether it is right; canonball retest can"
