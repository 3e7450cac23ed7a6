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

{% include "driver.c" %}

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

